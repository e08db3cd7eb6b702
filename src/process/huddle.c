#include "process/huddle.h"

#include <sys/syscall.h>
#include <unistd.h>

static void place(const ee_huddle *huddle, const cpu_set_t *cores) {
    sched_setaffinity(huddle->thread, sizeof *cores, cores);
    if (!ee_child_usage_of(huddle->child).ended) {
        sched_setaffinity(ee_child_pid(huddle->child), sizeof *cores, cores);
    }
}

void ee_huddle_begin(ee_huddle *huddle, ee_child *child) {
    ee_huddle_end(huddle);
    const int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof huddle->before, &huddle->before) != 0) {
        return;
    }
    huddle->thread = (pid_t)syscall(SYS_gettid);
    huddle->child = child;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    place(huddle, &one);
}

void ee_huddle_end(ee_huddle *huddle) {
    if (huddle->child) {
        place(huddle, &huddle->before);
    }
    huddle->child = NULL;
}
