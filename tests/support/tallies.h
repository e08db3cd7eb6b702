/* Claims judged on episodes that a test makes up. */
#ifndef EE_TESTS_SUPPORT_TALLIES_H
#define EE_TESTS_SUPPORT_TALLIES_H

#include "protocol/claims.h"
#include "support/check.h"

/* Adds an episode with these rewards. Episodes with the same `start` and rewards are the same. */
void tally_episode(ee_tally *tally, size_t cell, uint64_t start, const double *rewards,
                   size_t count, bool failed);

/* report.json's "claims". */
json_t *judge_tally(bool *green, const ee_tally *tally, ee_result_format format);

#endif
