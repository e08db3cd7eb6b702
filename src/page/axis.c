#include "page/axis.h"

#include <math.h>

/* Keeps rounding from adding or losing a tick. */
static const double SLACK = 1e-9;

ee_axis ee_axis_empty(void) {
    return (ee_axis){.low = INFINITY, .high = -INFINITY};
}

void ee_axis_take(ee_axis *axis, double value) {
    if (fabs(value) < 1e150) {
        axis->low = fmin(axis->low, value);
        axis->high = fmax(axis->high, value);
        axis->fractional |= value != floor(value);
    }
}

/* The least of 1, 2 and 5 times a power of ten that is at least `wanted`. */
static double round_step(double wanted) {
    double power = 1;
    while (power > wanted) {
        power /= 10;
    }
    while (power * 10 <= wanted) {
        power *= 10;
    }
    const double times = wanted / power - SLACK;
    static const double steps[] = {1, 2, 5, 10};
    return power * steps[(times > 1) + (times > 2) + (times > 5)];
}

void ee_axis_fit(ee_axis *axis, int steps, bool rounded) {
    if (axis->low >= axis->high) {
        /* With one value or none, zero gives the scale. */
        axis->low = fmin(axis->low, 0);
        axis->high = axis->high > 0 ? axis->high : 1;
        axis->high = axis->low < 0 ? 0 : axis->high;
    }
    /* Ticks are labelled with four digits, which could not tell closer ends apart. */
    const double least = fmax(fmax(fabs(axis->low), fabs(axis->high)) / 100, 1e-150);
    if (axis->high - axis->low < least) {
        axis->low -= least;
        axis->high += least;
    }
    const double wanted = (axis->high - axis->low) / steps;
    axis->step = round_step(axis->fractional ? wanted : fmax(wanted, 1));
    if (rounded) {
        axis->low = floor(axis->low / axis->step + SLACK) * axis->step;
        axis->high = ceil(axis->high / axis->step - SLACK) * axis->step;
    }
}

bool ee_axis_tick(double *out, const ee_axis *axis, int number) {
    *out = (ceil(axis->low / axis->step - SLACK) + number) * axis->step;
    return *out <= axis->high + axis->step * SLACK;
}

double ee_axis_place(const ee_axis *axis, double value) {
    const double share = (value - axis->low) / (axis->high - axis->low);
    return axis->from + fmin(fmax(share, 0), 1) * (axis->to - axis->from);
}
