/* Claims judged on episodes that a test makes up. */
#ifndef EE_TESTS_SUPPORT_TALLIES_H
#define EE_TESTS_SUPPORT_TALLIES_H

#include "claims/claims.h"
#include "support/check.h"

/* Adds an episode with these rewards. Episodes with the same `start` and rewards are the same. */
void tally_episode(ee_tally *tally, size_t cell, uint64_t start, const double *rewards,
                   size_t count, bool failed);

/* The first requirement's figures, with its "reason" and "p_holm". */
json_t *judge_tally(ee_verdict *verdict, const ee_tally *tally);

#endif
