/* The exact test of a rate against a number. Rates are from 0 to 1, and alpha is below 1. */
#ifndef EE_STATS_BINOMIAL_H
#define EE_STATS_BINOMIAL_H

#include "stats/stats.h"

enum {
    EE_BINOMIAL_LIMIT = 100000000 /* episodes */
};

/* Tests that the chance of success is above `rate`. The statistic is the successes, and the effect
 * their share. `low` and `high` are Clopper and Pearson's bounds on the chance itself, each
 * one-sided at alpha: if `low` is above `rate` then p <= alpha, and if below then p > alpha.
 * To test that it is below, pass the failures and 1 - rate. More episodes than the limit are
 * refused (sample_too_large). */
ee_status ee_binomial(ee_test_result *out, size_t successes, size_t episodes, double rate,
                      double alpha);

/* The chance of at least so many successes, which is the test's p. It is never below DBL_MIN. With
 * as many successes as episodes, it is the smallest p that they can give. */
double ee_binomial_tail(size_t successes, size_t episodes, double rate);

/* The fewest successes that show a chance above `rate`, or episodes + 1 if none do. */
size_t ee_binomial_least_successes(size_t episodes, double rate, double alpha);

#endif
