/* Reach the goal across one room: Empty, DistShift, LavaGap and Crossing. */
#include "worlds/minigrid/family.h"

#include <stdio.h>

static const char reach_the_goal[] = "get to the green goal square";

static ee_status plan_square(ee_minigrid *model) {
    return ee_grid_plan_square(model, 4);
}

const ee_grid_family ee_grid_empty = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 3), EE_GRID_START_FIELDS, {0}},
    .plan = plan_square,
    .scenery = ee_grid_wall_and_goal,
    .start = ee_grid_start_agent,
    .mission = reach_the_goal,
    .see_through = true};

static ee_status plan_dist_shift(ee_minigrid *model) {
    model->width = model->settings.width;
    model->height = model->settings.height;
    model->max_steps = (uint32_t)(4 * model->width * model->height);
    if (model->settings.strip_row >= model->height) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "strip2_row is %d; it must be below the height", model->settings.strip_row);
    }
    return EE_OK;
}

static void draw_strips(ee_grid_builder *board) {
    ee_grid_outer_wall(board);
    ee_grid_put(board, board->width - 2, 1, EE_GRID_GOAL_CELL);
    if (board->width > 6) {
        ee_grid_row(board, 3, 1, board->width - 6, EE_GRID_LAVA);
        ee_grid_row(board, 3, board->settings->strip_row, board->width - 6, EE_GRID_LAVA);
    }
}

const ee_grid_family ee_grid_dist_shift = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("width", 3),
                                 EE_GRID_SIDE_FIELD("height", 3),
                                 EE_GRID_SIDE_FIELD("strip2_row", 0),
                                 EE_GRID_START_FIELDS,
                                 {0}},
    .plan = plan_dist_shift,
    .scenery = draw_strips,
    .start = ee_grid_start_agent,
    .mission = reach_the_goal,
    .see_through = true};

static uint8_t obstacle_of(const ee_grid_builder *board) {
    return board->settings->wall_obstacle ? EE_GRID_WALL_CELL : EE_GRID_LAVA;
}

static void phrase_obstacle(const ee_minigrid *model, unsigned mission, char *out) {
    (void)mission;
    snprintf(out, EE_MINIGRID_MISSION_SIZE, "%s and %s",
             model->settings.wall_obstacle ? "find the opening" : "avoid the lava", reach_the_goal);
}

static void start_gap(ee_grid_builder *board) {
    ee_grid_start_agent(board);
    const int x = ee_grid_draw(board, 2, board->width - 2);
    ee_grid_column(board, x, 1, board->height - 2, obstacle_of(board));
    ee_grid_put(board, x, ee_grid_draw(board, 1, board->height - 1), EE_GRID_EMPTY);
}

const ee_grid_family ee_grid_lava_gap = {
    .fields =
        (const ee_field[]){EE_GRID_SIDE_FIELD("size", 5),
                           {"obstacle_type", EE_FIELD_TEXT, .choices = ee_grid_obstacle_names},
                           {0}},
    .plan = plan_square,
    .scenery = ee_grid_wall_and_goal,
    .start = start_gap,
    .phrase = phrase_obstacle,
    .mission_count = 1};

static ee_status plan_crossing(ee_minigrid *model) {
    EE_TRY(ee_grid_require_odd_size(model));
    return plan_square(model);
}

/* The walls and rivers that cross one axis, in ascending order. */
typedef struct banks {
    uint8_t lines[EE_MINIGRID_SIDE_LIMIT / 2 + 2];
    int rivers;
} banks;

static void add_river(banks *axis, uint8_t line) {
    int at = ++axis->rivers;
    for (; axis->lines[at - 1] > line; at--) {
        axis->lines[at] = axis->lines[at - 1];
    }
    axis->lines[at] = line;
}

/* Rivers run along the even columns (axis 0) and rows (axis 1). */
static void draw_rivers(ee_grid_builder *board, banks axes[2]) {
    const int size = board->width;
    const int per_axis = (size - 3) / 2;
    uint8_t order[EE_MINIGRID_SIDE_LIMIT];
    for (int i = 0; i < 2 * per_axis; i++) {
        order[i] = (uint8_t)i;
    }
    ee_pcg64_shuffle(&board->state->random, order, (uint32_t)(2 * per_axis));
    for (int i = 0; i < 2 * per_axis && i < board->settings->count; i++) {
        const int axis = order[i] >= per_axis;
        const int line = 2 + 2 * (order[i] - axis * per_axis);
        add_river(&axes[axis], (uint8_t)line);
        if (axis == 0) {
            ee_grid_column(board, line, 1, size - 2, obstacle_of(board));
        } else {
            ee_grid_row(board, 1, line, size - 2, obstacle_of(board));
        }
    }
    axes[0].lines[axes[0].rivers + 1] = (uint8_t)(size - 1);
    axes[1].lines[axes[1].rivers + 1] = (uint8_t)(size - 1);
}

static void start_crossing(ee_grid_builder *board) {
    ee_grid_start_agent(board);
    banks axes[2] = {0};
    draw_rivers(board, axes);

    /* One way leads to the goal: it fords each river once, east or south, in a random order. */
    const int fords = axes[0].rivers + axes[1].rivers;
    uint8_t way[EE_MINIGRID_SIDE_LIMIT];
    for (int i = 0; i < fords; i++) {
        way[i] = i >= axes[0].rivers;
    }
    ee_pcg64_shuffle(&board->state->random, way, (uint32_t)fords);
    int crossed[2] = {0, 0};
    for (int i = 0; i < fords; i++) {
        const int axis = way[i];
        const uint8_t *sides = &axes[!axis].lines[crossed[!axis]];
        int ford[2];
        ford[axis] = axes[axis].lines[++crossed[axis]];
        ford[!axis] = ee_grid_draw(board, sides[0] + 1, sides[1]);
        ee_grid_put(board, ford[0], ford[1], EE_GRID_EMPTY);
    }
}

const ee_grid_family ee_grid_crossing = {
    .fields =
        (const ee_field[]){EE_GRID_SIDE_FIELD("size", 3),
                           EE_GRID_SIDE_FIELD("num_crossings", 0),
                           {"obstacle_type", EE_FIELD_TEXT, .choices = ee_grid_obstacle_names},
                           {0}},
    .plan = plan_crossing,
    .scenery = ee_grid_wall_and_goal,
    .start = start_crossing,
    .phrase = phrase_obstacle,
    .mission_count = 1};
