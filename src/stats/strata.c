#include "stats/strata.h"

#include "stats/order.h"

static int compare_runs(const void *first, const void *second) {
    const ee_ranked_run *a = first;
    const ee_ranked_run *b = second;
    const int order = ee_compare_doubles(&a->score, &b->score);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

void ee_sort_runs(ee_ranked_run *runs, size_t count) {
    qsort(runs, count, sizeof *runs, compare_runs);
}

void ee_stratum_rank(ee_ranked_run *out, const ee_stratum *world) {
    const size_t count = world->a_count + world->b_count;
    for (size_t i = 0; i < count; i++) {
        const double score = i < world->a_count ? world->a[i] : world->b[i - world->a_count];
        out[i] = (ee_ranked_run){.score = score, .place = i};
    }
    ee_sort_runs(out, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        do {
            end++;
        } while (end < count && out[end].score - out[end - 1].score <= world->tolerance);
        for (size_t i = first; i < end; i++) {
            out[i].rank = first + end + 1;
        }
    }
}
