/* Threads that stay ready between steps, which take microseconds. ee_parallel starts its threads
 * anew for each job, and suits long ones. */
#ifndef EE_WORLDS_MINIGRID_BATCH_CREW_H
#define EE_WORLDS_MINIGRID_BATCH_CREW_H

#include "base/status.h"

typedef struct ee_crew ee_crew;

/* Runs `task` once for each share below `shares`, which is the same in every call. *crew starts
 * NULL; threads are started on first use, and again after a fork. The calling thread does every
 * share that no other has taken up, so a thread that is late or missing costs only time. */
void ee_crew_run(ee_crew **crew, size_t shares, void (*task)(void *context, size_t share),
                 void *context);

void ee_crew_free(ee_crew **crew);

#endif
