/* A frame seen as a board of square tiles, each of one colour. */
#ifndef EE_AGENTS_GRAPH_TILING_H
#define EE_AGENTS_GRAPH_TILING_H

#include "worlds/arc/view.h"

enum {
    EE_TILE_STRIDE = EE_ARC_SIDE + 2, /* with a border, so that each tile has four neighbours */
    EE_TILES = EE_TILE_STRIDE * EE_TILE_STRIDE,
    EE_OFF_BOARD = EE_ARC_COLORS, /* the border's colour */
    EE_HEADINGS = 4
};

/* From a tile to its neighbours, in the order of the keys: up, down, left and right. */
extern const int ee_tiling_steps[EE_HEADINGS];

/* In cells. The first tile starts at `left` and `top`, which are less than `pitch`. */
typedef struct ee_lattice {
    int pitch, left, top;
} ee_lattice;

typedef struct ee_tiling {
    ee_lattice lattice;
    int count;
    int16_t tiles[EE_ARC_CELLS]; /* those on the board, in reading order */
    uint8_t colors[EE_TILES];
    uint16_t census[EE_ARC_COLORS]; /* how many tiles have each colour */
    uint8_t floor;                  /* the commonest colour */
} ee_tiling;

/* The coarsest centred lattice on which most edges of the frame lie. Its pitch is 0 if none fits.
 */
ee_lattice ee_lattice_find(const uint8_t *frame);

void ee_tiling_read(ee_tiling *board, ee_lattice lattice, const uint8_t *frame);

/* The tile that holds a cell, or the nearest one. */
int ee_tiling_tile(const ee_tiling *board, int x, int y);

/* Patterns that a board may be meant to show. In most, one half of it copies the other. */
typedef enum ee_pattern {
    EE_PATTERN_NONE,
    EE_PATTERN_MIRRORED,
    EE_PATTERN_JOINED, /* things in one row or column, by a line */
    EE_PATTERN_FLIPPED,
    EE_PATTERN_BESIDE,
    EE_PATTERN_RINGED, /* each thing, by its four neighbours */
    EE_PATTERN_TURNED,
    EE_PATTERN_BELOW,
    EE_PATTERNS
} ee_pattern;

/* Whether the tile is floor, and the pattern wants a thing there. */
bool ee_tiling_lacks(const ee_tiling *board, int tile, ee_pattern pattern);

/* A click on the middle of a tile. */
ee_arc_action ee_tiling_click(const ee_tiling *board, int tile);

#endif
