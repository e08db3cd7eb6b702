/* SIM-3's own recipes for held-out rooms. Other exams use those of evidence/seal.h. */
#ifndef EE_WORLDS_ROOM_INVENTORY_H
#define EE_WORLDS_ROOM_INVENTORY_H

#include "worlds/room/package.h"

/* Secrets and salts are 32 bytes, like a digest. A split is one letter. */
ee_digest ee_sim3_commitment(const ee_digest *protocol, const ee_digest *secret);
ee_status ee_sim3_seed(uint64_t *out, const ee_digest *secret, char split, uint32_t index);
/* A name for a package that tells nothing of its split, index or seed. */
uint64_t ee_sim3_package_id(const ee_digest *secret, char split, uint32_t index);

typedef struct ee_inventory_row {
    char split;
    uint32_t index;
    ee_digest package, fingerprint;
} ee_inventory_row;

/* Generates the room of a secret, a split and an index, and hashes its package. */
ee_status ee_inventory_derive(ee_inventory_row *out, const ee_digest *protocol,
                              const ee_digest *secret, char split, uint32_t index);

/* The salted commitment to a set of rooms. It sorts the rows. */
ee_status ee_inventory_commit(ee_digest *out, const ee_digest *salt, ee_inventory_row *rows,
                              size_t count);
/* Refuses (inventory_mismatch) rows or a salt that give another commitment. */
ee_status ee_inventory_verify(const ee_digest *commitment, const ee_digest *salt,
                              ee_inventory_row *rows, size_t count);

#endif
