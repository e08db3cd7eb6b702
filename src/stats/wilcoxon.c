#include "stats/order.h"
#include "stats/rank_sums.h"

#include <float.h>
#include <math.h>

static const double TIE_TOLERANCE = 1e-12;

typedef struct sample {
    double values[EE_WILCOXON_LIMIT]; /* ascending */
    size_t count;
    double *averages; /* of every pair of values, each with itself too; ascending */
    size_t average_count;
    ee_rank_sums sums; /* for the last ranking */
} sample;

/* Doubled ranks in ascending order, and the doubled sum of the negative values' ranks. */
typedef struct ranking {
    uint32_t ranks[EE_WILCOXON_LIMIT];
    size_t count;
    size_t negative_sum;
} ranking;

static void free_sample(sample *data) {
    free(data->averages);
    ee_rank_sums_free(&data->sums);
}

static double average(double a, double b) {
    return a / 2 + b / 2;
}

static void rank_tie(ranking *out, size_t size, size_t negatives) {
    const size_t rank = 2 * out->count + size + 1;
    for (size_t i = 0; i < size; i++) {
        out->ranks[out->count++] = (uint32_t)rank;
    }
    out->negative_sum += negatives * rank;
}

static int by_magnitude(const void *a, const void *b) {
    return ee_compare_doubles(&(double){fabs(*(const double *)a)},
                              &(double){fabs(*(const double *)b)});
}

/* Ranks the differences as they are, and keeps them with each tie made exact. */
static void rank_differences(ranking *out, sample *data, const double *differences) {
    double *values = data->values;
    for (size_t i = 0; i < data->count; i++) {
        values[i] = differences[i] + 0.0; /* makes -0 into 0 */
    }
    qsort(values, data->count, sizeof *values, by_magnitude);
    for (size_t first = 0, end = 0; first < data->count; first = end) {
        const double least = fabs(values[first]);
        size_t negatives = 0;
        for (; end < data->count && fabs(values[end]) - least <= least * TIE_TOLERANCE; end++) {
            negatives += values[end] < 0;
            values[end] = values[end] < 0 ? -least : least;
        }
        if (least > 0) {
            rank_tie(out, end - first, negatives);
        }
    }
    ee_sort_doubles(values, data->count);
}

/* Ranks the values less a shift that lies just below `edge`. No zero is left at such a shift, and
 * only equal values tie. */
static void rank_shifted(ranking *out, const sample *data, double edge) {
    const double *values = data->values;
    size_t below = 0;
    while (below < data->count && average(values[below], values[below]) < edge) {
        below++;
    }
    size_t above = below;
    while (below > 0 || above < data->count) {
        const bool negative = above == data->count ||
                              (below > 0 && average(values[below - 1], values[above]) >= edge);
        size_t size = 1;
        if (negative) {
            while (size < below && values[below - 1 - size] == values[below - 1]) {
                size++;
            }
            below -= size;
        } else {
            while (above + size < data->count && values[above + size] == values[above]) {
                size++;
            }
            above += size;
        }
        rank_tie(out, size, negative ? size : 0);
    }
}

static ee_status test_ranking(double *p, sample *data, const ranking *ranks) {
    *p = 1;
    if (ranks->count) {
        EE_TRY(ee_rank_sums_count(&data->sums, ranks->ranks, ranks->count));
        *p = ee_rank_sums_chance(&data->sums, ranks->negative_sum);
    }
    return EE_OK;
}

/* The largest sum of negative ranks that the last ranking rejects, or 0. */
static size_t critical_sum(const sample *data, double alpha) {
    size_t low = 0;
    size_t high = data->average_count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(ee_rank_sums_chance(&data->sums, 2 * middle) <= alpha ? &low : &high) = middle;
    }
    return low;
}

/* The largest pair average below which every shift is rejected. Each signed rank falls as the
 * shift grows, so p only rises. Just below the k-th average the negative ranks sum to k, and the
 * critical sum barely moves with the shift: probing there needs few of the costly counts. */
static ee_status lower_bound(double *out, sample *data, double alpha) {
    const double *averages = data->averages;
    size_t first = 0;
    size_t end = data->average_count;
    *out = -INFINITY;
    while (first < end) {
        size_t probe = data->sums.at_most ? critical_sum(data, alpha) : first;
        probe = probe >= end ? end - 1 : probe;
        probe = probe < first ? first : probe;
        const double edge = averages[probe];
        ranking ranks = {.count = 0};
        rank_shifted(&ranks, data, edge);
        double p;
        EE_TRY(test_ranking(&p, data, &ranks));
        if (p <= alpha) {
            *out = edge;
        }
        while (p <= alpha && first < end && averages[first] <= edge) {
            first++;
        }
        while (p > alpha && first < end && averages[end - 1] >= edge) {
            end--;
        }
    }
    return EE_OK;
}

/* Dropping zeros can make the test at a shift of exactly 0 disagree with the shifts around it.
 * That test is the one that decides, so the bound follows it. */
static double agree_with_test(double bound, bool rejected) {
    return (rejected ? bound < 0 : bound > 0) ? 0 : bound;
}

static ee_status list_averages(sample *data) {
    EE_NEW(data->averages, data->count * (data->count + 1) / 2);
    for (size_t i = 0; i < data->count; i++) {
        for (size_t j = i; j < data->count; j++) {
            data->averages[data->average_count++] = average(data->values[i], data->values[j]);
        }
    }
    ee_sort_doubles(data->averages, data->average_count);
    return EE_OK;
}

static void mirror(double *values, size_t count) {
    for (size_t i = 0; i < (count + 1) / 2; i++) {
        const double front = values[i];
        values[i] = 0 - values[count - 1 - i];
        values[count - 1 - i] = 0 - front;
    }
}

ee_status ee_wilcoxon(ee_test_result *out, const double *differences, size_t count, double alpha) {
    if (count > EE_WILCOXON_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "sample_too_large",
                       "the exact Wilcoxon test takes at most %d pairs, not %zu; use fewer blocks "
                       "with more episodes in each",
                       EE_WILCOXON_LIMIT, count);
    }
    *out = (ee_test_result){.p = 1, .low = -INFINITY, .high = INFINITY};
    if (!count) {
        return EE_OK;
    }
    EE_AUTO(free_sample) sample data = {.count = count};
    ranking ranks = {.count = 0};
    rank_differences(&ranks, &data, differences);
    EE_TRY(list_averages(&data));
    out->effect =
        average(data.averages[(data.average_count - 1) / 2], data.averages[data.average_count / 2]);

    const size_t positive_sum = ranks.count * (ranks.count + 1) - ranks.negative_sum;
    out->statistic = (double)positive_sum / 2;
    EE_TRY(test_ranking(&out->p, &data, &ranks));
    const double opposite_p = ranks.count ? ee_rank_sums_chance(&data.sums, positive_sum) : 1;

    double bound;
    EE_TRY(lower_bound(&bound, &data, alpha));
    out->low = agree_with_test(bound, out->p <= alpha);
    mirror(data.values, count);
    mirror(data.averages, data.average_count);
    EE_TRY(lower_bound(&bound, &data, alpha));
    out->high = 0 - agree_with_test(bound, opposite_p <= alpha);
    return EE_OK;
}

double ee_wilcoxon_floor(size_t count) {
    double p = 1;
    for (size_t i = 0; i < count && p > DBL_MIN; i++) {
        p /= 2;
    }
    return p;
}
