/* The time during which any thread was holding it. */
#ifndef EE_BASE_STOPWATCH_H
#define EE_BASE_STOPWATCH_H

#include "base/clock.h"

#include <pthread.h>

/* Starts zeroed. */
typedef struct ee_stopwatch {
    pthread_mutex_t mutex;
    int holders;
    double seconds, since;
} ee_stopwatch;

/* Changes the number of holders by 1, -1 or 0, and gives the time so far. */
static inline double ee_stopwatch_hold(ee_stopwatch *watch, int change) {
    pthread_mutex_lock(&watch->mutex);
    const double now = ee_seconds();
    const double seconds = watch->seconds += watch->holders ? now - watch->since : 0;
    watch->since = now;
    watch->holders += change;
    pthread_mutex_unlock(&watch->mutex);
    return seconds;
}

#endif
