/* Anonymous boards: a grid world seen whole, with ids in place of the names of things.
 * contract/board.h describes the observation. */
#ifndef EE_WORLDS_BOARD_BOARD_H
#define EE_WORLDS_BOARD_BOARD_H

#include "contract/world.h"

enum {
    EE_BOARD_CLASS_COUNT = 204
};

extern const ee_world_kind ee_board_world;

/* The seed of one world's ids under regime A2. */
uint64_t ee_board_remap_seed(const char *family, uint64_t world_seed);

/* Gives each class its id, none of them 0. */
void ee_board_draw_ids(uint8_t ids[EE_BOARD_CLASS_COUNT], uint64_t seed);

#endif
