/* The memories that a protocol's arms start from. */
#ifndef EE_CELL_MEMORIES_H
#define EE_CELL_MEMORIES_H

#include "cell/runtime.h"

/* Trains every phase's memory for every block. Maps each phase to a list, by block, of the memory's
 * "head" and what it cost: "episodes", "steps" and the totals of the worlds' metrics. */
ee_status ee_memories_train(json_t **out, ee_runtime *runtime);

/* The same, but a phase whose agent has later rules than `lock` gives keeps the lock's record, and
 * gets no memory. */
ee_status ee_memories_retrain(json_t **out, ee_runtime *runtime, const json_t *lock);

/* Trains the memory of one phase and block alone. The caller closes it, even after a failure. */
ee_status ee_memory_train(ee_memory **out, ee_runtime *runtime, const ee_training *training,
                          size_t block);

/* Loads the arms' memory files, and maps each file to its head. */
ee_status ee_memories_load(json_t **out, ee_runtime *runtime);

/* Calls `visit`, on several threads, with each trained memory's file and its name in a result. */
typedef ee_status ee_memory_visit(const void *context, const char *name, const ee_buffer *bytes);
ee_status ee_memories_each(const ee_runtime *runtime, ee_memory_visit *visit, const void *context);

#endif
