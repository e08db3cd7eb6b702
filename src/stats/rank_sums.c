#include "stats/rank_sums.h"

#include "stats/counting.h"

#include <stdlib.h>
#include <string.h>

/* Counts run from 1 to 2^2000. With this as their one, all of them are normal doubles, and they
 * are only ever added, so none underflows and no digits cancel. */
static const double ONE_SUBSET = 0x1p-1000;
_Static_assert(EE_WILCOXON_LIMIT < 1000 + DBL_MAX_EXP, "the counts would overflow");

static void add_run(double *restrict to, const double *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        to[i] += from[i];
    }
}

/* Takes one more rank into counts of subsets whose ranks sum to `total`. The distribution is
 * symmetric, so only its lower half is kept. */
static void add_rank(double *counts, size_t total, size_t rank) {
    const size_t half = (total + rank) / 2;
    for (size_t sum = total / 2 + 1; sum <= half && sum <= total; sum++) {
        counts[sum] = counts[total - sum];
    }
    /* From the top down, in runs that do not overlap their source, so that they vectorise. */
    for (size_t end = half + 1; end > rank;) {
        const size_t run = end - rank < rank ? end - rank : rank;
        end -= run;
        add_run(counts + end, counts + end - rank, run);
    }
}

ee_status ee_rank_sums_count(ee_rank_sums *sums, const uint32_t *ranks, size_t count) {
    if (sums->at_most && sums->count == count &&
        memcmp(sums->ranks, ranks, count * sizeof *ranks) == 0) {
        return EE_OK;
    }
    ee_rank_sums_free(sums);
    memcpy(sums->ranks, ranks, count * sizeof *ranks);
    sums->count = count;
    sums->unit = ranks[0];
    for (size_t i = 1; i < count; i++) {
        sums->unit = ee_common_divisor(sums->unit, ranks[i]);
    }
    const size_t half = count * (count + 1) / sums->unit / 2;
    EE_NEW(sums->at_most, half + 1);
    sums->at_most[0] = ONE_SUBSET;
    sums->total = 0;
    for (size_t i = 0; i < count; i++) {
        add_rank(sums->at_most, sums->total, ranks[i] / sums->unit);
        sums->total += ranks[i] / sums->unit;
    }
    for (size_t sum = 1; sum <= half; sum++) {
        sums->at_most[sum] += sums->at_most[sum - 1];
    }
    return EE_OK;
}

void ee_rank_sums_free(ee_rank_sums *sums) {
    free(sums->at_most);
    sums->at_most = NULL;
}

static double lower_tail(const ee_rank_sums *sums, size_t units) {
    double all = ONE_SUBSET;
    for (size_t i = 0; i < sums->count; i++) {
        all *= 2;
    }
    return ee_as_p(sums->at_most[units] / all);
}

double ee_rank_sums_chance(const ee_rank_sums *sums, size_t sum) {
    const size_t units = sum / sums->unit;
    if (units >= sums->total) {
        return 1;
    }
    return units <= sums->total / 2 ? lower_tail(sums, units)
                                    : 1 - lower_tail(sums, sums->total - units - 1);
}
