/* A lattice of square rooms that share their walls. Rooms are numbered row by row, and a room's
 * sides like headings. */
#ifndef EE_WORLDS_MINIGRID_FAMILIES_ROOMS_H
#define EE_WORLDS_MINIGRID_FAMILIES_ROOMS_H

#include "worlds/minigrid/family.h"

enum {
    EE_GRID_LATTICE_LIMIT = 16, /* rows or columns */
    EE_GRID_ROOM_LIMIT = EE_GRID_LATTICE_LIMIT * EE_GRID_LATTICE_LIMIT,
    EE_GRID_NO_ROOM = -1
};

typedef struct ee_grid_rooms {
    ee_grid_builder *board;
    int columns, rows, pitch;
    uint16_t doorways[EE_GRID_ROOM_LIMIT][4]; /* squares; 0 on an outer wall */
} ee_grid_rooms;

/* Plans the board of settings.rows by settings.columns rooms, with that many steps for each
 * square of one room. */
ee_status ee_grid_plan_rooms(ee_minigrid *model, int steps_per_square);
void ee_grid_draw_rooms(ee_grid_builder *board);

/* Makes one corridor of the second column of rooms, and the options of such a world. */
void ee_grid_open_corridor(ee_grid_builder *board);
extern const ee_field ee_grid_corridor_fields[];

/* Draws every doorway, used or not, and stands the agent in the middle for the time being. */
void ee_grid_rooms_start(ee_grid_rooms *rooms, ee_grid_builder *board);

/* Whether a square is in a room or its walls. */
bool ee_grid_rooms_hold(const ee_grid_rooms *rooms, int room, int square);
/* Whether that side has a doorway that is still wall. */
static inline bool ee_grid_rooms_walled(const ee_grid_rooms *rooms, int room, int side) {
    const uint16_t doorway = rooms->doorways[room][side];
    return doorway && rooms->board->cells[doorway] == EE_GRID_WALL_CELL;
}

/* Puts a door in a doorway, and returns its square. */
uint16_t ee_grid_rooms_door(ee_grid_rooms *rooms, int room, int side, uint8_t door);
/* Puts a cell just inside a doorway, over whatever is there. */
void ee_grid_rooms_block(ee_grid_rooms *rooms, int room, int side, uint8_t cell);
/* Puts a cell on an empty square that is not beside the agent, and returns the square. */
uint16_t ee_grid_rooms_place(ee_grid_rooms *rooms, int room, uint8_t cell);
/* Moves the agent to a square where it faces floor or wall. */
void ee_grid_rooms_place_agent(ee_grid_rooms *rooms, int room);

/* Adds closed doors at random, though none to the room `locked`, until all rooms are connected.
 * Writes their squares, of which there are at most two a room, and returns their number. */
int ee_grid_rooms_connect(ee_grid_rooms *rooms, uint16_t *doors, int locked,
                          unsigned barred_colours);

/* The rules of the families that end when the prize is picked up, and what they must watch. */
ee_minigrid_outcome ee_grid_pickup_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                         unsigned action);
#define EE_GRID_PICKUP_WATCHED                                                                     \
    { 0, 1 << EE_MINIGRID_PICKUP }

#endif
