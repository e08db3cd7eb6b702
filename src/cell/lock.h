/* The lock: the hashes and versions of all that a run depends on. docs/reference/formats.md gives
 * its keys. It holds nothing that differs on another machine with the same files. */
#ifndef EE_CELL_LOCK_H
#define EE_CELL_LOCK_H

#include "cell/runtime.h"

/* A lock's "origin": whether it was made ahead of its run. */
#define EE_LOCK_PREFLIGHT "preflight"
#define EE_LOCK_RUN "run"

/* Reads a lock and checks its form. Its digest is ee_json_digest with EE_JSON_PRETTY. */
ee_status ee_lock_load(json_t **out, const char *path);
ee_result_format ee_lock_format(const json_t *lock);
/* Refuses (lock_stale) a lock of another build, and names both. */
ee_status ee_lock_check_build(const json_t *lock);

/* Makes the runtime ready to play, and its lock: hashes the files, trains the memories, and
 * rehearses. With an `earlier` lock, any change is refused (lock_stale) as soon as it shows, and
 * `origin` is not used. `limits` is as in ee_rehearsal. The runtime borrows from the lock. */
ee_status ee_lock_make(json_t **out, json_t **limits, ee_runtime *runtime, const char *origin,
                       const json_t *earlier);

/* Looks again at the user's files and, if asked, at the software that worlds and agents run on. */
ee_status ee_lock_recheck(const json_t *lock, ee_runtime *runtime, bool environments);

/* The lock's "protocol" and "rules" as they are now. */
ee_status ee_lock_protocol(json_t **out, const ee_protocol *protocol);
ee_status ee_lock_rules(json_t **out, const ee_protocol *protocol);

/* Whether the agent's rules were raised since the lock was made. False if `lock` is NULL. */
bool ee_lock_is_outdated(const json_t *lock, const ee_agent_kind *kind);

/* Fails with `code` and EE_BAD_EVIDENCE, naming the place, unless the lock's member is `now`. */
ee_status ee_lock_compare(const json_t *lock, const char *key, const json_t *now, const char *code);

#endif
