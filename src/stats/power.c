#include "stats/power.h"

#include "stats/binomial.h"

#include <math.h>

static const double NEGLIGIBLE = 0x1p-50;

double ee_binomial_power(size_t episodes, double truth, double rate, double alpha) {
    const size_t needed = ee_binomial_least_successes(episodes, rate, alpha);
    return needed > episodes ? 0 : ee_binomial_tail(needed, episodes, truth);
}

/* Sums over the number of discordant pairs, from the most that is at all likely. Given that
 * number, the test is the binomial one of the wins against a half. */
double ee_paired_power(size_t pairs, double win, double loss, double alpha) {
    const double discordant = fmin(win + loss, 1);
    double power = 0;
    double more = 0;
    for (size_t count = ee_binomial_least_successes(pairs, discordant, NEGLIGIBLE) - 1;
         count > 0 && more < 1 - NEGLIGIBLE; count--) {
        const double at_least = ee_binomial_tail(count, pairs, discordant);
        power += (at_least - more) * ee_binomial_power(count, win / (win + loss), 0.5, alpha);
        more = at_least;
    }
    return power;
}
