/* Fetch the blue ball through doors that are locked and blocked, with their keys in boxes. */
#include "worlds/minigrid/families/rooms.h"

enum {
    CENTRE = 4
};

typedef struct maze {
    ee_grid_rooms rooms;
    ee_grid_colour colours[EE_GRID_COLOUR_COUNT];
} maze;

static ee_status plan(ee_minigrid *model) {
    return ee_grid_plan_rooms(model, 4 * model->settings.rooms_visited);
}

static void begin(maze *out, ee_grid_builder *board) {
    ee_grid_rooms_start(&out->rooms, board);
    unsigned taken = 0;
    for (int i = 0; i < EE_GRID_COLOUR_COUNT; i++) {
        out->colours[i] = ee_grid_draw_other_colour(board, taken);
        taken |= 1U << out->colours[i];
    }
}

static void lock(ee_grid_rooms *rooms, int room, int side, ee_grid_colour colour) {
    ee_grid_rooms_door(rooms, room, side, EE_GRID_CELL(EE_GRID_LOCKED_DOOR, colour));
    if (rooms->board->settings->blocked) {
        ee_grid_rooms_block(rooms, room, side, EE_GRID_CELL(EE_GRID_BALL, EE_GRID_GREEN));
    }
}

static void hide_key(ee_grid_rooms *rooms, int room, ee_grid_colour colour) {
    const ee_grid_kind kind = rooms->board->settings->key_in_box ? EE_GRID_BOXED_KEY : EE_GRID_KEY;
    ee_grid_rooms_place(rooms, room, EE_GRID_CELL(kind, colour));
}

static void place_ball_and_agent(ee_grid_rooms *rooms, int ball_room) {
    const int *agent_room = rooms->board->settings->agent_room;
    rooms->board->state->prize = EE_GRID_CELL(EE_GRID_BALL, EE_GRID_BLUE);
    ee_grid_rooms_place(rooms, ball_room, rooms->board->state->prize);
    ee_grid_rooms_place_agent(rooms, agent_room[1] * rooms->columns + agent_room[0]);
}

static void start_one_door(ee_grid_builder *board) {
    maze two;
    begin(&two, board);
    lock(&two.rooms, 0, 0, two.colours[0]);
    hide_key(&two.rooms, 0, two.colours[0]);
    place_ball_and_agent(&two.rooms, 1);
}

/* Each quarter is a room beside the centre, with a locked door to either hand. Unless the keys
 * come last, the second door's ball may land on the first door's key and destroy it. */
static void start_quarters(ee_grid_builder *board, bool keys_last) {
    static const int side_rooms[] = {5, 7, 3, 1};
    static const int corner_rooms[] = {2, 8, 6, 0};
    maze nine;
    begin(&nine, board);
    ee_grid_rooms *rooms = &nine.rooms;
    for (int quarter = 0; quarter < board->settings->count; quarter++) {
        const int room = side_rooms[quarter];
        const ee_grid_colour left = nine.colours[(quarter + 5) % EE_GRID_COLOUR_COUNT];
        const ee_grid_colour right = nine.colours[quarter + 1];
        ee_grid_rooms_door(rooms, CENTRE, quarter,
                           EE_GRID_CELL(EE_GRID_CLOSED_DOOR, nine.colours[quarter]));
        lock(rooms, room, (quarter + 3) % 4, left);
        if (!keys_last) {
            hide_key(rooms, room, left);
        }
        lock(rooms, room, (quarter + 1) % 4, right);
        if (keys_last) {
            hide_key(rooms, room, left);
        }
        hide_key(rooms, room, right);
    }
    place_ball_and_agent(rooms, corner_rooms[ee_grid_draw(board, 0, board->settings->count)]);
}

static void start_keys_in_turn(ee_grid_builder *board) {
    start_quarters(board, false);
}

static void start_keys_last(ee_grid_builder *board) {
    start_quarters(board, true);
}

static const ee_field door_fields[] = {
    {"key_in_box", EE_FIELD_BOOL}, {"blocked", EE_FIELD_BOOL}, {0}};

static const ee_field maze_fields[] = {{"key_in_box", EE_FIELD_BOOL},
                                       {"blocked", EE_FIELD_BOOL},
                                       {"agent_room", EE_FIELD_LIST},
                                       {"num_quarters", EE_FIELD_INT, .low = 1, .high = 4},
                                       {"num_rooms_visited", EE_FIELD_INT, .low = 1, .high = 1e6},
                                       {0}};

#define OBSTRUCTED(options, starter)                                                               \
    {                                                                                              \
        .fields = (options), .plan = plan, .scenery = ee_grid_draw_rooms, .start = (starter),      \
        .rules = ee_grid_pickup_rules, .watched = EE_GRID_PICKUP_WATCHED,                          \
        .mission = "pick up the blue ball"                                                         \
    }

const ee_grid_family ee_grid_obstructed_door = OBSTRUCTED(door_fields, start_one_door);
const ee_grid_family ee_grid_obstructed_maze = OBSTRUCTED(maze_fields, start_keys_in_turn);
const ee_grid_family ee_grid_obstructed_maze_keys_last = OBSTRUCTED(maze_fields, start_keys_last);
