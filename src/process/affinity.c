/* Keeping processes that take turns on one core. */
#include "base/clock.h"
#include "process/monitor.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static const double LOOK_SECONDS = 0.01;
static const double QUICK_SECONDS =
    0.004;                             /* for an exchange; beside more, waking a core is cheap */
static const double LEASE_SECONDS = 1; /* then the kernel may find a core that is less busy */

/* The core that this thread has taken. Affinity belongs to a thread, so this does too. */
static _Thread_local struct {
    int claim, core; /* -1 for none */
    double since;
    cpu_set_t before;
} lease = {-1, -1};

static void hold_to(pid_t thread, int core) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    sched_setaffinity(thread, sizeof one, &one);
}

void ee_child_pin(ee_child *child) {
    ee_core_give_back();
    ee_child_unpin(child);
    const int core = sched_getcpu();
    if (core >= 0 && sched_getaffinity(0, sizeof child->cores, &child->cores) == 0) {
        child->pinned_thread = (pid_t)syscall(SYS_gettid);
        hold_to(0, core);
        if (!ee_child_usage_of(child).ended) {
            hold_to(child->command, core);
        }
    }
}

void ee_child_unpin(ee_child *child) {
    if (child && child->pinned_thread) {
        sched_setaffinity(child->pinned_thread, sizeof child->cores, &child->cores);
        if (!ee_child_usage_of(child).ended) {
            sched_setaffinity(child->command, sizeof child->cores, &child->cores);
        }
        child->pinned_thread = 0;
    }
}

/* An abstract socket's name has one owner on the machine, and is free again however that ends. */
static bool claim(int descriptor, int core) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "echoexam-core-%d", core);
    return bind(descriptor, (const struct sockaddr *)&address, sizeof address) == 0;
}

static void take_core(double now) {
    const int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof lease.before, &lease.before) != 0 ||
        CPU_COUNT(&lease.before) == 1) {
        return;
    }
    lease.claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (int i = 0; i < CPU_SETSIZE && lease.claim >= 0; i++) {
        const int core = (here + i) % CPU_SETSIZE;
        if (CPU_ISSET(core, &lease.before) && claim(lease.claim, core)) {
            lease.core = core;
            lease.since = now;
            hold_to(0, core);
            return;
        }
    }
    ee_close(&lease.claim);
}

void ee_core_give_back(void) {
    if (lease.core >= 0) {
        sched_setaffinity(0, sizeof lease.before, &lease.before);
        ee_close(&lease.claim);
        lease.core = -1;
    }
}

static void spread(long process, const cpu_set_t *cores) {
    glob_t threads = {0};
    glob(ee_path_of("/proc/%ld/task/*", process).text, GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        const char *thread = threads.gl_pathv[i];
        sched_setaffinity((pid_t)strtol(basename(thread), NULL, 10), sizeof *cores, cores);
        char children[1024];
        ee_kernel_text(children, sizeof children, AT_FDCWD, ee_path_join(thread, "children").text);
        for (char *at = children; strchr(at + (*at == ' '), ' ');) {
            spread(strtol(at, &at, 10), cores);
        }
    }
    globfree(&threads);
}

void ee_monitor_spread(ee_child *child) {
    if (child->core >= 0 && !child->usage.ended) {
        spread(child->command, &child->spread_over);
    }
    child->core = -1;
}

void ee_child_keep_near(ee_child *child) {
    const double now = ee_seconds();
    const double elapsed = now - child->looked_at;
    child->exchanges++;
    if (elapsed < LOOK_SECONDS) {
        return;
    }
    pthread_mutex_lock(&child->lock);
    const bool suits = elapsed < QUICK_SECONDS * child->exchanges &&
                       child->watch.most_threads == 1 && !child->usage.ended;
    if (lease.core >= 0 && now > lease.since + LEASE_SECONDS) {
        ee_core_give_back();
    } else if (lease.core < 0 && suits) {
        take_core(now);
    }
    if (!suits || lease.core < 0) {
        ee_monitor_spread(child);
    } else if (child->core != lease.core) {
        child->core = lease.core;
        child->spread_over = lease.before;
        hold_to(child->command, lease.core);
    }
    pthread_mutex_unlock(&child->lock);
    child->looked_at = now;
    child->exchanges = 0;
}
