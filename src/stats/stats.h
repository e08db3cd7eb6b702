/* Exact one-sided tests, their effects and intervals, and Holm's correction.
 * Every value passed in is finite. The same input gives the same bits on every machine. */
#ifndef EE_STATS_STATS_H
#define EE_STATS_STATS_H

#include "base/status.h"

/* The alternative is always "the effect is above 0". */
typedef struct ee_test_result {
    double p;
    double statistic;
    double effect;
    /* The two-sided interval for the effect at level 1 - 2 alpha, from inverting the test, so that
     * `low` is the one-sided bound at alpha. Infinite where the sample is too small for one.
     * If `low` is above 0 then p <= alpha, and if it is below 0 then p > alpha. */
    double low, high;
} ee_test_result;

/* Wilcoxon's signed-rank test. Zeros are dropped and ties share their mean rank; p is 1 if nothing
 * is left. The statistic is the positive ranks' sum, the effect the Hodges-Lehmann estimate.
 * Magnitudes that agree to 12 digits tie. A p below DBL_MIN is given as DBL_MIN. More differences
 * than the limit are refused (sample_too_large). */
enum {
    EE_WILCOXON_LIMIT = 2000
};
ee_status ee_wilcoxon(ee_test_result *out, const double *differences, size_t count, double alpha);

/* The unpaired permutation test of mean(a) - mean(b), which is also the statistic and the effect.
 * ee_permutation_fits says beforehand whether samples of these sizes can be counted exactly;
 * others are refused (sample_too_large). Means tie if they are equal but for rounding, or
 * within `slack`. */
enum {
    EE_PERMUTATION_LIMIT = 22 /* in the smaller sample */
};
bool ee_permutation_fits(size_t a_count, size_t b_count);
ee_status ee_permutation(ee_test_result *out, const double *a, size_t a_count, const double *b,
                         size_t b_count, double slack, double alpha);

/* The smallest p that each test can give. */
double ee_wilcoxon_floor(size_t count);
double ee_permutation_floor(size_t a_count, size_t b_count);

/* Holm's step-down procedure. `rejected` follows the thresholds alpha / k, alpha / (k - 1), ...
 * themselves; `adjusted` holds the adjusted p-values, for the reader. */
void ee_holm(bool *rejected, double *adjusted, const double *p, size_t count, double alpha);

#endif
