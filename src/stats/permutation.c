/* Every other way to split the pooled values swaps k of a for k of b. It is at least as extreme
 * as the observed split, with a shifted down by s, when the gap mean(those of a) - mean(those of b)
 * is at most s. So the sorted subset sums of each sample alone give the p-value at every shift. */
#include "stats/counting.h"
#include "stats/order.h"
#include "stats/stats.h"

#include <float.h>
#include <math.h>

enum {
    SAMPLE_LIMIT = 1000,
    SUM_LIMIT = 1 << 23 /* for both samples together: 64 MiB */
};

/* Of the largest magnitude: 256 roundings. */
static const double TIE_TOLERANCE = 0x1p-44;

typedef struct subsets {
    double *sums[EE_PERMUTATION_LIMIT + 1]; /* ascending, by the subsets' size */
    size_t counts[EE_PERMUTATION_LIMIT + 1];
    double mean;
} subsets;

typedef struct swaps {
    const subsets *a, *b;
    size_t most;    /* that can be swapped */
    double splits;  /* how many there are, the observed one included */
    double largest; /* magnitude of any value */
    double tolerance;
} swaps;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

bool ee_permutation_fits(size_t a_count, size_t b_count) {
    const size_t most = smaller(a_count, b_count);
    if (a_count > SAMPLE_LIMIT || b_count > SAMPLE_LIMIT || most > EE_PERMUTATION_LIMIT) {
        return false;
    }
    double sums = 0;
    for (size_t size = 0; size <= most; size++) {
        sums += ee_choose(a_count, size) + ee_choose(b_count, size);
    }
    return sums <= SUM_LIMIT;
}

double ee_permutation_floor(size_t a_count, size_t b_count) {
    return ee_as_p(1 / ee_choose(a_count + b_count, smaller(a_count, b_count)));
}

static void free_subsets(subsets *sample) {
    for (size_t size = 0; size <= EE_PERMUTATION_LIMIT; size++) {
        free(sample->sums[size]);
    }
}

/* Merges in, from the top, the subsets of this size that hold the new value. */
static void add_value(subsets *sample, size_t size, double value) {
    double *sums = sample->sums[size];
    const double *shorter = sample->sums[size - 1];
    size_t without = sample->counts[size];
    size_t with = sample->counts[size - 1];
    sample->counts[size] += with;
    while (with) {
        const size_t place = without + with - 1;
        const bool keep = without && sums[without - 1] > shorter[with - 1] + value;
        sums[place] = keep ? sums[--without] : shorter[--with] + value;
    }
}

static ee_status list_subsets(subsets *out, const double *values, size_t count, size_t most,
                              double scale) {
    /* Sorted, so that the order in which values are given changes no rounding. */
    double sorted[SAMPLE_LIMIT];
    for (size_t i = 0; i < count; i++) {
        sorted[i] = values[i] * scale;
    }
    ee_sort_doubles(sorted, count);
    for (size_t size = 0; size <= most; size++) {
        EE_NEW(out->sums[size], (size_t)ee_choose(count, size));
    }
    out->counts[0] = 1;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t size = most; size > 0; size--) {
            add_value(out, size, sorted[i]);
        }
        total += sorted[i];
    }
    out->mean = total / (double)count;
    return EE_OK;
}

/* The p-value at a shift. `gap` gets the largest gap that was counted. */
static double p_at(double *gap, const swaps *all, double shift) {
    uint64_t extreme = 1;
    *gap = -INFINITY;
    for (size_t size = 1; size <= all->most; size++) {
        const double *a = all->a->sums[size];
        const double *b = all->b->sums[size];
        const double limit = shift * (double)size;
        double widest = -INFINITY;
        size_t counted = 0;
        for (size_t j = 0; j < all->b->counts[size]; j++) {
            while (counted < all->a->counts[size] && a[counted] - b[j] <= limit) {
                counted++;
            }
            extreme += counted;
            if (counted && a[counted - 1] - b[j] > widest) {
                widest = a[counted - 1] - b[j];
            }
        }
        if (widest / (double)size > *gap) {
            *gap = widest / (double)size;
        }
    }
    return (double)extreme / all->splits;
}

/* The smallest shift that is not rejected, which is one of the gaps. */
static double lower_bound(const swaps *all, double alpha) {
    if (1 / all->splits > alpha) {
        return -INFINITY;
    }
    const double tolerance = all->tolerance;
    double gap;
    /* Starting from the test itself keeps the bound on the same side of 0. */
    const bool rejected = p_at(&gap, all, tolerance) <= alpha;
    double low = rejected ? tolerance : -3 * all->largest;
    if (rejected) {
        p_at(&gap, all, 3 * all->largest);
    }
    double high = gap;
    while (high - low > tolerance + DBL_MIN) {
        const double middle = (low + high) / 2;
        if (p_at(&gap, all, middle) <= alpha) {
            low = middle;
        } else {
            high = gap;
        }
    }
    return !rejected && high >= -tolerance ? 0 : high;
}

static double largest_magnitude(const double *values, size_t count, double largest) {
    for (size_t i = 0; i < count; i++) {
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
    }
    return largest;
}

ee_status ee_permutation(ee_test_result *out, const double *a, size_t a_count, const double *b,
                         size_t b_count, double slack, double alpha) {
    if (!ee_permutation_fits(a_count, b_count)) {
        return ee_fail(EE_BAD_INPUT, "sample_too_large",
                       "the exact permutation test cannot count %zu replicates against %zu; use "
                       "at most %d on each side",
                       a_count, b_count, EE_PERMUTATION_LIMIT);
    }
    *out = (ee_test_result){.p = 1, .low = -INFINITY, .high = INFINITY};
    const size_t most = smaller(a_count, b_count);
    if (!most) {
        return EE_OK;
    }
    /* A power of two changes no digit, and keeps the sums of huge values finite. */
    const double largest = largest_magnitude(a, a_count, largest_magnitude(b, b_count, 0));
    const double scale = largest > 0x1p1000 ? 0x1p-24 : 1;
    EE_AUTO(free_subsets) subsets first = {0};
    EE_AUTO(free_subsets) subsets second = {0};
    EE_TRY(list_subsets(&first, a, a_count, most, scale));
    EE_TRY(list_subsets(&second, b, b_count, most, scale));

    const double tolerance = fmax(largest * scale * TIE_TOLERANCE, slack * scale);
    const swaps all = {&first,          &second,  most, ee_choose(a_count + b_count, most),
                       largest * scale, tolerance};
    const swaps opposite = {&second, &first, most, all.splits, all.largest, tolerance};
    double gap;
    out->p = p_at(&gap, &all, tolerance);
    out->effect = (first.mean - second.mean) / scale;
    out->statistic = out->effect;
    out->low = lower_bound(&all, alpha) / scale;
    out->high = 0 - lower_bound(&opposite, alpha) / scale;
    return EE_OK;
}
