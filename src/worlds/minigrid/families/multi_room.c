/* A chain of rooms, each grown from a door in the one before. */
#include "worlds/minigrid/family.h"

enum {
    ROOM_LIMIT = 64,
    SMALLEST_ROOM = 4,
    EXIT_TRIES = 8,
    CHAIN_TRIES = 200000 /* the package has no limit, and would take many seconds over these */
};

/* Index 0 is x and index 1 is y. Walls are numbered like headings. */
typedef struct room {
    int corner[2], size[2], door[2];
    int door_wall;
} room;

static ee_status plan(ee_minigrid *model) {
    const ee_minigrid_settings *settings = &model->settings;
    if (settings->most_rooms < settings->fewest_rooms) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "maxNumRooms is %d; it must be at least minNumRooms, which is %d",
                       settings->most_rooms, settings->fewest_rooms);
    }
    model->width = settings->width;
    model->height = settings->height;
    model->max_steps = (uint32_t)(20 * settings->most_rooms);
    return EE_OK;
}

static bool collide(const room *added, const room *old) {
    for (int axis = 0; axis < 2; axis++) {
        if (added->corner[axis] + added->size[axis] < old->corner[axis] ||
            old->corner[axis] + old->size[axis] <= added->corner[axis]) {
            return false;
        }
    }
    return true;
}

/* Gives rooms[index] a size and a place around its door, and says whether it fits. */
static bool grow_room(ee_grid_builder *board, room *rooms, int index) {
    room *added = &rooms[index];
    for (int axis = 0; axis < 2; axis++) {
        added->size[axis] = ee_grid_draw(board, SMALLEST_ROOM, board->settings->room_size + 1);
        added->corner[axis] = added->door[axis];
    }
    if (index > 0) {
        const int through = added->door_wall % 2;
        added->corner[through] -= added->door_wall < 2 ? added->size[through] - 1 : 0;
        added->corner[!through] += ee_grid_draw(board, 2 - added->size[!through], 0);
    }
    if (added->corner[0] < 0 || added->corner[0] + added->size[0] > board->width ||
        added->corner[1] < 0 || added->corner[1] + added->size[1] >= board->height) {
        return false;
    }
    for (int i = 0; i < index - 1; i++) {
        if (collide(added, &rooms[i])) {
            return false;
        }
    }
    return true;
}

static bool add_room(ee_grid_builder *board, room *rooms, int index) {
    const room *from = &rooms[index - 1];
    room *added = &rooms[index];
    for (int tries = 0; tries < EXIT_TRIES; tries++) {
        int wall = ee_grid_draw(board, 0, 3);
        wall += wall >= from->door_wall;
        const int through = wall % 2;
        added->door_wall = (wall + 2) % 4;
        added->door[through] = from->corner[through] + (wall < 2 ? from->size[through] - 1 : 0);
        added->door[!through] =
            from->corner[!through] + ee_grid_draw(board, 1, from->size[!through] - 1);
        if (grow_room(board, rooms, index)) {
            return true;
        }
    }
    return false;
}

static bool draw_chain(ee_grid_builder *board, room *rooms, int count) {
    /* The package draws both coordinates from the width. */
    rooms[0].door[0] = ee_grid_draw(board, 0, board->width - 2);
    rooms[0].door[1] = ee_grid_draw(board, 0, board->width - 2);
    rooms[0].door_wall = 2;
    bool fits = grow_room(board, rooms, 0);
    for (int i = 1; fits && i < count; i++) {
        fits = add_room(board, rooms, i);
    }
    return fits;
}

static ee_grid_window window_of(const room *one) {
    return (ee_grid_window){one->corner[0], one->corner[1], one->size[0], one->size[1]};
}

static void start(ee_grid_builder *board) {
    const int count =
        ee_grid_draw(board, board->settings->fewest_rooms, board->settings->most_rooms + 1);
    room rooms[ROOM_LIMIT];
    for (int tries = 1; !draw_chain(board, rooms, count); tries++) {
        if (tries == CHAIN_TRIES) {
            board->failed = true;
            return;
        }
    }
    ee_grid_wall_in(board, window_of(&rooms[0]));
    unsigned taken = 0;
    for (int i = 1; i < count; i++) {
        const ee_grid_colour colour = ee_grid_draw_other_colour(board, taken);
        taken = 1U << colour;
        ee_grid_wall_in(board, window_of(&rooms[i]));
        ee_grid_put(board, rooms[i].door[0], rooms[i].door[1],
                    EE_GRID_CELL(EE_GRID_CLOSED_DOOR, colour));
    }
    ee_grid_place_agent(board, window_of(&rooms[0]));
    ee_grid_place(board, window_of(&rooms[count - 1]), EE_GRID_GOAL_CELL);
}

const ee_grid_family ee_grid_multi_room = {
    .fields = (const ee_field[]){{"minNumRooms", EE_FIELD_INT, .low = 1, .high = ROOM_LIMIT},
                                 {"maxNumRooms", EE_FIELD_INT, .low = 1, .high = ROOM_LIMIT},
                                 EE_GRID_SIDE_FIELD("maxRoomSize", SMALLEST_ROOM),
                                 EE_GRID_SIDE_FIELD("width", 3),
                                 EE_GRID_SIDE_FIELD("height", 3),
                                 {0}},
    .plan = plan,
    .start = start,
    .mission = "traverse the rooms to get to the goal"};
