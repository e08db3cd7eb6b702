/* Two arms' runs in one world, and their ranks among each other. */
#ifndef EE_STATS_STRATA_H
#define EE_STATS_STRATA_H

#include "base/status.h"

/* Each side has at least one score, and all are finite. Two scores tie if they differ by at most
 * `tolerance`, or are joined by a chain of such scores. */
typedef struct ee_stratum {
    const double *a, *b;
    size_t a_count, b_count;
    double tolerance;
} ee_stratum;

typedef struct ee_ranked_run {
    double score;
    size_t place; /* a's runs come first, then b's */
    size_t rank;  /* doubled, so that the mean rank of a tie is whole; the lowest is 2 */
} ee_ranked_run;

/* Sorts by score, and equal scores by place, so that every C library gives the same order. */
void ee_sort_runs(ee_ranked_run *runs, size_t count);

/* Fills `out`, which holds a_count + b_count runs, in ascending order. */
void ee_stratum_rank(ee_ranked_run *out, const ee_stratum *world);

#endif
