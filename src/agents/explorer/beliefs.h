/* What the explorer expects of an attempt: this episode's tally first, then its arm's advice. */
#ifndef EE_AGENTS_EXPLORER_BELIEFS_H
#define EE_AGENTS_EXPLORER_BELIEFS_H

#include "agents/explorer/roles.h"

typedef struct ee_belief {
    uint8_t outcome;
    bool tried;
} ee_belief;

typedef struct ee_beliefs {
    ee_counts tally; /* by ee_triple */

    const ee_counts *memory; /* or NULL */
    ee_convincing convincing;
    bool ignore_movers;

    /* In place of a memory, a hash of the seed and the attempt can veto it. */
    bool vetoes;
    uint32_t hurt_per_mille, noop_per_mille;
    uint64_t seed;
    ee_counts tossed; /* this episode's hashes; PASS stands for silence */
} ee_beliefs;

void ee_beliefs_free(ee_beliefs *beliefs);
void ee_beliefs_start(ee_beliefs *beliefs, uint64_t seed);

/* The belief about an id that is on the board. */
ee_belief ee_beliefs_get(ee_beliefs *beliefs, const ee_scene *scene, uint8_t id, ee_act act,
                         uint8_t hand);

#endif
