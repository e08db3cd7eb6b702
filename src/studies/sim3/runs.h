/* What the verifier keeps of each of SIM-3's 72 episodes, once it has checked the stored notes
 * against rooms that it generated itself. */
#ifndef EE_STUDIES_SIM3_RUNS_H
#define EE_STUDIES_SIM3_RUNS_H

#include "worlds/room/drop.h"

/* The worlds of the protocol, in order. */
typedef enum ee_sim3_series {
    EE_SIM3_FIRST,
    EE_SIM3_SECOND,
    EE_SIM3_RENAMED,
    EE_SIM3_MOVED_WALL,
    EE_SIM3_ONTO_WALL,
    EE_SIM3_PAST_WALL,
    EE_SIM3_SERIES
} ee_sim3_series;

static inline ee_drop_variant ee_sim3_variant(size_t series) {
    return series == EE_SIM3_FIRST ? EE_DROP_PLAIN : (ee_drop_variant)(series - 1);
}

enum {
    EE_SIM3_COSTS = 7
};
/* The keys under "host" in an episode's notes. */
extern const char *const ee_sim3_cost_names[EE_SIM3_COSTS];

typedef struct ee_sim3_run {
    bool whole; /* it took every step, and the consumer acknowledged each */
    double values[EE_DROP_VALUES];
    ee_digest sdf, fingerprint, effective_world, trajectory, transcript;
    int64_t final_um[3], wall_um[3];
    bool scene_true; /* the backend held the room's models, its gravity and the rig, and no more */

    bool probed;     /* the control reached every decoy, and the canaries were in place */
    int64_t denied;  /* of the forbidden accesses */
    bool bare;       /* what it may read showed nothing of the host, and no canary */
    bool only_ticks; /* it received exactly the ticks that were sent */
    double costs[EE_SIM3_COSTS];
} ee_sim3_run;

typedef struct ee_sim3_runs {
    ee_sim3_run at[EE_SIM3_SERIES][EE_DROP_ROOMS];
} ee_sim3_runs;

typedef struct ee_sim3_record {
    ee_engine engine;
    ee_drop_variant variant;
    uint64_t room;
    size_t turns;
    bool failed;
    const double *values;        /* as the trace has them, from success on */
    const json_t *world, *agent; /* the notes; the agent's is NULL if it failed */
} ee_sim3_record;

/* Recomputes an episode's figures from its trajectory. Notes that contradict the room, the trace or
 * each other are EE_BAD_EVIDENCE (study_mismatch). */
ee_status ee_sim3_run_read(ee_sim3_run *out, const ee_sim3_record *record);

#endif
