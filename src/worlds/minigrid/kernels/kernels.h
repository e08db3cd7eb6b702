/* The two loops that every step runs, for each set of instructions.
 *
 * Each takes up to EE_GRID_KERNEL_WORLDS states that lie one after another.
 *   step_quietly  does ee_grid_step_quietly, and returns a bit for each world that it left alone.
 *   observe       writes their images, one after another. */
#ifndef EE_WORLDS_MINIGRID_KERNELS_KERNELS_H
#define EE_WORLDS_MINIGRID_KERNELS_KERNELS_H

#include "echoexam/batch.h"
#include "worlds/minigrid/minigrid.h"

enum {
    EE_GRID_KERNEL_WORLDS = 64,
    EE_GRID_OVERREAD = 8 /* a state holds this many bytes after its last cell, at least */
};

/* Gives the model the widest loops that `limit`, the processor and its own sizes allow. */
ee_batch_instructions ee_grid_choose_instructions(ee_minigrid *model, ee_batch_instructions limit);

typedef uint64_t ee_grid_stepper(const ee_minigrid *model, ee_minigrid_state *states, size_t count,
                                 const int64_t *actions);
typedef void ee_grid_observer(const ee_minigrid *model, const ee_minigrid_state *states,
                              size_t count, uint8_t *images);

ee_grid_stepper ee_grid_step_scalar;
ee_grid_observer ee_grid_observe_any_size;

/* For views of 7 by 7. */
ee_grid_observer ee_grid_observe_scalar;

/* These exist on x86-64 only. */
ee_grid_stepper ee_grid_step_avx2, ee_grid_step_avx512;
ee_grid_observer ee_grid_observe_avx2, ee_grid_observe_avx512;

#define EE_GRID_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define EE_GRID_AVX512                                                                             \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,bmi,bmi2")))

#endif
