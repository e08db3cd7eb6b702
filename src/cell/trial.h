/* A short trial of a user's world, before any exam: whether an episode follows from its seed and
 * actions alone, and how wide a seed it takes. It never plays a sealed seed. */
#ifndef EE_CELL_TRIAL_H
#define EE_CELL_TRIAL_H

#include "cell/loop.h"

typedef enum ee_world_fault {
    EE_WORLD_SOUND,
    EE_WORLD_UNTRIED,     /* it failed in the trial */
    EE_WORLD_KEEPS_STATE, /* a seed's episode depends on those before it */
    EE_WORLD_REPEATS,     /* each process plays the same episodes, whatever the seeds */
    EE_WORLD_CONSTANT,    /* it is "fresh", and every seed gives the same episode */
    EE_WORLD_UNSEEDED     /* the same seeds in the same order give other episodes */
} ee_world_fault;

typedef struct ee_trial {
    int seed_bits; /* of a sealed seed. If it is 0, the widest that the world takes is found. */
    ee_world_fault fault;
} ee_trial;

/* Whether the world is of a kind that users write. */
bool ee_trial_applies(const ee_named_world *world);
/* Whether a trial can give this width. */
bool ee_trial_gives_bits(int64_t bits);

/* Opens a loop in which the world meets random actions. */
ee_status ee_trial_open(ee_loop *loop, ee_runtime *runtime, const ee_named_world *world);
/* Plays in that loop, which is of no use afterwards, and adds a warning for a fault. A world that
 * cannot be reset with any sealed seed is refused. */
ee_status ee_trial_play(ee_trial *trial, ee_loop *loop);

/* Plays one step of a trial seed with the loop's own agent, and warns if that fails. A world that
 * fails is refused. */
ee_status ee_trial_first_step(ee_loop *loop);

#endif
