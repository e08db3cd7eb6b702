#include "worlds/minigrid/families/rooms.h"

enum {
    TRIES = 1001,
    CONNECTION_TRIES = 5001
};

ee_status ee_grid_plan_rooms(ee_minigrid *model, int steps_per_square) {
    const int size = model->settings.room_size;
    model->width = model->settings.columns * (size - 1) + 1;
    model->height = model->settings.rows * (size - 1) + 1;
    model->max_steps = (uint32_t)(steps_per_square * size * size);
    return EE_OK;
}

void ee_grid_draw_rooms(ee_grid_builder *board) {
    const int pitch = board->settings->room_size - 1;
    for (int y = 0; y < board->height; y += pitch) {
        ee_grid_row(board, 0, y, board->width, EE_GRID_WALL_CELL);
    }
    for (int x = 0; x < board->width; x += pitch) {
        ee_grid_column(board, x, 0, board->height, EE_GRID_WALL_CELL);
    }
}

void ee_grid_open_corridor(ee_grid_builder *board) {
    const int pitch = board->settings->room_size - 1;
    for (int row = 1; row < board->settings->rows; row++) {
        ee_grid_row(board, pitch + 1, row * pitch, pitch - 1, EE_GRID_EMPTY);
    }
}

void ee_grid_rooms_start(ee_grid_rooms *rooms, ee_grid_builder *board) {
    const int columns = board->settings->columns;
    const int rows = board->settings->rows;
    const int pitch = board->settings->room_size - 1;
    rooms->board = board;
    rooms->columns = columns;
    rooms->rows = rows;
    rooms->pitch = pitch;
    for (int row = 0, room = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++, room++) {
            const int corner = (row * board->width + column) * pitch;
            uint16_t *doorways = rooms->doorways[room];
            memset(doorways, 0, sizeof rooms->doorways[room]);
            if (column + 1 < columns) {
                doorways[0] =
                    (uint16_t)(corner + pitch + ee_grid_draw(board, 1, pitch) * board->width);
            }
            if (row + 1 < rows) {
                doorways[1] =
                    (uint16_t)(corner + pitch * board->width + ee_grid_draw(board, 1, pitch));
            }
            doorways[2] = column > 0 ? rooms->doorways[room - 1][0] : 0;
            doorways[3] = row > 0 ? rooms->doorways[room - columns][1] : 0;
        }
    }
    board->state->x = (uint8_t)(columns / 2 * pitch + (pitch + 1) / 2);
    board->state->y = (uint8_t)(rows / 2 * pitch + (pitch + 1) / 2);
}

static ee_grid_window window_of(const ee_grid_rooms *rooms, int room) {
    return (ee_grid_window){room % rooms->columns * rooms->pitch,
                            room / rooms->columns * rooms->pitch, rooms->pitch + 1,
                            rooms->pitch + 1};
}

bool ee_grid_rooms_hold(const ee_grid_rooms *rooms, int room, int square) {
    const ee_grid_window window = window_of(rooms, room);
    const int x = square % rooms->board->width - window.x;
    const int y = square / rooms->board->width - window.y;
    return x >= 0 && x < window.width && y >= 0 && y < window.height;
}

static int stride_of(const ee_grid_builder *board, int heading) {
    return ee_grid_step_y((unsigned)heading) * board->width + ee_grid_step_x((unsigned)heading);
}

uint16_t ee_grid_rooms_door(ee_grid_rooms *rooms, int room, int side, uint8_t door) {
    rooms->board->cells[rooms->doorways[room][side]] = door;
    return rooms->doorways[room][side];
}

void ee_grid_rooms_block(ee_grid_rooms *rooms, int room, int side, uint8_t cell) {
    rooms->board->cells[rooms->doorways[room][side] - stride_of(rooms->board, side)] = cell;
}

uint16_t ee_grid_rooms_place(ee_grid_rooms *rooms, int room, uint8_t cell) {
    const ee_grid_point point = ee_grid_find(rooms->board, window_of(rooms, room), 2, TRIES);
    ee_grid_put(rooms->board, point.x, point.y, cell);
    return ee_grid_square(rooms->board, point);
}

void ee_grid_rooms_place_agent(ee_grid_rooms *rooms, int room) {
    ee_grid_builder *board = rooms->board;
    const ee_grid_window window = window_of(rooms, room);
    for (int left = ee_grid_patience(window); left > 0 && !board->failed; left--) {
        const ee_grid_point point = ee_grid_find(board, window, 0, TRIES);
        const int heading = ee_grid_draw(board, 0, 4);
        const uint8_t ahead =
            board->cells[ee_grid_square(board, point) + stride_of(board, heading)];
        if (ee_grid_is(ahead, 1 << EE_GRID_EMPTY | 1 << EE_GRID_WALL)) {
            board->state->x = (uint8_t)point.x;
            board->state->y = (uint8_t)point.y;
            board->state->heading = (uint8_t)heading;
            return;
        }
    }
    ee_grid_give_up(board, &board->state->random);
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

static int room_beyond(const ee_grid_rooms *rooms, int room, int side) {
    return room + ee_grid_step_y((unsigned)side) * rooms->columns + ee_grid_step_x((unsigned)side);
}

static void find_regions(regions *all, const ee_grid_rooms *rooms) {
    all->rooms = rooms->rows * rooms->columns;
    all->count = all->rooms;
    for (int room = 0; room < all->rooms; room++) {
        all->labels[room] = (uint8_t)room;
    }
    for (int room = 0; room < all->rooms; room++) {
        for (int side = 0; side < 2; side++) {
            if (rooms->board->cells[rooms->doorways[room][side]] != EE_GRID_WALL_CELL) {
                join(all, room, room_beyond(rooms, room, side));
            }
        }
    }
}

int ee_grid_rooms_connect(ee_grid_rooms *rooms, uint16_t *doors, int locked,
                          unsigned barred_colours) {
    ee_grid_builder *board = rooms->board;
    regions all = {0};
    find_regions(&all, rooms);
    int added = 0;
    for (int tries = 1; all.count > 1 && !board->failed; tries++) {
        const int column = ee_grid_draw(board, 0, rooms->columns);
        const int room = ee_grid_draw(board, 0, rooms->rows) * rooms->columns + column;
        const int side = ee_grid_draw(board, 0, 4);
        const int beyond = room_beyond(rooms, room, side);
        if (ee_grid_rooms_walled(rooms, room, side) && room != locked && beyond != locked) {
            const ee_grid_colour colour = barred_colours
                                              ? ee_grid_draw_other_colour(board, barred_colours)
                                              : ee_grid_draw_colour(board);
            doors[added++] =
                ee_grid_rooms_door(rooms, room, side, EE_GRID_CELL(EE_GRID_CLOSED_DOOR, colour));
            join(&all, room, beyond);
        }
        if (tries == CONNECTION_TRIES) {
            ee_grid_give_up(board, &board->state->random);
        }
    }
    return added;
}

ee_minigrid_outcome ee_grid_pickup_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                         unsigned action) {
    const ee_minigrid_outcome outcome = ee_grid_act(model, state, action);
    const bool won = action == EE_MINIGRID_PICKUP && state->carried == state->prize;
    return won ? ee_grid_finish(model, state, true) : outcome;
}
