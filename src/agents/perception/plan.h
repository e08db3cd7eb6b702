/* Shortest paths on a grid. */
#ifndef EE_AGENTS_PERCEPTION_PLAN_H
#define EE_AGENTS_PERCEPTION_PLAN_H

#include "worlds/arc/view.h"

enum {
    EE_PLAN_SMALLEST = 2,
    EE_PLAN_LARGEST = EE_ARC_SIDE
};

typedef struct ee_maze {
    int rows, columns;        /* each from EE_PLAN_SMALLEST to EE_PLAN_LARGEST */
    bool walls[EE_ARC_CELLS]; /* at row * columns + column, as are the start and the goal */
} ee_maze;

/* Writes the steps, as 0 up, 1 right, 2 down and 3 left, and returns their number, or -1 if there
 * is no path. A wall at either end leaves none. `steps` holds EE_ARC_CELLS. */
int ee_maze_plan(uint8_t *steps, const ee_maze *maze, int start, int goal);

#endif
