/* Runs numbered tasks on threads. */
#ifndef EE_BASE_PARALLEL_H
#define EE_BASE_PARALLEL_H

#include "base/status.h"

/* `worker` is below `jobs`, and no two tasks with the same one run at once. */
typedef ee_status ee_task(void *context, size_t index, size_t worker);

/* Hands out the tasks 0 to count - 1 in order, to up to `jobs` threads. After a failure no new
 * task starts, and the caller gets the error of the lowest task that failed; EE_INTERRUPTED
 * yields to any other. Unless it is NULL, `watch` is called about ten times a second meanwhile,
 * on the calling thread, which runs no task itself. */
ee_status ee_parallel(size_t count, size_t jobs, ee_task *task, void (*watch)(void *context),
                      void *context);

/* The cores that this process may run on. */
size_t ee_core_count(void);

#endif
