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

json_t *judge_tally(bool *green, const ee_tally *tally, ee_result_format format) {
    json_t *claims = NULL;
    const char *verdict;
    assert_ok(ee_claims_judge(&claims, &verdict, &(ee_judging){tally, .format = format}));
    *green = strcmp(verdict, "green") == 0;
    return claims;
}
