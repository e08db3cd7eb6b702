/* What the exact tests count with. */
#ifndef EE_STATS_COUNTING_H
#define EE_STATS_COUNTING_H

#include <float.h>
#include <stddef.h>

/* C(n, k). It is exact while k times the result is below 2^53, and infinite past DBL_MAX. */
static inline double ee_choose(size_t n, size_t k) {
    double count = 1;
    for (size_t i = 0; i < k && i < n - k && count <= DBL_MAX; i++) {
        count = count * (double)(n - i) / (double)(i + 1);
    }
    return count;
}

static inline size_t ee_common_divisor(size_t a, size_t b) {
    return b ? ee_common_divisor(b, a % b) : a;
}

/* A chance as a p-value: from DBL_MIN to 1. */
static inline double ee_as_p(double chance) {
    if (chance > 1) {
        return 1;
    }
    return chance < DBL_MIN ? DBL_MIN : chance;
}

#endif
