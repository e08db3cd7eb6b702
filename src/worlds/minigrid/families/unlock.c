/* A locked room in a lattice: Unlock, UnlockPickup, BlockedUnlockPickup and KeyCorridor. */
#include "worlds/minigrid/families/rooms.h"

#include <stdio.h>

enum {
    CONNECTION_TRIES = 5000
};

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

/* The second column of rooms is one corridor. */
static void draw_corridor(ee_grid_builder *board) {
    const int pitch = board->settings->room_size - 1;
    ee_grid_draw_rooms(board);
    for (int row = 1; row < board->settings->rows; row++) {
        ee_grid_row(board, pitch + 1, row * pitch, pitch - 1, EE_GRID_EMPTY);
    }
}

/* Rooms that can reach each other carry one label. */
typedef struct regions {
    uint8_t labels[EE_GRID_ROOM_LIMIT];
    int rooms, count;
} regions;

static void join(regions *all, int one, int other) {
    const uint8_t kept = all->labels[one];
    const uint8_t dropped = all->labels[other];
    all->count -= kept != dropped;
    for (int room = 0; room < all->rooms; room++) {
        all->labels[room] = all->labels[room] == dropped ? kept : all->labels[room];
    }
}

/* Adds doors at random, though none to the locked room, until all rooms are connected. */
static void connect_rooms(ee_grid_rooms *rooms, int locked) {
    ee_grid_builder *board = rooms->board;
    regions all = {.rooms = rooms->rows * rooms->columns, .count = rooms->rows * rooms->columns};
    for (int room = 0; room < all.rooms; room++) {
        all.labels[room] = (uint8_t)room;
    }
    for (int row = 1; row < rooms->rows; row++) {
        join(&all, 1, row * rooms->columns + 1);
    }
    join(&all, locked, locked - 1);
    for (int tries = 0; tries < CONNECTION_TRIES && all.count > 1; tries++) {
        const int column = ee_grid_draw(board, 0, rooms->columns);
        const int room = ee_grid_draw(board, 0, rooms->rows) * rooms->columns + column;
        const unsigned side = (unsigned)ee_grid_draw(board, 0, 4);
        const int beyond = room + ee_grid_step_y(side) * rooms->columns + ee_grid_step_x(side);
        const uint16_t doorway = rooms->doorways[room][side];
        const bool corridor = column == 1 && side % 2 == 1;
        if (doorway && !corridor && board->cells[doorway] == EE_GRID_WALL_CELL && room != locked &&
            beyond != locked) {
            board->cells[doorway] = EE_GRID_CELL(EE_GRID_CLOSED_DOOR, ee_grid_draw_colour(board));
            join(&all, room, beyond);
        }
    }
    board->failed |= all.count > 1;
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
    connect_rooms(&rooms, locked);
}

const ee_grid_family ee_grid_key_corridor = {
    .fields =
        (const ee_field[]){EE_GRID_SIDE_FIELD("room_size", 3),
                           {"num_rows", EE_FIELD_INT, .low = 1, .high = EE_GRID_LATTICE_LIMIT},
                           {"num_cols", EE_FIELD_INT, .low = 3, .high = EE_GRID_LATTICE_LIMIT},
                           {"obj_type", EE_FIELD_TEXT, .choices = ee_grid_object_names},
                           {0}},
    .plan = plan_key_corridor,
    .scenery = draw_corridor,
    .start = start_key_corridor,
    .rules = ee_grid_pickup_rules,
    .watched = EE_GRID_PICKUP_WATCHED,
    .phrase = phrase_prize,
    .mission_count = EE_GRID_COLOUR_COUNT};
