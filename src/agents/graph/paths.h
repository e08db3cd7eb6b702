/* The avatar's ways across the board, by what is known of each colour. */
#ifndef EE_AGENTS_GRAPH_PATHS_H
#define EE_AGENTS_GRAPH_PATHS_H

#include "agents/graph/avatar.h"

enum {
    EE_UNREACHED = 30000,
    EE_NO_HEADING = -1
};

typedef struct ee_paths {
    /* The caller's: at each tile, 1 plus the colour that it had when it would not be entered. */
    uint8_t barred[EE_TILES];
    uint32_t whim; /* the caller's: unless 0, it makes some tiles dearer, to vary the ways */
    bool digs;     /* the caller's: whether a wall may give way */

    int16_t cost[EE_TILES];  /* or EE_UNREACHED. A wall is reached, but not passed */
    int16_t first[EE_TILES]; /* the heading to set out in */
} ee_paths;

/* Finds the cheapest way to each tile. It keeps to the floor, and off tiles where it lost. */
void ee_paths_find(ee_paths *paths, const ee_avatar *avatar);

bool ee_paths_is_open(const ee_paths *paths, const ee_avatar *avatar, int tile);

/* The next step in pushing a box onto the nearest tile of a colour, or EE_NO_HEADING. */
int ee_paths_push(const ee_paths *paths, const ee_avatar *avatar, int box, int dock);

#endif
