/* The files that each cell's checkpoint stands for. They are looked for once in a run. */
#ifndef EE_CELL_CHECKPOINTS_H
#define EE_CELL_CHECKPOINTS_H

#include "cell/runtime.h"

/* A new list of the protocol's inputs and all its checkpoints' files. If any checkpoint is missing,
 * the error lists them all (file_missing). */
ee_status ee_checkpoints_with_inputs(json_t **out, const ee_runtime *runtime);

/* The lock's "files" for those. A model of Stable-Baselines3 also gets its "weights". It warns
 * of replicates that are copies. */
ee_status ee_checkpoints_hash_with_inputs(json_t **out, const ee_runtime *runtime);

/* Replaces an entry that has "checkpoint" by one that declares the cell's own files and gives
 * their paths as arguments. */
ee_status ee_checkpoint_assign(json_t **entry, const ee_runtime *runtime, const ee_cell *cell);

/* Whether to start the cell's checkpoint before a run. An arm's first replicate stands for the
 * others in that world, but not for a model whose weights have another size. */
ee_status ee_checkpoint_needs_trial(bool *out, const ee_runtime *runtime, const ee_cell *cell);

/* Whether the cell's own files may have changed since they were found. */
ee_status ee_checkpoint_touched(bool *out, const ee_runtime *runtime, const ee_cell *cell);

#endif
