/* Pairs of universes that look alike and have opposite consequences.
 *
 * A walled room holds two kinds of thing, told apart by one contrast. Walking into one pays 1 and
 * into the other -1, and both end the episode. The two universes of a pair swap those roles and
 * nothing else: for one seed and the same actions they are equal until a thing is touched. */
#ifndef EE_WORLDS_UNIVERSE_UNIVERSE_H
#define EE_WORLDS_UNIVERSE_UNIVERSE_H

#include "contract/world.h"

enum {
    EE_UNIVERSE_SMALLEST = 7,
    EE_UNIVERSE_LARGEST = 32
};

typedef enum ee_universe_cell {
    EE_UNIVERSE_FLOOR,
    EE_UNIVERSE_WALL,
    EE_UNIVERSE_FIRST,
    EE_UNIVERSE_SECOND,
    EE_UNIVERSE_CELL_COUNT
} ee_universe_cell;

/* What marks out the first kind of thing. */
typedef enum ee_contrast {
    EE_CONTRAST_MOTION, /* it moves */
    EE_CONTRAST_NUMBER, /* it fills one cell */
    EE_CONTRAST_PLACE,  /* it is set in the wall */
    EE_CONTRAST_SIZE    /* it fills twice as many cells */
} ee_contrast;

typedef struct ee_universe {
    ee_contrast contrast;
    ee_universe_cell goal;
    int size; /* of a side, walls included */
} ee_universe;

typedef struct ee_universe_state {
    uint64_t random;
    uint32_t steps;
    uint8_t x, y, heading;
    uint8_t mover_count;
    uint16_t movers[EE_UNIVERSE_LARGEST / 3];
    uint8_t cells[EE_UNIVERSE_LARGEST * EE_UNIVERSE_LARGEST];
} ee_universe_state;

/* The ids, then NULL. */
const char *ee_universe_id_at(size_t index);

/* `id` is one of those. `options` may hold "size", or be NULL. */
ee_status ee_universe_read(ee_universe *out, const char *id, const json_t *options);

static inline uint32_t ee_universe_step_limit(const ee_universe *universe) {
    return (uint32_t)(4 * universe->size * universe->size);
}

void ee_universe_reset(const ee_universe *universe, ee_universe_state *state, uint64_t seed);
/* A walker's action. Sets the reward and both flags. */
void ee_universe_step(const ee_universe *universe, ee_universe_state *state, ee_step *out,
                      int action);

#endif
