/* The inside of ee_child, shared by the files that start, watch and talk to one. */
#ifndef EE_PROCESS_MONITOR_H
#define EE_PROCESS_MONITOR_H

#include "process/child.h"
#include "process/guard.h"
#include "process/watch.h"

#include <pthread.h>
#include <sched.h>

enum {
    EE_TICK_MILLISECONDS = 20, /* between two looks at limits, deadlines and the stop flag */
    EE_LAUNCH_EXTRA_LIMIT = 5
};

typedef struct ee_launch {
    /* These become the descriptors from 3 on. All others but the standard three are closed. */
    int extra[EE_LAUNCH_EXTRA_LIMIT];
    size_t extra_count;
    /* Runs in the fork, so it may only make async-signal-safe calls. It never returns. */
    void (*execute)(const void *context, pid_t parent);
    const void *context;
} ee_launch;

struct ee_child {
    /* Only the user's thread touches these. */
    int input, output, launcher_status, listener;
    const _Atomic bool *stop;
    ee_stopwatch *excused; /* or NULL */
    ee_buffer received;
    size_t consumed;
    json_t *account;
    pid_t pinned_thread; /* or 0 */
    cpu_set_t cores;     /* which it had before */
    unsigned exchanges;  /* since `looked_at`, when ee_child_keep_near last decided */
    double looked_at;
    bool monitored; /* the monitor thread is yet to be joined */

    /* These are fixed before the monitor starts. */
    bool sandboxed, bounds_address_space;
    int stack_signal;
    ee_limits limits;
    ee_path cgroup;

    pthread_t monitor;
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t changed;
    int errors;
    pid_t pid;     /* what we forked; -1 if that failed, with errno in usage.status */
    pid_t command; /* the same, or the sandbox's first process once it is known */
    ee_watch watch;
    ee_guard guard;
    ee_buffer error_text;
    ee_breach breach;
    int core;              /* to which ee_child_keep_near holds it, or -1 */
    cpu_set_t spread_over; /* the cores that it gets back */
    bool killed;           /* by its user, for no breach */
    bool signalled;        /* what we forked died of a signal, and did not just report one */
    ee_child_usage usage;
    double ticked_seconds; /* the command's processor time at the last look */
};

/* A child that has not started, or NULL with the error set. */
ee_child *ee_child_new(const _Atomic bool *stop);

/* Before any read: takes one byte, and the `size` bytes of descriptors or credentials that come
 * with it. These are sent before any outside code runs, so a failure is ours. */
ee_status ee_child_receive_control(ee_child *child, void *out, size_t size, double seconds);

/* Starts the monitor, and returns once it has forked. */
ee_status ee_monitor_start(ee_child *child, const ee_launch *launch);

/* True if the child has ended within so many seconds. */
bool ee_monitor_wait(ee_child *child, double seconds);

/* Kills the child unless it has ended, and joins the monitor. */
void ee_monitor_end(ee_child *child);

/* With the lock held: take in standard error, and note the peak of memory. */
void ee_monitor_drain(ee_child *child);
void ee_monitor_measure(ee_child *child);

/* With the lock held: lets all of a child's threads and processes leave its `core`. */
void ee_monitor_spread(ee_child *child);

/* Frees this thread from the core of ee_child_keep_near. */
void ee_core_give_back(void);

/* For ee_launch.execute: prints "cannot WHAT: errno" and exits with 125. */
_Noreturn void ee_launch_fail(const char *what, const char *path);

/* For ee_launch.execute, after any change of user: ties the fork's life to its monitor's. */
void ee_launch_follow(pid_t parent);

#endif
