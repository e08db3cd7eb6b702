/* Scores policies on the archive, selects one, and decides its promotion. None of it sees a true
 * label. */
#ifndef EE_STUDIES_DREAM_SELECTION_H
#define EE_STUDIES_DREAM_SELECTION_H

#include "studies/dream/replay.h"

/* Compared member by member, higher first. */
typedef struct ee_score {
    int64_t worst_gain; /* over the baseline in any batch, in millionths of its cases */
    int64_t resolved;
    int64_t minus_steps;
} ee_score;

typedef struct ee_summary {
    ee_policy policy;
    ee_score score;
    ee_replay_tally batches[EE_ARCHIVE_BATCHES];
} ee_summary;

/* Starts zeroed but for its first two members. */
typedef struct ee_scorer {
    ee_archive *archive;
    ee_policy baseline;
    size_t baseline_batches;
    uint32_t baseline_resolved[EE_ARCHIVE_BATCHES];

    /* What replay has cost. The physics steps are read from the worlds before and after it. */
    uint64_t policies, queries, steps_stood_for, physics_steps;
} ee_scorer;

/* Replays the policies over the whole archive. What open policies lack is collected first. */
ee_status ee_score_policies(ee_summary *out, ee_scorer *scorer, const ee_policy *policies,
                            size_t count);

bool ee_score_beats(const ee_score *a, const ee_score *b);

/* A new value, or NULL. This is all that a prompt says about the past. */
json_t *ee_summary_json(const ee_summary *summary, const ee_archive *archive);

/* The new leader: the first of the best candidates, if it is strictly better than `leader`. */
const ee_summary *ee_select(const ee_summary *leader, const ee_summary *candidates, size_t count);

/* One arm's exam. */
typedef struct ee_standing {
    uint32_t correct, resolved, steps;
    uint32_t wrong, terminal;
    uint32_t broken; /* cases in which the agent failed or an invariant did not hold */
} ee_standing;

/* NULL if `selected` may be promoted past `floor`, or else a phrase that the floor's name ends. */
const char *ee_promotion_objection(const ee_standing *selected, const ee_standing *floor);

#endif
