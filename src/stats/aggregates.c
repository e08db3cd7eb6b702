#include "stats/aggregates.h"

#include "base/splitmix64.h"
#include "stats/order.h"

#include <string.h>

typedef struct ranked {
    double score; /* first, for ee_compare_doubles */
    size_t place; /* among all, task by task */
} ranked;

/* Equal scores stay in order, so that every C library sums them alike. */
static int compare_ranked(const void *a, const void *b) {
    const int order = ee_compare_doubles(a, b);
    return order ? order : ((const ranked *)a)->place < ((const ranked *)b)->place ? -1 : 1;
}

/* A draw only changes how often each score counts, so one sort serves them all. */
static double trimmed_mean(const ranked *sorted, const uint32_t *times, size_t count) {
    const size_t first = count / 4;
    const size_t end = count - first;
    double total = 0;
    for (size_t i = 0, passed = 0; passed < end; i++) {
        const size_t from = passed > first ? passed : first;
        passed += times[sorted[i].place];
        const size_t to = passed < end ? passed : end;
        total += sorted[i].score * (double)(int64_t)(to > from ? to - from : 0);
    }
    return total / (double)(end - first);
}

/* As NumPy's, between the two nearest. */
static double percentile(const double *sorted, double share) {
    const double place = share * (EE_BOOTSTRAP_DRAWS - 1);
    const size_t below = (size_t)place;
    return sorted[below] + (sorted[below + 1] - sorted[below]) * (place - (double)below);
}

ee_status ee_interquartile_mean(ee_estimate *out, const double *scores, size_t runs, size_t tasks) {
    const size_t count = runs * tasks;
    EE_AUTO_FREE ranked *sorted = NULL;
    EE_AUTO_FREE uint32_t *times = NULL;
    EE_NEW(sorted, count);
    EE_NEW(times, count);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = (ranked){scores[i % runs * tasks + i / runs], i};
        times[i] = 1;
    }
    qsort(sorted, count, sizeof *sorted, compare_ranked);
    out->value = trimmed_mean(sorted, times, count);
    double means[EE_BOOTSTRAP_DRAWS];
    uint64_t state = 0;
    for (size_t draw = 0; draw < EE_BOOTSTRAP_DRAWS; draw++) {
        memset(times, 0, count * sizeof *times);
        for (size_t task = 0; task < count; task += runs) {
            for (size_t i = 0; i < runs; i++) {
                times[task + ((ee_splitmix64_next(&state) >> 32) * runs >> 32)]++;
            }
        }
        means[draw] = trimmed_mean(sorted, times, count);
    }
    ee_sort_doubles(means, EE_BOOTSTRAP_DRAWS);
    out->low = percentile(means, 0.025);
    out->high = percentile(means, 0.975);
    return EE_OK;
}

double ee_share_above(const double *scores, size_t count, double threshold) {
    size_t above = 0;
    for (size_t i = 0; i < count; i++) {
        above += scores[i] > threshold;
    }
    return (double)above / (double)count;
}
