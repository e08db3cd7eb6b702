/* Where an agent that keeps logs writes one episode's: logs/CELL-WORLD-ARM-EPISODE/. They are for
 * readers. SHA256SUMS covers them, and no verdict rests on them. */
#ifndef EE_CELL_LOGS_H
#define EE_CELL_LOGS_H

#include "cell/loop.h"

/* Points the agent's setup at the folder for the round in hand, or at none if it is a replay. */
void ee_loop_place_logs(ee_loop *loop);

/* Whether a run of the protocol could have written a log of that name. */
bool ee_is_log(const ee_protocol *protocol, const char *name);

#endif
