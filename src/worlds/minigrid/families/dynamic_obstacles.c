/* Reach the goal among balls that wander. */
#include "worlds/minigrid/rules.h"

enum {
    TRIES = 101
};

static int obstacle_count(const ee_minigrid_settings *settings) {
    return 2 * settings->count <= settings->size + 2 ? settings->count : settings->size / 2;
}

static ee_status plan(ee_minigrid *model) {
    model->obstacles = obstacle_count(&model->settings);
    model->action_count = EE_MINIGRID_FORWARD + 1;
    return ee_grid_plan_square(model, 4);
}

static void start(ee_grid_builder *board) {
    ee_grid_start_agent(board);
    uint16_t *squares = ee_grid_obstacle_squares(board->state, board->width * board->height);
    const int count = obstacle_count(board->settings);
    for (int i = 0; i < count; i++) {
        squares[i] = ee_grid_square(board, ee_grid_find(board, ee_grid_whole(board), 1, TRIES));
        board->cells[squares[i]] = EE_GRID_OBSTACLE_CELL;
    }
}

static void move_obstacles(const ee_minigrid *model, ee_minigrid_state *state) {
    const int width = model->width;
    const int count = model->obstacles;
    const int agent = state->y * width + state->x;
    uint16_t *squares = ee_grid_obstacle_squares(state, width * model->height);
    ee_pcg64 random = state->random;
    for (int i = 0; i < count; i++) {
        const int from = squares[i];
        for (int left = TRIES; left > 0; left--) {
            uint32_t drawn[2];
            ee_pcg64_two_below(&random, drawn, 3, 3);
            const int to = from + ((int)drawn[1] - 1) * width + (int)drawn[0] - 1;
            if (state->cells[to] == EE_GRID_EMPTY && to != agent) {
                state->cells[to] = EE_GRID_OBSTACLE_CELL;
                state->cells[from] = EE_GRID_EMPTY;
                squares[i] = (uint16_t)to;
                break;
            }
        }
    }
    state->random = random;
}

/* A collision is judged by what was ahead before the balls moved. */
static ee_minigrid_outcome rules(const ee_minigrid *model, ee_minigrid_state *state,
                                 unsigned action) {
    const bool clear =
        ee_grid_is(ee_grid_ahead(model, state), 1 << EE_GRID_EMPTY | 1 << EE_GRID_GOAL);
    move_obstacles(model, state);
    const uint8_t ahead = ee_grid_ahead(model, state);
    const bool forward = action == EE_MINIGRID_FORWARD;
    ee_grid_walk(state, action > EE_MINIGRID_FORWARD ? EE_MINIGRID_LEFT : action, ahead);
    if (forward & !clear) {
        return (ee_minigrid_outcome){.reward = -1, .terminated = true};
    }
    if (forward & (ahead == EE_GRID_GOAL_CELL)) {
        return ee_grid_finish(model, state, true);
    }
    return (ee_minigrid_outcome){0};
}

const ee_grid_family ee_grid_dynamic_obstacles = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 3),
                                 {"n_obstacles", EE_FIELD_INT, .low = 0, .high = 65535},
                                 EE_GRID_START_FIELDS,
                                 {0}},
    .plan = plan,
    .scenery = ee_grid_wall_and_goal,
    .start = start,
    .rules = rules,
    .watched = {UINT8_MAX, UINT8_MAX},
    .mission = "get to the green goal square",
    .see_through = true};
