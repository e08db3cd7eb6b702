/* Learning curves: how the arms' means change through a cell's episodes. */
#include "report/parts/parts.h"
#include "result/scores.h"

enum {
    FEWEST_EPISODES = 20,
    WORLDS_APART = 6
};

static bool may_learn(const ee_player *player) {
    const bool foreign = player->kind->foreign && !json_object_get(player->entry, "checkpoint");
    return (foreign || player->facts.learns) && !player->fresh;
}

static bool has_curves(const ee_tally *tally) {
    const ee_protocol *protocol = tally->protocol;
    bool learns = false;
    for (size_t i = 0; i < protocol->player_count; i++) {
        learns |= may_learn(&protocol->players[i]);
    }
    return tally->next || (learns && protocol->episodes >= FEWEST_EPISODES);
}

/* Pools `count` worlds from `first`. */
static void draw_curve(ee_page *page, const ee_tally *tally, size_t column, size_t first,
                       size_t count) {
    const ee_protocol *protocol = tally->protocol;
    const char *metric = protocol->columns[column];
    const ee_phrase where = count > 1 ? ee_phrase_of("all %zu worlds", count)
                                      : ee_phrase_of("%s", protocol->worlds[first].name);
    ee_page_chart(page, EE_CHART_LINES, ee_phrase_of("Mean %s in %s", metric, where.text).text,
                  "episodes played", metric);
    ee_page_span(page, 0, column == EE_VALUE_SUCCESS);
    const size_t stretch = ee_curve_stretch(protocol);
    for (size_t arm = 0; arm < ee_at_most(protocol->arm_count, EE_CURVE_ARMS); arm++) {
        ee_page_series(page, protocol->arms[arm].name);
        for (size_t i = 0; i * stretch < protocol->episodes; i++) {
            double total = 0;
            double episodes = 0;
            for (size_t world = first; world < first + count; world++) {
                const ee_curve_point *point = &ee_tally_curve(tally, world, arm)[i];
                total += column == EE_VALUE_SUCCESS ? point->success : point->episode_return;
                episodes += point->episodes;
            }
            ee_page_point(page, (double)ee_at_most((i + 1) * stretch, protocol->episodes),
                          total / episodes);
        }
    }
}

static bool has_success(const ee_tally *tally, size_t first, size_t count) {
    bool all = true;
    for (size_t world = first; world < first + count; world++) {
        all = all && ee_is_measured(tally, EE_VALUE_SUCCESS, world);
    }
    return all;
}

ee_status ee_part_curves(ee_page *page, const ee_exam_result *result) {
    const ee_tally *tally = &result->tally;
    const ee_protocol *protocol = result->protocol;
    if (!has_curves(tally)) {
        return EE_OK;
    }
    ee_page_section(page, "Learning curves");
    ee_page_text(page,
                 "One agent plays a cell's episodes in order. A point is the mean over all "
                 "blocks of %zu episode%s, with a failed one as it was measured.",
                 ee_curve_stretch(protocol), ee_plural((double)ee_curve_stretch(protocol)));
    const size_t pooled = protocol->world_count > WORLDS_APART ? protocol->world_count : 1;
    for (size_t first = 0; first < protocol->world_count; first += pooled) {
        draw_curve(page, tally, EE_VALUE_RETURN, first, pooled);
        if (has_success(tally, first, pooled)) {
            draw_curve(page, tally, EE_VALUE_SUCCESS, first, pooled);
        }
    }
    return EE_OK;
}
