/* The test of a mean by betting (Waudby-Smith and Ramdas), for independent values within known
 * bounds. It is valid after any number of them, however that number was chosen.
 *
 * Against a number, a value is a block's mean, within the metric's bounds. Against an arm it is a
 * block's difference of means, from -range to range, and the null mean is "by". To test that the
 * mean is below, negate the values, the bounds and the null mean. */
#ifndef EE_STATS_BETTING_H
#define EE_STATS_BETTING_H

#include "stats/stats.h"

enum {
    EE_BETS = 14
};

/* The mean is at most `mean`. All are finite, and `mean` may lie outside the bounds. */
typedef struct ee_betting_null {
    double lowest, highest, mean;
    /* The most by which rounding can have moved a value. The mean must be shown to be that much
     * higher, and values may lie that far outside the bounds. Take it from the bounds and not from
     * the values, so that it is the same at every look. */
    double tolerance;
} ee_betting_null;

/* Plain data: copy it freely. */
typedef struct ee_bettor {
    ee_betting_null null;
    double p;    /* so far; it never rises unless the test is voided, nor falls below DBL_MIN */
    bool voided; /* a value lay outside the bounds, so p is 1 for good */
    double wealth[EE_BETS];
    int64_t exponents[EE_BETS]; /* of two, by which each wealth is to be multiplied */
} ee_bettor;

ee_bettor ee_bettor_start(ee_betting_null null);

/* Takes the next value. Their order must have been fixed before any was seen. */
void ee_bettor_add(ee_bettor *bettor, double value);

/* The whole test, whose p is a bettor's after these values. The effect is their mean, and the
 * statistic is 1 / p, the most wealth. `low` and `high` bound the mean itself, each one-sided at
 * alpha: if `low` is above the null mean then p <= alpha, and if below then p > alpha. They keep
 * what every earlier look showed, so the effect may lie outside them. Returns false if the test is
 * voided, and they are then infinite. */
bool ee_betting(ee_test_result *out, const double *values, size_t count, ee_betting_null null,
                double alpha);

/* The smallest p that so many values can give. */
double ee_betting_floor(size_t count, ee_betting_null null);

#endif
