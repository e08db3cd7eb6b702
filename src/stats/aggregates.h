/* The aggregates of Agarwal et al. (2021) over a matrix of scores, as rliable defines them. The
 * matrix has a row for each run and a column for each task, and no NaN. */
#ifndef EE_STATS_AGGREGATES_H
#define EE_STATS_AGGREGATES_H

#include "base/status.h"

enum {
    EE_BOOTSTRAP_DRAWS = 2000
};

typedef struct ee_estimate {
    double value, low, high;
} ee_estimate;

/* The mean of all scores but the lowest and highest quarter, with its 95% percentile interval from
 * a bootstrap that draws runs anew within each task. The same scores give the same interval. */
ee_status ee_interquartile_mean(ee_estimate *out, const double *scores, size_t runs, size_t tasks);

/* A point of the performance profile: the share of the scores that lie above the threshold. */
double ee_share_above(const double *scores, size_t count, double threshold);

#endif
