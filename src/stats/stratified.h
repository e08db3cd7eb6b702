/* The Mann-Whitney test within each world, summed over worlds that weigh the same. */
#ifndef EE_STATS_STRATIFIED_H
#define EE_STATS_STRATIFIED_H

#include "stats/stats.h"
#include "stats/strata.h"

/* With the same numbers of runs in every world, p is exact while worlds * a_count * b_count is at
 * most this. Unequal numbers need a common denominator, and reach the limit sooner. */
enum {
    EE_STRATIFIED_EXACT_PAIRS = 32768
};

/* Whether samples of these sizes get an exact p. All others get a proven upper bound on it, and the
 * reader must be told so. Only the counts are read. */
bool ee_stratified_is_exact(const ee_stratum *worlds, size_t count);

/* Tests that a's runs beat b's over one or more worlds. The statistic is the sum of each
 * world's share of pairs that `a` wins, with a tie as a half. The effect is their mean, the
 * probability of improvement, which is 0.5 for equal arms. The test gives no interval for it, so
 * `low` and `high` are infinite. No size is refused. A p below DBL_MIN is given as DBL_MIN. */
ee_status ee_stratified(ee_test_result *out, const ee_stratum *worlds, size_t count);

/* No scores give a smaller p, and where p is exact a clean sweep gives this one. Only the counts
 * are read. */
double ee_stratified_floor(const ee_stratum *worlds, size_t count);

#endif
