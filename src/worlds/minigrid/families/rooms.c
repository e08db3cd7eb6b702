#include "worlds/minigrid/families/rooms.h"

enum {
    TRIES = 1001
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

void ee_grid_rooms_place(ee_grid_rooms *rooms, int room, uint8_t cell) {
    const ee_grid_point point = ee_grid_find(rooms->board, window_of(rooms, room), 2, TRIES);
    ee_grid_put(rooms->board, point.x, point.y, cell);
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
    board->failed = true;
}

ee_minigrid_outcome ee_grid_pickup_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                         unsigned action) {
    const ee_minigrid_outcome outcome = ee_grid_act(model, state, action);
    const bool won = action == EE_MINIGRID_PICKUP && state->carried == state->prize;
    return won ? ee_grid_finish(model, state, true) : outcome;
}
