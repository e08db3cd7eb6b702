#include "agents/agents.h"

#include "base/text.h"

/* A row names an ee_agent_kind that a folder here defines. */
#define AGENTS(ROW)                                                                                \
    ROW(ee_random_agent)                                                                           \
    ROW(ee_explorer_agent)                                                                         \
    ROW(ee_prior_agent)                                                                            \
    ROW(ee_relational_agent)                                                                       \
    ROW(ee_diagnoser_agent)                                                                        \
    ROW(ee_planner_agent)                                                                          \
    ROW(ee_python_agent)                                                                           \
    ROW(ee_command_agent)                                                                          \
    ROW(ee_sb3_agent)                                                                              \
    ROW(ee_isolation_agent)                                                                        \
    ROW(ee_graph_agent)                                                                            \
    ROW(ee_programmer_agent)                                                                       \
    ROW(ee_learner_agent)                                                                          \
    ROW(ee_scores_agent)

#define DECLARE(row) extern const ee_agent_kind row;
#define LIST(row) &(row),
AGENTS(DECLARE)
const ee_agent_kind *const ee_agent_kinds[] = {AGENTS(LIST) NULL};

static ee_status find_kind(const ee_agent_kind **out, const json_t *entry, const ee_field *more) {
    ee_nearest nearest = {0};
    const char *key = NULL;
    const ee_field *selectors[EE_COUNT(ee_agent_kinds) + 1] = {0};
    for (size_t i = 0; ee_agent_kinds[i]; i++) {
        *out = ee_agent_kinds[i];
        selectors[i] = (*out)->fields;
        if (json_object_get(entry, (*out)->key)) {
            key = (*out)->key;
            nearest.word = ee_json_text(entry, key, NULL);
            if (!(*out)->id || !nearest.word || strcmp((*out)->id, nearest.word) == 0) {
                return EE_OK;
            }
            ee_nearest_offer(&nearest, (*out)->id);
        }
    }
    if (key) {
        return ee_at(key, ee_fail_unknown("agent", &nearest));
    }
    selectors[EE_COUNT(ee_agent_kinds) - 1] = more;
    EE_TRY(ee_fields_check_keys(entry, selectors));
    return ee_fail(EE_BAD_INPUT, "missing_key",
                   "this names no agent; add \"python\", \"command\", or \"agent\" for one of "
                   "`echoexam list`");
}

ee_status ee_agent_describe(const ee_agent_kind **kind, ee_agent_facts *facts, const json_t *entry,
                            const ee_field *more) {
    *facts = (ee_agent_facts){.inputs = json_array()};
    EE_TRY(find_kind(kind, entry, more));
    EE_TRY(ee_fields_check(entry, (*kind)->fields, more));
    return (*kind)->describe ? (*kind)->describe(facts, entry) : EE_OK;
}
