/* The threads that play or replay cells, and what they tell the caller meanwhile. */
#ifndef EE_CELL_POOL_H
#define EE_CELL_POOL_H

#include "base/parallel.h"
#include "echoexam/exam.h"
#include "protocol/protocol.h"

#include <stdatomic.h>

typedef struct ee_pool {
    size_t jobs;
    ee_progress *progress;
    ee_warning *warning;
    void *user;
    ee_warnings *warnings;

    _Atomic bool stop;
    _Atomic uint64_t episodes_done;
    uint64_t episodes_due;

    pthread_mutex_t mutex;
    pthread_cond_t cell_ended;
    size_t *running; /* cells, by arm */
} ee_pool;

/* ee_parallel, with progress. The first failure, or the caller's wish, stops all tasks. */
ee_status ee_pool_run(ee_pool *pool, size_t count, ee_task *task, void *context);
/* EE_INTERRUPTED once the pool has been told to stop. */
ee_status ee_pool_check_stop(const ee_pool *pool);
/* Hands the new warnings to `warning`. Only the calling thread may. */
void ee_pool_show_warnings(ee_pool *pool);

/* Waits until the arm is under its cap on workers, and gives the place back. */
void ee_pool_enter(ee_pool *pool, const ee_player *player);
void ee_pool_leave(ee_pool *pool, const ee_player *player);

#endif
