/* The null distribution of a signed-rank statistic: the sum of a random subset of given ranks.
 * Ranks and sums are doubled, so that mean ranks are whole. */
#ifndef EE_STATS_RANK_SUMS_H
#define EE_STATS_RANK_SUMS_H

#include "stats/stats.h"

/* Starts zeroed. */
typedef struct ee_rank_sums {
    uint32_t ranks[EE_WILCOXON_LIMIT];
    size_t count;
    size_t unit;     /* the ranks' greatest common divisor */
    size_t total;    /* their sum, in units */
    double *at_most; /* scaled counts of the subsets up to each sum in units, to half the total */
} ee_rank_sums;

/* Counts the subsets of 1 to EE_WILCOXON_LIMIT ascending ranks, unless it holds them already. */
ee_status ee_rank_sums_count(ee_rank_sums *sums, const uint32_t *ranks, size_t count);
void ee_rank_sums_free(ee_rank_sums *sums);

/* The chance of a sum of at most `sum`. It is never below DBL_MIN. */
double ee_rank_sums_chance(const ee_rank_sums *sums, size_t sum);

#endif
