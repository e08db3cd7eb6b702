/* The one clock for time-outs and costs. Nothing that is hashed may depend on it. */
#ifndef EE_BASE_CLOCK_H
#define EE_BASE_CLOCK_H

#include <time.h>

static inline double ee_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
