#include "base/parallel.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

typedef struct crew {
    pthread_mutex_t mutex;
    ee_task *task;
    void *context;
    size_t count, next;
    ee_status status;
    size_t failed_task;
    ee_error error;
} crew;

typedef struct worker {
    crew *crew;
    size_t number;
    pthread_t thread;
} worker;

static void note_failure(crew *all, ee_status status, size_t index) {
    const size_t rank = status == EE_INTERRUPTED ? SIZE_MAX : index;
    if (all->status == EE_OK || rank < all->failed_task) {
        all->status = status;
        all->failed_task = rank;
        all->error = *ee_last_error();
    }
}

static void *work(void *argument) {
    const worker *self = argument;
    crew *all = self->crew;
    pthread_mutex_lock(&all->mutex);
    while (all->status == EE_OK && all->next < all->count) {
        const size_t index = all->next++;
        pthread_mutex_unlock(&all->mutex);
        const ee_status status = all->task(all->context, index, self->number);
        pthread_mutex_lock(&all->mutex);
        if (status != EE_OK) {
            note_failure(all, status, index);
        }
    }
    pthread_mutex_unlock(&all->mutex);
    return NULL;
}

static bool join_soon(pthread_t thread) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 100000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

ee_status ee_parallel(size_t count, size_t jobs, ee_task *task, void (*watch)(void *context),
                      void *context) {
    crew all = {
        .mutex = PTHREAD_MUTEX_INITIALIZER, .task = task, .context = context, .count = count};
    EE_AUTO_FREE worker *workers = NULL;
    EE_NEW(workers, jobs);
    size_t started = 0;
    for (; started < jobs && started < count; started++) {
        workers[started] = (worker){.crew = &all, .number = started};
        errno = pthread_create(&workers[started].thread, NULL, work, &workers[started]);
        if (errno && started == 0) {
            return ee_fail_errno("start", "a thread");
        }
        if (errno) {
            break; /* fewer threads give the same result */
        }
    }
    for (size_t i = 0; i < started; i++) {
        while (!join_soon(workers[i].thread)) {
            if (watch) {
                watch(context);
            }
        }
    }
    if (all.status != EE_OK) {
        *ee_last_error() = all.error;
    }
    return all.status;
}

size_t ee_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}
