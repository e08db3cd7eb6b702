/* A number with a bound on what rounding may have done to it, so that rounding never decides. */
#ifndef EE_CLAIMS_AMOUNT_H
#define EE_CLAIMS_AMOUNT_H

#include "base/status.h"

/* Whole numbers and their sums are exact, and have no slack. */
typedef struct ee_amount {
    double value, slack;
} ee_amount;

/* A number as a user wrote it. */
ee_amount ee_amount_stated(double value);
/* A number that a world worked out over so many steps, in single precision if it looks so. */
ee_amount ee_amount_measured(double value, size_t steps);

ee_amount ee_amount_add(ee_amount a, ee_amount b);
ee_amount ee_amount_times(ee_amount a, double factor);
ee_amount ee_amount_over(ee_amount a, ee_amount divisor);

/* -1, 0 or 1. Amounts that rounding could have parted are equal. */
int ee_amount_compare(ee_amount a, ee_amount b);

/* The values, in the same order, with those made equal whose magnitudes only rounding has parted
 * from each other or from 0. */
ee_status ee_amounts_settle(double *out, const ee_amount *amounts, size_t count);

#endif
