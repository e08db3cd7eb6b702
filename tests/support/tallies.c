#include "support/tallies.h"

void tally_episode(ee_tally *tally, size_t cell, uint64_t start, const double *rewards,
                   size_t count, bool failed) {
    EE_AUTO(ee_episode_free)
    ee_episode episode = {
        .start = start, .turns = (uint32_t)count, .value_count = 3, .values = {4}};
    episode.failure[0] = failed ? 'x' : '\0';
    ee_buffer_add(&episode.rewards, rewards, count * sizeof *rewards);
    for (size_t i = 0; i < count; i++) {
        episode.values[EE_VALUE_RETURN] += rewards[i];
    }
    const ee_cell place = ee_cell_at(tally->protocol, cell);
    ee_tally_add(tally, &place, &episode, episode.values, false);
}

json_t *judge_tally(ee_verdict *verdict, const ee_tally *tally) {
    EE_AUTO(ee_judged_claims_free) ee_judged_claims claims = {0};
    assert_ok(ee_claims_judge(&claims, &(ee_judging){tally}));
    *verdict = claims.verdict;
    const ee_judgement *first = claims.items->judgements;
    json_object_update_new(
        first->figures, json_pack("{s:s*, s:f}", "reason", first->reason, "p_holm", first->p_holm));
    return json_incref(first->figures);
}
