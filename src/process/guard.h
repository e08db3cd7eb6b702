/* A small process that kills a sandbox once we are gone, however we ended.
 *
 * bubblewrap's --die-with-parent is not enough: the sandbox's first process asks for that signal
 * only as its last step, and waits for ever if bubblewrap is killed just after making it. */
#ifndef EE_PROCESS_GUARD_H
#define EE_PROCESS_GUARD_H

#include "base/files.h"

#include <sys/types.h>

typedef struct ee_guard {
    pid_t pid;
    int channel;
} ee_guard;

#define EE_GUARD_NONE ((ee_guard){0, -1})

/* The guard keeps the descriptor `held` open until it has done its work. */
ee_status ee_guard_start(ee_guard *guard, int held);

/* Names a process to kill or, if negative, a group. Safe between fork and exec. */
void ee_guard_add(const ee_guard *guard, pid_t target);

/* Ends the guard, which then kills nothing. */
void ee_guard_close(ee_guard *guard);

#endif
