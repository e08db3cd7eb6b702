/* The exact chance that a test of successes holds, given the true rates. */
#ifndef EE_STATS_POWER_H
#define EE_STATS_POWER_H

#include "base/status.h"

/* Of the binomial test against `rate`, where an episode succeeds with the chance `truth`. */
double ee_binomial_power(size_t episodes, double truth, double rate, double alpha);

/* Of Wilcoxon's test where every difference is 1, 0 or -1, which makes it the sign test. `win` is
 * the chance that the arm alone succeeds in a pair, and `loss` that the control alone does. The
 * time grows in step with the pairs, to about a second for 100,000. */
double ee_paired_power(size_t pairs, double win, double loss, double alpha);

#endif
