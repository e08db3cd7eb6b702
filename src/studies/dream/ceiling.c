#include "studies/dream/ceiling.h"

#include "studies/dream/replay.h"

/* A probe alone is the pair of it and itself. */
static ee_status add_path(json_t *paths, bool *resolvable, const ee_archive_batch *batch,
                          const ee_policy *catalogue, int first, int second) {
    ee_strategy strategy = {*catalogue, EE_CHOOSE_IN_ORDER};
    strategy.policy.enabled = (uint8_t)(1U << first | 1U << second);
    strategy.policy.order[0] = (uint8_t)first;
    strategy.policy.order[first] = 0;
    json_int_t resolved = 0;
    for (size_t index = 0; index < batch->count; index++) {
        const ee_replayed_case replayed = ee_replay_case(batch, index, &strategy, 0);
        if (ee_hypotheses_answer(&replayed.hypotheses) != EE_LABEL_UNKNOWN) {
            resolved++;
            resolvable[index] = true;
        }
    }
    json_t *probes = first == second ? json_pack("[i]", first) : json_pack("[ii]", first, second);
    return ee_json_push(paths, json_pack("{so sI}", "probes", probes, "resolved", resolved));
}

ee_status ee_ceiling(json_t **out, const ee_archive_batch *batch, const ee_policy *catalogue) {
    json_auto_t *paths = json_array();
    EE_AUTO_FREE bool *resolvable = NULL;
    EE_NEW(resolvable, batch->count);
    for (int probe = 0; probe < catalogue->count; probe++) {
        EE_TRY(add_path(paths, resolvable, batch, catalogue, probe, probe));
    }
    for (int first = 0; first < catalogue->count; first++) {
        for (int second = 0; second < catalogue->count; second++) {
            const int steps = ee_probe_length(&catalogue->probes[first]) +
                              ee_probe_length(&catalogue->probes[second]);
            if (first != second && steps <= catalogue->budget) {
                EE_TRY(add_path(paths, resolvable, batch, catalogue, first, second));
            }
        }
    }
    json_int_t total = 0;
    for (size_t index = 0; index < batch->count; index++) {
        total += resolvable[index];
    }
    return ee_json_give(out, json_pack("{sO sI}", "paths", paths, "union", total));
}
