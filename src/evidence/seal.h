/* A seal: a private folder that holds one secret, which opens for one run.
 * docs/reference/seal-formats.md gives its files, states and recipes. */
#ifndef EE_EVIDENCE_SEAL_H
#define EE_EVIDENCE_SEAL_H

#include "base/files.h"
#include "base/json.h"

enum {
    EE_SEAL_TEXT_LIMIT = 1024 /* bytes of a run id or a mix-in, which are UTF-8 */
};

/* The recipes. A secret is 32 bytes, held as a digest. */
ee_digest ee_seal_commitment(const ee_digest *protocol, const ee_digest *lock,
                             const ee_digest *secret);
/* No mix-in is NULL or "". */
ee_status ee_seal_world_seed(uint64_t *out, const ee_digest *secret, uint32_t block,
                             uint32_t episode, const char *mix_in);
/* What the agents' seeds are made from. It tells nothing of the worlds' seeds. */
ee_status ee_seal_agent_key(ee_digest *out, const ee_digest *secret, const char *mix_in);
ee_digest ee_seal_rehearsal_secret(void);
/* "rehearsal" or "sealed". */
const char *ee_seal_grade(const ee_digest *secret);

/* What a seal is made for, and what must be shown to open it. */
typedef struct ee_seal_terms {
    ee_digest protocol;
    ee_digest lock;
    ee_digest inventory; /* a commitment to worlds made from the secret, or all zero for none */
} ee_seal_terms;

typedef enum ee_seal_state {
    EE_SEAL_SEALED,
    EE_SEAL_OPENED,
    EE_SEAL_CONSUMED
} ee_seal_state;

const char *ee_seal_state_name(ee_seal_state state);

/* All that can be said without the secret. */
typedef struct ee_seal_facts {
    ee_seal_terms terms;
    ee_digest commitment;
    ee_seal_state state;
    const char *grade;
    char run_id[EE_SEAL_TEXT_LIMIT + 1]; /* both are empty while it is sealed */
    char mix_in[EE_SEAL_TEXT_LIMIT + 1];
} ee_seal_facts;

/* Makes a new folder. `secret` is NULL for a fresh random one. */
ee_status ee_seal_create(const char *folder, const ee_seal_terms *terms, const ee_digest *secret);

/* Takes no lock and does not read the secret. Refuses seal_missing (EE_BAD_INPUT), and
 * seal_corrupt or seal_format (EE_BAD_EVIDENCE). */
ee_status ee_seal_read(ee_seal_facts *out, const char *folder);

/* The facts as `seal status` shows them: a new object, or NULL. */
json_t *ee_seal_describe(const ee_seal_facts *facts);

typedef struct ee_seal_opening {
    ee_seal_terms terms;
    const char *run_id; /* not empty */
    const char *mix_in; /* or NULL */
    bool shard;         /* other shards of this run may hold the seal at the same time */
} ee_seal_opening;

/* Holds the seal's lock until it is closed or the process dies. Starts zeroed. */
typedef struct ee_seal {
    ee_seal_facts facts;
    ee_digest secret;
    ee_path folder;
    int lock;
    bool held;
} ee_seal;

/* Stores `opened` before it reveals the secret. All these refusals are EE_BAD_EVIDENCE:
 * - with nothing changed: seal_protocol_mismatch, seal_lock_mismatch, inventory_mismatch,
 *   seal_busy, seal_already_consumed, seal_mix_in_mismatch, seal_shard_count;
 * - after storing `consumed`: seal_crash_consumed, when another run opened it and is gone. */
ee_status ee_seal_open(ee_seal *seal, const char *folder, const ee_seal_opening *opening);

/* Gives the refusals that an opening would, as far as they can be known, and changes no state. */
ee_status ee_seal_check(const char *folder, const ee_seal_opening *opening);

/* Shards share one opening, whose run id is "N shards". Each takes its number once, so that none
 * can be tried twice (seal_shard_taken). Until one has, any run may take the opening over. */
ee_status ee_seal_take_shard(const ee_seal *seal, uint32_t shard, const char *run_id);

/* Stores `consumed`. Call it once the run's result is whole. */
ee_status ee_seal_consume(ee_seal *seal);

/* Lets go of the lock. A seal that was not consumed stays open to the same run. */
void ee_seal_close(ee_seal *seal);

#endif
