/* A locked room in a lattice: Unlock, UnlockPickup, BlockedUnlockPickup and KeyCorridor. */
#include "worlds/minigrid/families/rooms.h"

#include <stdio.h>

static ee_status plan_unlock(ee_minigrid *model) {
    return ee_grid_plan_rooms(model, model->settings.blocked ? 16 : 8);
}

/* The agent and the key are in the west room. The first mark is the door. */
static void lock_east_room(ee_grid_rooms *rooms) {
    ee_grid_builder *board = rooms->board;
    const ee_grid_colour colour = ee_grid_draw_colour(board);
    board->state->marks[0] =
        ee_grid_rooms_door(rooms, 0, 0, EE_GRID_CELL(EE_GRID_LOCKED_DOOR, colour));
    if (board->settings->blocked) {
        ee_grid_rooms_block(rooms, 0, 0, EE_GRID_CELL(EE_GRID_BALL, ee_grid_draw_colour(board)));
    }
    ee_grid_rooms_place(rooms, 0, EE_GRID_CELL(EE_GRID_KEY, colour));
    ee_grid_rooms_place_agent(rooms, 0);
}

static void start_unlock(ee_grid_builder *board) {
    ee_grid_rooms rooms;
    ee_grid_rooms_start(&rooms, board);
    lock_east_room(&rooms);
}

static ee_minigrid_outcome unlock_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                        unsigned action) {
    const ee_minigrid_outcome outcome = ee_grid_act(model, state, action);
    const bool open = ee_grid_kind_of(state->cells[state->marks[0]]) == EE_GRID_OPEN_DOOR;
    return action == EE_MINIGRID_TOGGLE && open ? ee_grid_finish(model, state, true) : outcome;
}

const ee_grid_family ee_grid_unlock = {
    .plan = plan_unlock,
    .scenery = ee_grid_draw_rooms,
    .start = start_unlock,
    .rules = unlock_rules,
    .watched = {1 << EE_MINIGRID_TOGGLE, 1 << EE_MINIGRID_TOGGLE},
    .mission = "open the door"};

static void place_prize(ee_grid_rooms *rooms, int room) {
    ee_grid_builder *board = rooms->board;
    const int kind = EE_GRID_KEY + board->settings->object_type;
    const ee_grid_colour colour = ee_grid_draw_colour(board);
    board->state->mission = colour;
    board->state->prize = EE_GRID_CELL(kind == EE_GRID_KEY ? EE_GRID_PRIZE_KEY : kind, colour);
    ee_grid_rooms_place(rooms, room, board->state->prize);
}

static void phrase_prize(const ee_minigrid *model, unsigned mission, char *out) {
    snprintf(out, EE_MINIGRID_MISSION_SIZE, "pick up the %s %s", ee_grid_colour_names[mission],
             ee_grid_object_names[model->settings.object_type]);
}

static void start_unlock_pickup(ee_grid_builder *board) {
    ee_grid_rooms rooms;
    ee_grid_rooms_start(&rooms, board);
    place_prize(&rooms, 1);
    lock_east_room(&rooms);
}

const ee_grid_family ee_grid_unlock_pickup = {.plan = plan_unlock,
                                              .scenery = ee_grid_draw_rooms,
                                              .start = start_unlock_pickup,
                                              .rules = ee_grid_pickup_rules,
                                              .watched = EE_GRID_PICKUP_WATCHED,
                                              .phrase = phrase_prize,
                                              .mission_count = EE_GRID_COLOUR_COUNT};

static ee_status plan_key_corridor(ee_minigrid *model) {
    return ee_grid_plan_rooms(model, 30);
}

static void draw_corridor(ee_grid_builder *board) {
    ee_grid_draw_rooms(board);
    ee_grid_open_corridor(board);
}

static void start_key_corridor(ee_grid_builder *board) {
    ee_grid_rooms rooms;
    ee_grid_rooms_start(&rooms, board);
    const int locked = ee_grid_draw(board, 0, rooms.rows) * rooms.columns + 2;
    const ee_grid_colour colour = ee_grid_draw_colour(board);
    ee_grid_rooms_door(&rooms, locked, 2, EE_GRID_CELL(EE_GRID_LOCKED_DOOR, colour));
    place_prize(&rooms, locked);
    ee_grid_rooms_place(&rooms, ee_grid_draw(board, 0, rooms.rows) * rooms.columns,
                        EE_GRID_CELL(EE_GRID_KEY, colour));
    ee_grid_rooms_place_agent(&rooms, rooms.rows / 2 * rooms.columns + 1);
    uint16_t doors[2 * EE_GRID_ROOM_LIMIT];
    ee_grid_rooms_connect(&rooms, doors, locked, 0);
}

const ee_field ee_grid_corridor_fields[] = {
    EE_GRID_SIDE_FIELD("room_size", 3),
    {"num_rows", EE_FIELD_INT, .low = 1, .high = EE_GRID_LATTICE_LIMIT},
    {"num_cols", EE_FIELD_INT, .low = 3, .high = EE_GRID_LATTICE_LIMIT},
    {"obj_type", EE_FIELD_TEXT, .choices = ee_grid_object_names},
    {0}};

const ee_grid_family ee_grid_key_corridor = {.fields = ee_grid_corridor_fields,
                                             .plan = plan_key_corridor,
                                             .scenery = draw_corridor,
                                             .start = start_key_corridor,
                                             .rules = ee_grid_pickup_rules,
                                             .watched = EE_GRID_PICKUP_WATCHED,
                                             .phrase = phrase_prize,
                                             .mission_count = EE_GRID_COLOUR_COUNT};
