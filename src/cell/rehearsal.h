/* Opens every world and agent once before anything is written, so that what cannot start stops the
 * run at once. */
#ifndef EE_CELL_REHEARSAL_H
#define EE_CELL_REHEARSAL_H

#include "cell/venue.h"

/* `environments` gets "worlds" and "arms", with what each reports for the lock. `limits` maps each
 * sandboxed arm to the limits in force. Without `foreign`, no outside code is started. */
ee_status ee_rehearse(json_t **environments, json_t **limits, ee_venue *venue, bool foreign);

#endif
