/* The explorer's role memory: the history of its training attempts, and their outcomes counted by
 * identity (layer 1) and by role (layer 2). */
#ifndef EE_AGENTS_EXPLORER_ROLES_H
#define EE_AGENTS_EXPLORER_ROLES_H

#include "agents/board/counts.h"

enum {
    EE_ROLES_ROW_LIMIT = 1000000
};

/* An attempt and its outcome: one row of the history. */
typedef struct ee_attempt {
    uint8_t subject, signature, act, hand, outcome;
} ee_attempt;

/* A count convinces if it is at least `count`, and at least `percent` of its key's total. */
typedef struct ee_convincing {
    uint32_t count, percent;
} ee_convincing;
#define EE_CONVINCING_DEFAULT ((ee_convincing){3, 85})

/* A key of either layer. A role has subject 0, and its hand is 1 if full. */
typedef struct ee_role_key {
    uint8_t role; /* 1 in layer 2, else 0 */
    uint8_t subject, signature, act, hand;
} ee_role_key;

/* Roles sort after identities, and among themselves by signature, act and hand. */
uint32_t ee_role_key_pack(ee_role_key key);
ee_role_key ee_role_key_unpack(uint32_t packed);

typedef struct ee_roles {
    ee_memory base;
    ee_convincing convincing;
    ee_counts counts;
    ee_buffer history;  /* of ee_attempt */
    ee_digest head;     /* zeros while the history is empty */
    json_t *provenance; /* as a .wsp file gave it, or NULL */
} ee_roles;

ee_status ee_roles_create(ee_roles **out);
void ee_roles_free(ee_roles **roles);

/* The role memory that `memory` is, or NULL if it is of another kind. */
ee_roles *ee_roles_of(const ee_memory *memory);

static inline size_t ee_roles_rows(const ee_roles *roles) {
    return roles->history.size / sizeof(ee_attempt);
}

static inline ee_attempt ee_roles_row(const ee_roles *roles, size_t index) {
    return ((const ee_attempt *)roles->history.data)[index];
}

/* Counts an attempt and chains it to the head. */
ee_status ee_roles_learn(ee_roles *roles, ee_attempt attempt);

/* The digest of the row that follows `previous`. */
ee_digest ee_attempt_digest(ee_attempt attempt, const ee_digest *previous);

/* What one key answers. A NULL count is silent. */
ee_outcome ee_roles_verdict(const ee_count *count, ee_convincing convincing);

/* What the counts answer about an attempt whose outcome is not yet known: identity, then role. */
ee_outcome ee_roles_answer(const ee_counts *counts, ee_convincing convincing, ee_attempt attempt);

/* Adds the same counts to `out` under permuted ids and signatures. */
ee_status ee_roles_shuffle(ee_counts *out, const ee_counts *counts, uint64_t seed);

#endif
