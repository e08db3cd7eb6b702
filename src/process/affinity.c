/* ee_child_pin and its reverse. */
#include "process/monitor.h"

#include <sys/syscall.h>
#include <unistd.h>

static void place(ee_child *child, const cpu_set_t *cores) {
    sched_setaffinity(child->pinned_thread, sizeof *cores, cores);
    if (!ee_child_usage_of(child).ended) {
        sched_setaffinity(child->command, sizeof *cores, cores);
    }
}

void ee_child_pin(ee_child *child) {
    ee_child_unpin(child);
    const int core = sched_getcpu();
    if (core >= 0 && sched_getaffinity(0, sizeof child->cores, &child->cores) == 0) {
        child->pinned_thread = (pid_t)syscall(SYS_gettid);
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        place(child, &one);
    }
}

void ee_child_unpin(ee_child *child) {
    if (child && child->pinned_thread) {
        place(child, &child->cores);
        child->pinned_thread = 0;
    }
}
