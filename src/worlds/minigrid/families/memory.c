/* Remember an object, and walk to its twin at the end of a hallway. The marks are the squares of
 * success and of failure. */
#include "worlds/minigrid/family.h"

static ee_status plan(ee_minigrid *model) {
    EE_TRY(ee_grid_require_odd_size(model));
    return ee_grid_plan_square(model, 5);
}

static void draw_first_room(ee_grid_builder *board) {
    const int middle = board->height / 2;
    ee_grid_outer_wall(board);
    for (int side = -1; side <= 1; side += 2) {
        ee_grid_row(board, 1, middle + 2 * side, 4, EE_GRID_WALL_CELL);
        ee_grid_put(board, 4, middle + side, EE_GRID_WALL_CELL);
    }
}

static void start(ee_grid_builder *board) {
    const int middle = board->height / 2;
    const int end = board->settings->random_length ? ee_grid_draw(board, 4, board->width - 2)
                                                   : board->width - 3;
    ee_grid_row(board, 4, middle - 1, end - 4, EE_GRID_WALL_CELL);
    ee_grid_row(board, 4, middle + 1, end - 4, EE_GRID_WALL_CELL);
    ee_grid_column(board, end, 0, board->height, EE_GRID_WALL_CELL);
    ee_grid_column(board, end + 2, 0, board->height, EE_GRID_WALL_CELL);
    ee_grid_put(board, end, middle, EE_GRID_EMPTY);
    board->state->x = (uint8_t)ee_grid_draw(board, 1, end + 1);
    board->state->y = (uint8_t)middle;

    const uint8_t objects[] = {EE_GRID_CELL(EE_GRID_KEY, EE_GRID_GREEN),
                               EE_GRID_CELL(EE_GRID_BALL, EE_GRID_GREEN)};
    const int shown = ee_grid_draw(board, 0, 2);
    const int lower = ee_grid_draw(board, 0, 2);
    ee_grid_put(board, 1, middle - 1, objects[shown]);
    ee_grid_put(board, end + 1, middle - 2, objects[!lower]);
    ee_grid_put(board, end + 1, middle + 2, objects[lower]);
    const int towards_twin = shown == lower ? 1 : -1;
    board->state->marks[0] = ee_grid_square(board, (ee_grid_point){end + 1, middle + towards_twin});
    board->state->marks[1] = ee_grid_square(board, (ee_grid_point){end + 1, middle - towards_twin});
}

static ee_minigrid_outcome rules(const ee_minigrid *model, ee_minigrid_state *state,
                                 unsigned action) {
    const ee_minigrid_outcome outcome =
        ee_grid_act(model, state, action == EE_MINIGRID_PICKUP ? EE_MINIGRID_TOGGLE : action);
    const int square = state->y * model->width + state->x;
    if (square == state->marks[0] || square == state->marks[1]) {
        return ee_grid_finish(model, state, square == state->marks[0]);
    }
    return outcome;
}

const ee_grid_family ee_grid_memory = {
    .fields =
        (const ee_field[]){EE_GRID_SIDE_FIELD("size", 7), {"random_length", EE_FIELD_BOOL}, {0}},
    .plan = plan,
    .scenery = draw_first_room,
    .start = start,
    .rules = rules,
    .watched = {1 << EE_MINIGRID_FORWARD, 1 << EE_MINIGRID_FORWARD},
    .mission = "go to the matching object at the end of the hallway"};
