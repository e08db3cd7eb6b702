#include "claims/amount.h"

#include "stats/order.h"

#include <math.h>
#include <string.h>

static const double ONE_ROUNDING = 0x1p-52;
static const double SOME_ROUNDINGS = 0x1p-46;
static const double SINGLE_ROUNDING = 0x1p-24;

static bool is_exact(double value) {
    return !isfinite(value) || (fabs(value) <= 0x1p53 && value == (double)(int64_t)value);
}

/* A float that needs over half its digits was hardly meant to be just that number. */
static bool looks_single(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits << 35 == 0 && bits << 24 != 0;
}

ee_amount ee_amount_stated(double value) {
    return (ee_amount){value, is_exact(value) ? 0 : fabs(value) * ONE_ROUNDING};
}

ee_amount ee_amount_measured(double value, size_t steps) {
    if (is_exact(value)) {
        return (ee_amount){value, 0};
    }
    const double share =
        looks_single(value) ? SINGLE_ROUNDING : SOME_ROUNDINGS + (double)steps * ONE_ROUNDING;
    return (ee_amount){value, fabs(value) * share};
}

ee_amount ee_amount_add(ee_amount a, ee_amount b) {
    const ee_amount sum = ee_amount_stated(a.value + b.value);
    return (ee_amount){sum.value, sum.slack + a.slack + b.slack};
}

ee_amount ee_amount_times(ee_amount a, double factor) {
    const double product = a.value * factor;
    const bool exact = is_exact(factor) && is_exact(product);
    return (ee_amount){product,
                       a.slack * fabs(factor) + (exact ? 0 : fabs(product) * 2 * ONE_ROUNDING)};
}

ee_amount ee_amount_over(ee_amount a, ee_amount divisor) {
    const ee_amount share = ee_amount_stated(a.value / divisor.value);
    return (ee_amount){share.value, share.slack + (a.slack + fabs(share.value) * divisor.slack) /
                                                      fabs(divisor.value)};
}

int ee_amount_compare(ee_amount a, ee_amount b) {
    if (isfinite(a.value - b.value) && fabs(a.value - b.value) <= a.slack + b.slack) {
        return 0;
    }
    return ee_compare_doubles(&a.value, &b.value);
}

typedef struct magnitude {
    ee_amount size; /* first, for ee_compare_doubles */
    size_t index;
} magnitude;

static int by_size(const void *a, const void *b) {
    const int order = ee_compare_doubles(a, b);
    return order ? order
                 : ee_compare_doubles(&((const magnitude *)a)->size.slack,
                                      &((const magnitude *)b)->size.slack);
}

ee_status ee_amounts_settle(double *out, const ee_amount *amounts, size_t count) {
    EE_AUTO_FREE magnitude *sorted = NULL;
    EE_NEW(sorted, count);
    for (size_t i = 0; i < count; i++) {
        const double size = fabs(amounts[i].value);
        sorted[i] = (magnitude){{size > amounts[i].slack ? size : 0, amounts[i].slack}, i};
    }
    qsort(sorted, count, sizeof *sorted, by_size);
    ee_amount least = {0};
    for (size_t i = 0; i < count; i++) {
        if (least.value == 0 || ee_amount_compare(sorted[i].size, least) != 0) {
            least = sorted[i].size;
        }
        out[sorted[i].index] = copysign(least.value, amounts[sorted[i].index].value);
    }
    return EE_OK;
}
