/* Shortest ways over a board, as floods of bits. */
#ifndef EE_AGENTS_BOARD_ROUTE_H
#define EE_AGENTS_BOARD_ROUTE_H

#include "agents/board/scene.h"

typedef struct ee_flood {
    ee_cells reached; /* up to the distance at which the flood stopped */
    ee_cells found;   /* the wanted cells that lie beside those */
} ee_flood;

/* Spreads from a cell through walkable ones until it comes beside a wanted cell other than the
 * first. False if it never does; `reached` then holds all that can be reached. */
bool ee_flood_from(ee_flood *out, const ee_scene *scene, int from, const ee_cells *walkable,
                   const ee_cells *wanted);

/* The found cell whose id has the lowest rank. Ties go to the lowest y, then x. */
int ee_flood_best(const ee_flood *flood, const ee_scene *scene, const uint8_t *rank_by_id);

typedef struct ee_route {
    int direction;
    bool arrived; /* the target itself lies in that direction */
} ee_route;

/* The way to a cell that a flood from the agent has found. It leads to the target's nearest
 * reached neighbour (ties: lowest x, then y), along the path that a breadth-first search in
 * compass order would give. */
ee_route ee_route_to(const ee_scene *scene, const ee_flood *flood, int target);

#endif
