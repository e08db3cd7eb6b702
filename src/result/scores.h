/* One metric as a matrix of runs by worlds for each arm. A run is one of the arm's replicates if it
 * has any, and otherwise a block. A score is the run's mean per episode. A failed episode never
 * helps it: it gets the worst return or success, and leaves any other metric with no score. */
#ifndef EE_RESULT_SCORES_H
#define EE_RESULT_SCORES_H

#include "claims/tally.h"

size_t ee_arm_runs(const ee_protocol *protocol, const ee_arm *arm);
/* Whether any episode in that world gave the metric a value. */
bool ee_is_measured(const ee_tally *tally, size_t column, size_t world);
/* NaN where there is no score. */
double ee_cell_total(const ee_tally *tally, size_t cell, size_t column);
double ee_run_score(const ee_tally *tally, size_t column, size_t world, const ee_arm *arm,
                    size_t run);
double ee_arm_score(const ee_tally *tally, size_t column, size_t world, const ee_arm *arm);

/* Starts zeroed. It has the worlds in which some arm has the metric, and the arms that have it in
 * all of those. */
typedef struct ee_scores {
    size_t world_count;
    size_t worlds[EE_WORLD_LIMIT];
    /* By arm: the runs of one world, then those of the next. NULL for an arm that is left out. */
    const double *matrices[EE_PLAYER_LIMIT];
    /* The metric is the return, and some world has a "scale". A world without one then uses its
     * bounds, and is left out as `unscaled` if they are not finite. */
    bool scaled;
    size_t unscaled_count;
    size_t unscaled[EE_WORLD_LIMIT];
    /* Each world is mapped to 0..1: it is scaled, or the bounds are all finite and differ. */
    bool normalised;
    bool has_unit_scale; /* it is normalised, or all bounds are 0 and 1 */
    double lowest, highest;
    double *storage;
} ee_scores;

ee_status ee_scores_measure(ee_scores *out, const ee_tally *tally, size_t column);
void ee_scores_free(ee_scores *scores);

#endif
