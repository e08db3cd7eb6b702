/* What a world and an agent tell a study about one episode, beyond its trace. It is stored as
 * study/notes/CELL-EPISODE.json: {"format", "lock_sha256", "world", "agent"}. */
#ifndef EE_CELL_NOTES_H
#define EE_CELL_NOTES_H

#include "cell/loop.h"

/* Stores the notes of the round that was just played, if the protocol has a study and the world or
 * the agent takes notes. Call it before the round goes into the trace. */
ee_status ee_notes_save(const ee_loop *loop, size_t count, const ee_digest *lock);

#endif
