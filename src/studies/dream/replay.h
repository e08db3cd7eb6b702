/* Runs the interpreter on recordings. It reveals only those that a policy asks for, and has no way
 * to move a body or call a model. */
#ifndef EE_STUDIES_DREAM_REPLAY_H
#define EE_STUDIES_DREAM_REPLAY_H

#include "studies/dream/archive.h"

typedef struct ee_replayed_case {
    ee_hypotheses hypotheses; /* those that are left */
    uint32_t steps;
} ee_replayed_case;

/* Sums over the cases of a batch. */
typedef struct ee_replay_tally {
    uint32_t resolved;
    uint32_t steps;
    uint32_t queries; /* recordings asked for, found or not */
} ee_replay_tally;

/* `seed` is the one that the live agent gets for the case. A missing recording uses up the probe
 * and its budget, teaches nothing and adds no steps. */
ee_replayed_case ee_replay_case(const ee_archive_batch *batch, size_t index,
                                const ee_strategy *strategy, uint64_t seed);

/* Policies, sorted so that those which start alike are replayed together for as long as they ask
 * for the same probes. */
typedef struct ee_replay_set {
    size_t count;
    struct ee_replay_member *members;
} ee_replay_set;

/* The policies outlive the set. The caller frees it, even after a failure. */
ee_status ee_replay_set_open(ee_replay_set *out, const ee_policy *policies, size_t count);
void ee_replay_set_free(ee_replay_set *set);

/* Gives each policy's tally, in the order in which they were given. */
void ee_replay_batch(ee_replay_tally *out, ee_replay_set *set, const ee_archive_batch *batch);

#endif
