#include "cell/pool.h"

void ee_pool_show_warnings(ee_pool *pool) {
    ee_warnings_show(pool->warnings, pool->warning, pool->user);
}

ee_status ee_pool_check_stop(const ee_pool *pool) {
    if (atomic_load_explicit(&pool->stop, memory_order_relaxed)) {
        return ee_fail(EE_INTERRUPTED, "interrupted", "stopped on request");
    }
    return EE_OK;
}

typedef struct work {
    ee_pool *pool;
    ee_task *task;
    void *context;
} work;

static ee_status run_task(void *context, size_t index, size_t worker) {
    const work *job = context;
    EE_TRY(ee_pool_check_stop(job->pool));
    const ee_status status = job->task(job->context, index, worker);
    if (status != EE_OK) {
        job->pool->stop = true;
    }
    return status;
}

static void report_progress(void *context) {
    ee_pool *pool = ((const work *)context)->pool;
    if (pool->progress && !pool->stop &&
        pool->progress(pool->user, pool->episodes_done, pool->episodes_due) != 0) {
        pool->stop = true;
    }
}

ee_status ee_pool_run(ee_pool *pool, size_t count, ee_task *task, void *context) {
    work job = {pool, task, context};
    ee_pool_show_warnings(pool);
    report_progress(&job);
    const ee_status status = ee_parallel(count, pool->jobs, run_task, report_progress, &job);
    ee_pool_show_warnings(pool);
    return status;
}

void ee_pool_enter(ee_pool *pool, const ee_player *player) {
    pthread_mutex_lock(&pool->mutex);
    while (player->workers && pool->running[player->arm] >= player->workers) {
        pthread_cond_wait(&pool->cell_ended, &pool->mutex);
    }
    pool->running[player->arm]++;
    pthread_mutex_unlock(&pool->mutex);
}

void ee_pool_leave(ee_pool *pool, const ee_player *player) {
    pthread_mutex_lock(&pool->mutex);
    pool->running[player->arm]--;
    pthread_cond_broadcast(&pool->cell_ended);
    pthread_mutex_unlock(&pool->mutex);
}
