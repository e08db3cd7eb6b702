/* Keeps a thread and a child on one core while they take turns.
 *
 * Waking a sleeping core costs several times as much as a short exchange, and only one of the two
 * ever has work. Children that the thread starts meanwhile stay on that core for good. It is only
 * a hint: if the system refuses, nothing fails. */
#ifndef EE_PROCESS_HUDDLE_H
#define EE_PROCESS_HUDDLE_H

#include "process/child.h"

#include <sched.h>

/* Starts zeroed. */
typedef struct ee_huddle {
    int thread;
    ee_child *child;
    cpu_set_t before;
} ee_huddle;

void ee_huddle_begin(ee_huddle *huddle, ee_child *child);
/* Gives both their cores back. Call it before the child is closed. */
void ee_huddle_end(ee_huddle *huddle);

#endif
