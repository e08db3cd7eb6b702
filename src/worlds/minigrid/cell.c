#include "worlds/minigrid/cell.h"

/* The kinds in their order, each as MiniGrid's type, colour and state, and whether it is opaque. */
#define KINDS(AS, colour)                                                                          \
    [(colour) << 4] = AS(0, 0, 0, 0), AS(1, 0, 0, 0), AS(2, colour, 0, 1), AS(4, colour, 1, 1),    \
                 AS(4, colour, 2, 1), AS(4, colour, 0, 0), AS(5, colour, 0, 0),                    \
                 AS(6, colour, 0, 0), AS(7, colour, 0, 0), AS(8, colour, 0, 0),                    \
                 AS(9, colour, 0, 0), AS(5, colour, 0, 0), AS(7, EE_GRID_GREY, 0, 0)
#define CELLS(AS) KINDS(AS, 0), KINDS(AS, 1), KINDS(AS, 2), KINDS(AS, 3), KINDS(AS, 4), KINDS(AS, 5)

#define CODE(type, colour, state, opaque)                                                          \
    { type, colour, state, opaque }
#define CLASS(type, colour, state, opaque) (18 * (type) + 3 * (colour) + (state))

const uint8_t ee_minigrid_codes[EE_GRID_CELL_LIMIT][4] = {CELLS(CODE)};
const uint8_t ee_minigrid_classes[EE_GRID_CELL_LIMIT] = {CELLS(CLASS)};

#define TYPE(type, colour, state, opaque) type
#define COLOUR(type, colour, state, opaque) colour
#define STATE(type, colour, state, opaque) state
#define OPAQUE(type, colour, state, opaque) opaque

const uint8_t ee_minigrid_kinds[4][16] = {
    {KINDS(TYPE, 0)}, {KINDS(COLOUR, 0)}, {KINDS(STATE, 0)}, {KINDS(OPAQUE, 0)}};
