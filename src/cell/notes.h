/* What a world and an agent tell a study about one episode, beyond its trace. It is stored as
 * study/notes/CELL-EPISODE.json: {"format", "lock_sha256", "world", "agent"}. */
#ifndef EE_CELL_NOTES_H
#define EE_CELL_NOTES_H

#include "cell/loop.h"

/* Its name within a result folder. */
ee_path ee_notes_name(size_t cell, size_t episode);

/* Stores the notes of the round that was just played, if the protocol has a study and the world or
 * the agent takes notes. Call it before the round goes into the trace. */
ee_status ee_notes_save(const ee_loop *loop, size_t count, const ee_digest *lock);

/* Writes any document of a study that belongs to one lock, after adding its format and the lock. */
ee_status ee_stamped_save(const char *path, json_t *document, const ee_digest *lock,
                          int json_flags);
/* Refuses one that is missing (study_incomplete) or was made under another lock (lock_mismatch).
 * The document is given without the lock, which is no part of the evidence digest. */
ee_status ee_stamped_load(json_t **out, const char *folder, const char *name,
                          const ee_digest *lock);

#endif
