/* What agents that act in batches paid for their steps, such as the programmer's requests. */
#include "report/parts/parts.h"
#include "result/scores.h"

static const char *effort_of(const ee_protocol *protocol, size_t arm) {
    return protocol->players[protocol->arms[arm].first_player].kind->effort;
}

ee_status ee_part_effort(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;

    const char *charted = NULL;
    for (size_t i = 0; i < ee_at_most(protocol->arm_count, EE_SHOWN_ARMS); i++) {
        const char *effort = effort_of(protocol, i);
        if (effort && !charted) {
            charted = effort;
            ee_page_section(page, "Steps and %s", effort);
            ee_page_chart(page, EE_CHART_DOTS, "One dot for each world", "mean steps",
                          ee_phrase_of("mean %s", effort).text);
        }
        if (!effort || strcmp(effort, charted) != 0) {
            continue;
        }
        const ee_arm *arm = &protocol->arms[i];
        const size_t column = (size_t)ee_column_find(protocol, effort);
        ee_page_series(page, arm->name);
        for (size_t world = 0; world < ee_at_most(protocol->world_count, EE_SHOWN_WORLDS);
             world++) {
            ee_page_point(page, ee_arm_score(&result->tally, EE_VALUE_STEPS, world, arm),
                          ee_arm_score(&result->tally, column, world, arm));
        }
    }
    return EE_OK;
}
