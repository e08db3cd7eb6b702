/* Sorting for the tests. */
#ifndef EE_STATS_ORDER_H
#define EE_STATS_ORDER_H

#include <stdlib.h>

static inline int ee_compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

static inline void ee_sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, ee_compare_doubles);
}

#endif
