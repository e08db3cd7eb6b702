/* Fixed walls with doors in them: DoorKey, RedBlueDoors and LockedRoom. */
#include "worlds/minigrid/family.h"

#include <stdio.h>

static ee_status plan_door_key(ee_minigrid *model) {
    return ee_grid_plan_square(model, 10);
}

static void start_door_key(ee_grid_builder *board) {
    const int wall = ee_grid_draw(board, 2, board->width - 2);
    const ee_grid_window near_side = {0, 0, wall, board->height};
    ee_grid_column(board, wall, 0, board->height, EE_GRID_WALL_CELL);
    ee_grid_place_agent(board, near_side);
    ee_grid_put(board, wall, ee_grid_draw(board, 1, board->height - 2),
                EE_GRID_CELL(EE_GRID_LOCKED_DOOR, EE_GRID_YELLOW));
    ee_grid_place(board, near_side, EE_GRID_CELL(EE_GRID_KEY, EE_GRID_YELLOW));
}

const ee_grid_family ee_grid_door_key = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 5), {0}},
    .plan = plan_door_key,
    .scenery = ee_grid_wall_and_goal,
    .start = start_door_key,
    .mission = "use the key to open the door and then get to the goal"};

/* The marks are the red door and the blue door. */

static ee_status plan_red_blue(ee_minigrid *model) {
    EE_TRY(ee_grid_plan_square(model, 20));
    model->width *= 2;
    return EE_OK;
}

static ee_grid_window middle_room(const ee_grid_builder *board) {
    return (ee_grid_window){board->height / 2, 0, board->height, board->height};
}

static void draw_middle_room(ee_grid_builder *board) {
    ee_grid_outer_wall(board);
    ee_grid_wall_in(board, middle_room(board));
}

static void start_red_blue(ee_grid_builder *board) {
    const ee_grid_window room = middle_room(board);
    ee_grid_place_agent(board, room);
    for (int i = 0; i < 2; i++) {
        const ee_grid_point door = {room.x + i * (room.width - 1),
                                    ee_grid_draw(board, 1, room.height - 1)};
        board->state->marks[i] = ee_grid_square(board, door);
        ee_grid_put(board, door.x, door.y,
                    EE_GRID_CELL(EE_GRID_CLOSED_DOOR, i == 0 ? EE_GRID_RED : EE_GRID_BLUE));
    }
}

static bool is_open(const ee_minigrid_state *state, int mark) {
    return ee_grid_kind_of(state->cells[state->marks[mark]]) == EE_GRID_OPEN_DOOR;
}

static ee_minigrid_outcome red_blue_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                          unsigned action) {
    const bool red_was_open = is_open(state, 0);
    const bool blue_was_open = is_open(state, 1);
    const ee_minigrid_outcome outcome = ee_grid_act(model, state, action);
    if (is_open(state, 1)) {
        return ee_grid_finish(model, state, red_was_open);
    }
    return blue_was_open && is_open(state, 0) ? ee_grid_finish(model, state, false) : outcome;
}

const ee_grid_family ee_grid_red_blue_doors = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 3), {0}},
    .plan = plan_red_blue,
    .scenery = draw_middle_room,
    .start = start_red_blue,
    .rules = red_blue_rules,
    .mission = "open the red door then the blue door"};

/* Six rooms flank a corridor, numbered left then right, from the top. */

enum {
    SIDE_ROOMS = 6
};

static ee_status plan_locked_room(ee_minigrid *model) {
    EE_TRY(ee_grid_plan_square(model, 0));
    model->max_steps = (uint32_t)(10 * model->width);
    return EE_OK;
}

static ee_grid_window corridor(const ee_grid_builder *board) {
    return (ee_grid_window){board->width / 2 - 2, 0, 4, board->height};
}

static void draw_side_rooms(ee_grid_builder *board) {
    const int left = corridor(board).x;
    const int right = left + 4;
    ee_grid_outer_wall(board);
    ee_grid_column(board, left, 0, board->height, EE_GRID_WALL_CELL);
    ee_grid_column(board, right, 0, board->height, EE_GRID_WALL_CELL);
    for (int floor = 1; floor < 3; floor++) {
        const int y = floor * (board->height / 3);
        ee_grid_row(board, 0, y, left, EE_GRID_WALL_CELL);
        ee_grid_row(board, right, y, board->width - right, EE_GRID_WALL_CELL);
    }
}

static void put_in_side_room(ee_grid_builder *board, int room, uint8_t cell) {
    const int breadth = corridor(board).x;
    const int depth = board->height / 3;
    const int x = room % 2 * (breadth + 4) + ee_grid_draw(board, 1, breadth);
    ee_grid_put(board, x, room / 2 * depth + ee_grid_draw(board, 1, depth), cell);
}

static void start_locked_room(ee_grid_builder *board) {
    const int locked = ee_grid_draw(board, 0, SIDE_ROOMS);
    put_in_side_room(board, locked, EE_GRID_GOAL_CELL);
    ee_grid_colour colours[SIDE_ROOMS];
    unsigned taken = 0;
    for (int room = 0; room < SIDE_ROOMS; room++) {
        colours[room] = ee_grid_draw_other_colour(board, taken);
        taken |= 1U << colours[room];
        const ee_grid_kind door = room == locked ? EE_GRID_LOCKED_DOOR : EE_GRID_CLOSED_DOOR;
        ee_grid_put(board, corridor(board).x + room % 2 * 4, room / 2 * (board->height / 3) + 3,
                    EE_GRID_CELL(door, colours[room]));
    }
    int key_room = locked;
    while (key_room == locked) {
        key_room = ee_grid_draw(board, 0, SIDE_ROOMS);
    }
    put_in_side_room(board, key_room, EE_GRID_CELL(EE_GRID_KEY, colours[locked]));
    ee_grid_place_agent(board, corridor(board));
    board->state->mission = (uint16_t)(colours[locked] * EE_GRID_COLOUR_COUNT + colours[key_room]);
}

static void phrase_locked_room(const ee_minigrid *model, unsigned mission, char *out) {
    (void)model;
    const char *locked = ee_grid_colour_names[mission / EE_GRID_COLOUR_COUNT];
    snprintf(out, EE_MINIGRID_MISSION_SIZE,
             "get the %s key from the %s room, unlock the %s door and go to the goal", locked,
             ee_grid_colour_names[mission % EE_GRID_COLOUR_COUNT], locked);
}

const ee_grid_family ee_grid_locked_room = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 10), {0}},
    .plan = plan_locked_room,
    .scenery = draw_side_rooms,
    .start = start_locked_room,
    .phrase = phrase_locked_room,
    .mission_count = EE_GRID_COLOUR_COUNT * EE_GRID_COLOUR_COUNT};
