/* The aggregates of Agarwal et al. (2021), as rliable defines them. Each comes with its 95%
 * percentile interval, from a bootstrap that draws runs anew within each world. The same scores
 * give the same intervals. They describe and never decide: with few runs they are too narrow, and
 * with one run in each world they have no width. No score is NaN. */
#ifndef EE_STATS_AGGREGATES_H
#define EE_STATS_AGGREGATES_H

#include "stats/strata.h"

enum {
    EE_BOOTSTRAP_DRAWS = 2000
};

typedef struct ee_estimate {
    double value, low, high;
} ee_estimate;

/* One arm's scores in one world: at least one. */
typedef struct ee_run_scores {
    const double *scores;
    size_t count;
} ee_run_scores;

typedef struct ee_aggregates {
    ee_estimate median, mean;       /* of the worlds' means */
    ee_estimate interquartile_mean; /* of all scores but the lowest and the highest quarter */
    ee_estimate optimality_gap;     /* the mean shortfall from a score of 1 */
    /* The caller sets the rest, and owns the arrays. What is left zero is not computed. */
    ee_estimate *world_means; /* one for each world */
    ee_estimate *profile;     /* for each threshold, the share of the scores above it */
    const double *thresholds;
    size_t threshold_count;
} ee_aggregates;

/* Gives all of them from one pass of draws, over one or more worlds. Every world weighs the same,
 * whatever its number of runs. */
ee_status ee_aggregate(ee_aggregates *out, const ee_run_scores *worlds, size_t count);

/* The probability that a run of `a` beats one of `b`, with a tie as a half, as a mean over one or
 * more worlds. The value is ee_stratified's effect. The two arms are drawn independently. */
ee_status ee_improvement(ee_estimate *out, const ee_stratum *worlds, size_t count);

#endif
