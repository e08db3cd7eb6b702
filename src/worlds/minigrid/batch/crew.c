#include "worlds/minigrid/batch/crew.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SPINS = 4000 /* tens of microseconds: enough to bridge the caller's work between two steps */
};

/* A share stays with its thread when it can, so that its worlds stay in that core's cache. */
typedef struct member {
    _Alignas(64) _Atomic uint64_t taken; /* the last round in which its share was taken up */
    _Atomic uint64_t finished;
    ee_crew *crew;
    pthread_t thread;
} member;

struct ee_crew {
    _Atomic uint64_t round;
    _Atomic size_t sleepers;
    _Atomic bool closing;
    void (*task)(void *context, size_t share);
    void *context;
    pid_t process;
    size_t started; /* members 1 up to this one have threads */
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    member members[];
};

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static void take_share(member *one, uint64_t round) {
    uint64_t before = round - 1;
    if (one->taken == before && atomic_compare_exchange_strong(&one->taken, &before, round)) {
        one->crew->task(one->crew->context, (size_t)(one - one->crew->members));
        atomic_store_explicit(&one->finished, round, memory_order_release);
    }
}

static uint64_t await_round(ee_crew *crew, uint64_t last) {
    for (int spin = 0; spin < SPINS && crew->round == last; spin++) {
        relax();
    }
    if (crew->round == last) {
        pthread_mutex_lock(&crew->mutex);
        crew->sleepers++;
        while (crew->round == last) {
            pthread_cond_wait(&crew->wake, &crew->mutex);
        }
        crew->sleepers--;
        pthread_mutex_unlock(&crew->mutex);
    }
    return crew->round;
}

static void *serve(void *argument) {
    member *self = argument;
    for (uint64_t round = await_round(self->crew, 0); !self->crew->closing;
         round = await_round(self->crew, round)) {
        take_share(self, round);
    }
    return NULL;
}

static uint64_t begin_round(ee_crew *crew) {
    const uint64_t round = ++crew->round;
    if (crew->sleepers) {
        pthread_mutex_lock(&crew->mutex);
        pthread_cond_broadcast(&crew->wake);
        pthread_mutex_unlock(&crew->mutex);
    }
    return round;
}

static ee_crew *hire(size_t shares) {
    const size_t size = sizeof(ee_crew) + shares * sizeof(member);
    ee_crew *crew = aligned_alloc(_Alignof(ee_crew), size);
    if (!crew) {
        return NULL;
    }
    memset(crew, 0, size);
    crew->process = getpid();
    pthread_mutex_init(&crew->mutex, NULL);
    pthread_cond_init(&crew->wake, NULL);
    for (size_t i = 0; i < shares; i++) {
        crew->members[i].crew = crew;
    }
    /* Signals belong to the host program's threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (member *next = &crew->members[1];
         next < crew->members + shares && pthread_create(&next->thread, NULL, serve, next) == 0;
         next++) {
        crew->started++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return crew;
}

void ee_crew_run(ee_crew **crew, size_t shares, void (*task)(void *context, size_t share),
                 void *context) {
    if (shares > 1 && (!*crew || (*crew)->process != getpid())) {
        ee_crew_free(crew);
        *crew = hire(shares);
    }
    ee_crew *all = *crew;
    if (!all) {
        for (size_t share = 0; share < shares; share++) {
            task(context, share);
        }
        return;
    }
    all->task = task;
    all->context = context;
    const uint64_t round = begin_round(all);
    for (size_t share = 0; share < shares; share++) {
        take_share(&all->members[share], round);
    }
    for (size_t share = 0; share < shares; share++) {
        for (size_t spin = 0; all->members[share].finished != round; spin++) {
            if (spin < SPINS) {
                relax();
            } else {
                sched_yield();
            }
        }
    }
}

void ee_crew_free(ee_crew **crew) {
    ee_crew *all = *crew;
    /* A forked child has none of the threads, and its copy of the mutex may be locked for good. */
    if (all && all->process == getpid()) {
        all->closing = true;
        begin_round(all);
        for (size_t i = 1; i <= all->started; i++) {
            pthread_join(all->members[i].thread, NULL);
        }
        pthread_cond_destroy(&all->wake);
        pthread_mutex_destroy(&all->mutex);
    }
    free(all);
    *crew = NULL;
}
