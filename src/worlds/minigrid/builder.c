#include "worlds/minigrid/family.h"

#include <stdlib.h>

const uint8_t ee_grid_alphabetical[EE_GRID_COLOUR_COUNT] = {
    EE_GRID_BLUE, EE_GRID_GREEN, EE_GRID_GREY, EE_GRID_PURPLE, EE_GRID_RED, EE_GRID_YELLOW};

void ee_grid_row(ee_grid_builder *board, int x, int y, int length, uint8_t cell) {
    memset(board->cells + ee_grid_square(board, (ee_grid_point){x, y}), cell, (size_t)length);
}

void ee_grid_column(ee_grid_builder *board, int x, int y, int length, uint8_t cell) {
    const int width = board->width;
    uint8_t *cells = board->cells;
    for (int row = y; row < y + length; row++) {
        cells[row * width + x] = cell;
    }
}

void ee_grid_wall_in(ee_grid_builder *board, ee_grid_window window) {
    ee_grid_row(board, window.x, window.y, window.width, EE_GRID_WALL_CELL);
    ee_grid_row(board, window.x, window.y + window.height - 1, window.width, EE_GRID_WALL_CELL);
    ee_grid_column(board, window.x, window.y, window.height, EE_GRID_WALL_CELL);
    ee_grid_column(board, window.x + window.width - 1, window.y, window.height, EE_GRID_WALL_CELL);
}

void ee_grid_outer_wall(ee_grid_builder *board) {
    ee_grid_wall_in(board, ee_grid_whole(board));
}

void ee_grid_wall_and_goal(ee_grid_builder *board) {
    ee_grid_outer_wall(board);
    ee_grid_put(board, board->width - 2, board->height - 2, EE_GRID_GOAL_CELL);
}

ee_grid_colour ee_grid_draw_colour(ee_grid_builder *board) {
    return ee_grid_alphabetical[ee_grid_draw(board, 0, EE_GRID_COLOUR_COUNT)];
}

ee_grid_colour ee_grid_draw_other_colour(ee_grid_builder *board, unsigned taken) {
    uint8_t left[EE_GRID_COLOUR_COUNT] = {0};
    int count = 0;
    for (int i = 0; i < EE_GRID_COLOUR_COUNT; i++) {
        left[count] = ee_grid_alphabetical[i];
        count += !(taken >> ee_grid_alphabetical[i] & 1);
    }
    return left[ee_grid_draw(board, 0, count)];
}

ee_grid_point ee_grid_find(ee_grid_builder *board, ee_grid_window window, int clearance,
                           int tries) {
    ee_minigrid_state *state = board->state;
    ee_pcg64 random = state->random;
    for (int left = board->failed ? 0 : tries; left > 0; left--) {
        uint32_t drawn[2];
        ee_pcg64_two_below(&random, drawn, (uint32_t)window.width, (uint32_t)window.height);
        const int x = window.x + (int)drawn[0];
        const int y = window.y + (int)drawn[1];
        const bool clear = abs(x - state->x) + abs(y - state->y) >= clearance;
        if (clear & (board->cells[y * board->width + x] == EE_GRID_EMPTY)) {
            state->random = random;
            return (ee_grid_point){x, y};
        }
    }
    ee_grid_give_up(board, &random);
    return (ee_grid_point){1, 1};
}

ee_grid_point ee_grid_place(ee_grid_builder *board, ee_grid_window window, uint8_t cell) {
    const ee_grid_point point = ee_grid_find(board, window, 1, ee_grid_patience(window));
    ee_grid_put(board, point.x, point.y, cell);
    return point;
}

void ee_grid_place_agent(ee_grid_builder *board, ee_grid_window window) {
    const ee_grid_point point = ee_grid_find(board, window, 0, ee_grid_patience(window));
    board->state->x = (uint8_t)point.x;
    board->state->y = (uint8_t)point.y;
    board->state->heading = (uint8_t)ee_grid_draw(board, 0, 4);
}

void ee_grid_start_agent(ee_grid_builder *board) {
    if (board->settings->start[0] == 0) {
        ee_grid_place_agent(board, ee_grid_whole(board));
        return;
    }
    board->state->x = (uint8_t)board->settings->start[0];
    board->state->y = (uint8_t)board->settings->start[1];
    board->state->heading = (uint8_t)board->settings->start_heading;
}
