/* Where a run's seeds come from: the protocol's formula, or an open seal. */
#ifndef EE_CELL_SEEDS_H
#define EE_CELL_SEEDS_H

#include "protocol/protocol.h"

typedef struct ee_seeds {
    const ee_protocol *protocol;
    bool has_secret;
    ee_digest secret;
    const char *mix_in;
    const json_t *bits; /* the lock's "seed_bits", or NULL */
} ee_seeds;

ee_status ee_world_seed(uint64_t *out, const ee_seeds *seeds, const ee_cell *cell, size_t episode);

#endif
