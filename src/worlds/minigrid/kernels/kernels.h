/* The two loops that every step runs, for each set of instructions.
 *
 * Each takes up to EE_GRID_KERNEL_WORLDS states that lie one after another. A stepper steps those
 * that have not ended. An observer writes all their images, one after another. */
#ifndef EE_WORLDS_MINIGRID_KERNELS_KERNELS_H
#define EE_WORLDS_MINIGRID_KERNELS_KERNELS_H

#include "echoexam/batch.h"
#include "worlds/minigrid/minigrid.h"

enum {
    EE_GRID_KERNEL_WORLDS = 64,
    EE_GRID_OVERREAD = 8 /* a state holds this many bytes after its last cell, at least */
};

/* What a stepper did, with a bit for each world. The caller zeroes both sets. */
typedef struct ee_grid_steps {
    uint64_t idle;   /* it had ended, and was left alone */
    uint64_t ending; /* it ends now. Only these have an outcome; the others earned nothing. */
    ee_minigrid_outcome outcomes[EE_GRID_KERNEL_WORLDS];
} ee_grid_steps;

/* Gives the model the widest loops that `limit`, the processor and its own sizes allow. */
ee_batch_instructions ee_grid_choose_instructions(ee_minigrid *model, ee_batch_instructions limit);

/* Fills model->on_board, which has width + height rows. */
void ee_grid_chart_edges(ee_minigrid *model);

ee_grid_stepper ee_grid_step_scalar;
ee_grid_observer ee_grid_observe_any_size;

/* Does a stepper's work for the worlds in the set `worlds`, by all the rules. */
void ee_grid_step_rest(const ee_minigrid *model, ee_minigrid_state *states, uint64_t worlds,
                       const int64_t *actions, ee_grid_steps *out);

/* For views of 7 by 7. */
ee_grid_observer ee_grid_observe_scalar;

/* These exist on x86-64 only. */
ee_grid_observer ee_grid_observe_avx2;
ee_grid_observer ee_grid_observe_avx512; /* boards up to 20 wide, whose 7 rows fill two registers */
ee_grid_stepper ee_grid_step_avx512;
ee_grid_stepper ee_grid_step_obstacles_avx512; /* 1 to 8 obstacles, on 256 squares at most */

#define EE_GRID_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define EE_GRID_AVX512                                                                             \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,bmi,bmi2")))

#endif
