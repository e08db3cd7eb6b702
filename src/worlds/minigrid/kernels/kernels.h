/* The two loops that every step of a batch runs, for each set of instructions.
 *
 * Each takes up to 64 states that lie one after another.
 *   step_quietly  does ee_grid_step_quietly, and returns a bit for each world that it left alone.
 *   observe       writes their images, one after another. */
#ifndef EE_WORLDS_MINIGRID_KERNELS_KERNELS_H
#define EE_WORLDS_MINIGRID_KERNELS_KERNELS_H

#include "echoexam/batch.h"
#include "worlds/minigrid/minigrid.h"

/* Gives the model the widest loops that `limit`, the processor and its own sizes allow. */
ee_batch_instructions ee_grid_choose_instructions(ee_minigrid *model, ee_batch_instructions limit);

#endif
