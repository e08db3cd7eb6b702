/* What stands on a MiniGrid square, in one byte: its kind in bits 0-3, its colour in bits 4-6. */
#ifndef EE_WORLDS_MINIGRID_CELL_H
#define EE_WORLDS_MINIGRID_CELL_H

#include <stdint.h>

typedef enum ee_grid_kind {
    EE_GRID_UNSEEN, /* also an empty hand */
    EE_GRID_EMPTY,
    EE_GRID_WALL,
    EE_GRID_CLOSED_DOOR,
    EE_GRID_LOCKED_DOOR,
    EE_GRID_OPEN_DOOR,
    EE_GRID_KEY,
    EE_GRID_BALL,
    EE_GRID_BOX,
    EE_GRID_GOAL,
    EE_GRID_LAVA,
    EE_GRID_PRIZE_KEY, /* looks and works like a key, but is the one that the mission means */
    EE_GRID_BOXED_KEY, /* a grey box; the colour is that of the key inside */
    EE_GRID_KIND_COUNT
} ee_grid_kind;

typedef enum ee_grid_colour {
    EE_GRID_RED,
    EE_GRID_GREEN,
    EE_GRID_BLUE,
    EE_GRID_PURPLE,
    EE_GRID_YELLOW,
    EE_GRID_GREY,
    EE_GRID_COLOUR_COUNT
} ee_grid_colour;

#define EE_GRID_CELL(kind, colour) ((uint8_t)((kind) | (colour) << 4))

enum {
    EE_GRID_WALL_CELL = EE_GRID_CELL(EE_GRID_WALL, EE_GRID_GREY),
    EE_GRID_GOAL_CELL = EE_GRID_CELL(EE_GRID_GOAL, EE_GRID_GREEN),
    EE_GRID_OBSTACLE_CELL = EE_GRID_CELL(EE_GRID_BALL, EE_GRID_BLUE),
    EE_GRID_CELL_LIMIT = EE_GRID_COLOUR_COUNT << 4 /* every cell is below it */
};

/* Sets of kinds, a bit each. */
enum {
    EE_GRID_OPAQUE = 1 << EE_GRID_WALL | 1 << EE_GRID_CLOSED_DOOR | 1 << EE_GRID_LOCKED_DOOR,
    EE_GRID_DOORS = 1 << EE_GRID_CLOSED_DOOR | 1 << EE_GRID_LOCKED_DOOR | 1 << EE_GRID_OPEN_DOOR,
    EE_GRID_FLOORS = 1 << EE_GRID_EMPTY | 1 << EE_GRID_OPEN_DOOR,
    EE_GRID_ENDINGS = 1 << EE_GRID_GOAL | 1 << EE_GRID_LAVA,
    EE_GRID_KEYS = 1 << EE_GRID_KEY | 1 << EE_GRID_PRIZE_KEY,
    EE_GRID_BOXES = 1 << EE_GRID_BOX | 1 << EE_GRID_BOXED_KEY,
    EE_GRID_PORTABLE = EE_GRID_KEYS | EE_GRID_BOXES | 1 << EE_GRID_BALL
};

static inline ee_grid_kind ee_grid_kind_of(uint8_t cell) {
    return (ee_grid_kind)(cell & 15);
}

static inline ee_grid_colour ee_grid_colour_of(uint8_t cell) {
    return (ee_grid_colour)(cell >> 4);
}

/* 1 if the cell's kind is in the set, else 0. */
static inline unsigned ee_grid_is(uint8_t cell, unsigned kinds) {
    return kinds >> ee_grid_kind_of(cell) & 1;
}

/* By cell: MiniGrid's type, colour and state, then a 1 if it blocks the view. */
extern const uint8_t ee_minigrid_codes[EE_GRID_CELL_LIMIT][4];

/* By cell: 18 * type + 3 * colour + state. An empty hand gives 0. */
extern const uint8_t ee_minigrid_classes[EE_GRID_CELL_LIMIT];

/* The same by kind alone, as tables for byte shuffles. A cell shows the higher of its own colour
 * and its kind's least colour. */
enum {
    EE_GRID_TYPE,
    EE_GRID_LEAST_COLOUR,
    EE_GRID_STATE,
    EE_GRID_BLOCKS_VIEW
};
extern const uint8_t ee_minigrid_kinds[4][16];

#endif
