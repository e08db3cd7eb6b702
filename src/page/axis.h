/* A chart's linear axis with round ticks. */
#ifndef EE_PAGE_AXIS_H
#define EE_PAGE_AXIS_H

#include <stdbool.h>

typedef struct ee_axis {
    double low, high; /* of the values */
    bool fractional;  /* some value is not whole, so a tick need not be */
    double step;      /* between ticks */
    double from, to;  /* where low and high are drawn */
} ee_axis;

ee_axis ee_axis_empty(void);
/* Widens it to take in a value, unless that is too large to draw. */
void ee_axis_take(ee_axis *axis, double value);
/* Chooses the step for at most `steps` of them. If `rounded`, moves both ends out to a tick. */
void ee_axis_fit(ee_axis *axis, int steps, bool rounded);
/* Tick `number`, from 0; false past the last. */
bool ee_axis_tick(double *out, const ee_axis *axis, int number);
/* A value beyond an end is drawn there. */
double ee_axis_place(const ee_axis *axis, double value);

#endif
