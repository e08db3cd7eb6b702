/* The aggregates of one metric's scores, for the page and the score files. */
#ifndef EE_RESULT_SUMMARY_H
#define EE_RESULT_SUMMARY_H

#include "result/scores.h"
#include "stats/aggregates.h"

enum {
    EE_PROFILE_POINTS = 51,
    EE_PAIR_LIMIT = 11
};

typedef struct ee_arm_summary {
    ee_aggregates aggregates;
    ee_estimate profile[EE_PROFILE_POINTS];
} ee_arm_summary;

typedef struct ee_arm_pair {
    size_t arm, control;
    ee_estimate improvement;
} ee_arm_pair;

/* Starts zeroed. An arm with one run in each world has NaN for the ends of its intervals: all its
 * draws are the same, which would pass for certainty. */
typedef struct ee_score_summary {
    double thresholds[EE_PROFILE_POINTS];
    size_t arm_count;
    ee_arm_summary *arms; /* of use only where the arm has a matrix */
    /* Those that the claims compare, then the first of these arms against each other one. */
    size_t pair_count;
    ee_arm_pair pairs[EE_PAIR_LIMIT];
} ee_score_summary;

typedef struct ee_summary_options {
    size_t arm_count; /* the first so many */
    double low, high; /* the profiles' thresholds run evenly between these */
    size_t jobs;
} ee_summary_options;

ee_status ee_score_summary_make(ee_score_summary *out, const ee_scores *scores,
                                const ee_protocol *protocol, const ee_summary_options *options);
void ee_score_summary_free(ee_score_summary *summary);

#endif
