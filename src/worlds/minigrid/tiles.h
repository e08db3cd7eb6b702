/* The pictures of single squares, equal to the package's pixel for pixel. */
#ifndef EE_WORLDS_MINIGRID_TILES_H
#define EE_WORLDS_MINIGRID_TILES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    EE_GRID_NO_AGENT = 4
};

/* Writes size * size * 3 bytes. `agent` is a heading, or EE_GRID_NO_AGENT. */
void ee_grid_paint_tile(uint8_t *out, int size, uint8_t cell, int agent, bool lit);

#endif
