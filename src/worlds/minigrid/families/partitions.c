/* A board of 19 by 19 cut into equal rooms: FourRooms and Playground. */
#include "worlds/minigrid/family.h"

static ee_status plan(ee_minigrid *model) {
    model->width = 19;
    model->height = 19;
    model->max_steps = 100;
    return EE_OK;
}

static void draw_partitions(ee_grid_builder *board) {
    for (int line = 0; line < board->width; line += board->settings->room_size - 1) {
        ee_grid_row(board, 0, line, board->width, EE_GRID_WALL_CELL);
        ee_grid_column(board, line, 0, board->height, EE_GRID_WALL_CELL);
    }
}

static uint8_t draw_passage(ee_grid_builder *board, bool door) {
    return door ? EE_GRID_CELL(EE_GRID_CLOSED_DOOR, ee_grid_draw_colour(board)) : EE_GRID_EMPTY;
}

/* Each room opens to the east, then to the south. A door never takes a wall's last square. */
static void open_passages(ee_grid_builder *board, bool doors) {
    const int pitch = board->settings->room_size - 1;
    const int last = board->width - 1 - pitch;
    for (int y = 0; y <= last; y += pitch) {
        for (int x = 0; x <= last; x += pitch) {
            if (x < last) {
                const int along = ee_grid_draw(board, 1, pitch - doors);
                ee_grid_put(board, x + pitch, y + along, draw_passage(board, doors));
            }
            if (y < last) {
                const int along = ee_grid_draw(board, 1, pitch - doors);
                ee_grid_put(board, x + along, y + pitch, draw_passage(board, doors));
            }
        }
    }
}

static void start_four_rooms(ee_grid_builder *board) {
    const ee_minigrid_settings *settings = board->settings;
    open_passages(board, false);
    ee_grid_start_agent(board);
    if (settings->start[0]) {
        ee_grid_put(board, settings->start[0], settings->start[1], EE_GRID_EMPTY);
        board->state->heading = (uint8_t)ee_grid_draw(board, 0, 4);
    }
    if (settings->goal[0]) {
        ee_grid_put(board, settings->goal[0], settings->goal[1], EE_GRID_GOAL_CELL);
    } else {
        ee_grid_place(board, ee_grid_whole(board), EE_GRID_GOAL_CELL);
    }
}

const ee_grid_family ee_grid_four_rooms = {
    .fields = (const ee_field[]){{"agent_pos", EE_FIELD_ANY}, {"goal_pos", EE_FIELD_ANY}, {0}},
    .plan = plan,
    .scenery = draw_partitions,
    .start = start_four_rooms,
    .mission = "reach the goal"};

static void start_playground(ee_grid_builder *board) {
    open_passages(board, true);
    ee_grid_place_agent(board, ee_grid_whole(board));
    for (int i = 0; i < 12; i++) {
        const int kind = EE_GRID_KEY + ee_grid_draw(board, 0, 3);
        ee_grid_place(board, ee_grid_whole(board), EE_GRID_CELL(kind, ee_grid_draw_colour(board)));
    }
}

const ee_grid_family ee_grid_playground = {
    .plan = plan, .scenery = draw_partitions, .start = start_playground, .mission = ""};
