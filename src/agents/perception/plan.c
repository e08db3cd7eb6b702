#include "agents/perception/plan.h"

enum {
    DIRECTIONS = 4
};

/* The open cell one step away, or -1. */
static int neighbor(const ee_maze *maze, int cell, int direction) {
    static const int down[DIRECTIONS] = {-1, 0, 1, 0};
    static const int across[DIRECTIONS] = {0, 1, 0, -1};
    const int row = cell / maze->columns + down[direction];
    const int column = cell % maze->columns + across[direction];
    const bool inside = row >= 0 && row < maze->rows && column >= 0 && column < maze->columns;
    return inside && !maze->walls[row * maze->columns + column] ? row * maze->columns + column : -1;
}

int ee_maze_plan(uint8_t *steps, const ee_maze *maze, int start, int goal) {
    if (maze->walls[start] || maze->walls[goal]) {
        return -1;
    }
    /* Searching back from the goal gives the steps in the order in which they are taken. */
    int8_t onward[EE_ARC_CELLS];
    int16_t queue[EE_ARC_CELLS];
    memset(onward, -1, sizeof onward);
    onward[goal] = 0;
    queue[0] = (int16_t)goal;
    for (int next = 0, end = 1; next < end && onward[start] < 0; next++) {
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            const int cell = neighbor(maze, queue[next], direction);
            if (cell >= 0 && onward[cell] < 0) {
                onward[cell] = (int8_t)((direction + 2) % DIRECTIONS);
                queue[end++] = (int16_t)cell;
            }
        }
    }
    if (onward[start] < 0) {
        return -1;
    }
    int count = 0;
    for (int cell = start; cell != goal; cell = neighbor(maze, cell, onward[cell])) {
        steps[count++] = (uint8_t)onward[cell];
    }
    return count;
}
