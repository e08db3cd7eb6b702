/* The tools that BabyAI's levels are laid out with. */
#include "worlds/minigrid/babyai/level.h"

int ee_babyai_draw_room(ee_babyai_draft *draft) {
    const int column = ee_babyai_draw(draft, draft->rooms.columns);
    return ee_babyai_draw(draft, draft->rooms.rows) * draft->rooms.columns + column;
}

static int draw_kind(ee_babyai_draft *draft) {
    return EE_GRID_KEY + ee_babyai_draw(draft, 3);
}

static int settle_colour(ee_babyai_draft *draft, int colour) {
    return colour == EE_BABYAI_DRAWN ? (int)ee_grid_draw_colour(draft->board) : colour;
}

static unsigned object_bit(int kind, int colour) {
    return 1U << ((kind - EE_GRID_KEY) * EE_GRID_COLOUR_COUNT + colour);
}

static int note_thing(ee_babyai_draft *draft, uint16_t square) {
    draft->things[draft->thing_count++] = square;
    return square;
}

int ee_babyai_add_object(ee_babyai_draft *draft, int room, int kind, int colour) {
    kind = kind == EE_BABYAI_DRAWN ? draw_kind(draft) : kind;
    colour = settle_colour(draft, colour);
    room = room == EE_BABYAI_DRAWN ? ee_babyai_draw_room(draft) : room;
    draft->objects_used |= object_bit(kind, colour);
    return note_thing(draft, ee_grid_rooms_place(&draft->rooms, room, EE_GRID_CELL(kind, colour)));
}

const uint16_t *ee_babyai_add_objects(ee_babyai_draft *draft, int room, int count, bool unique) {
    const int first = draft->thing_count;
    while (draft->thing_count < first + count) {
        const int colour = (int)ee_grid_draw_colour(draft->board);
        const int kind = draw_kind(draft);
        if (!unique || !(draft->objects_used & object_bit(kind, colour))) {
            ee_babyai_add_object(draft, room, kind, colour);
        }
    }
    return draft->things + first;
}

static int draw_free_side(ee_babyai_draft *draft, int room) {
    int side = 0;
    do {
        side = ee_babyai_draw(draft, 4);
    } while (!ee_grid_rooms_walled(&draft->rooms, room, side));
    return side;
}

int ee_babyai_add_door(ee_babyai_draft *draft, int room, int side, int kind, int colour) {
    side = side == EE_BABYAI_DRAWN ? draw_free_side(draft, room) : side;
    colour = settle_colour(draft, colour);
    if (kind == EE_BABYAI_DRAWN) {
        kind = ee_babyai_toss(draft) ? EE_GRID_LOCKED_DOOR : EE_GRID_CLOSED_DOOR;
    }
    if (kind == EE_GRID_LOCKED_DOOR) {
        draft->locked_room = room;
    }
    return note_thing(draft,
                      ee_grid_rooms_door(&draft->rooms, room, side, EE_GRID_CELL(kind, colour)));
}

int ee_babyai_lock_room(ee_babyai_draft *draft, int room, int side) {
    const int door = ee_babyai_add_door(draft, room, side, EE_GRID_LOCKED_DOOR, EE_BABYAI_DRAWN);
    int other = room;
    while (other == room) {
        other = ee_babyai_draw_room(draft);
    }
    ee_babyai_add_object(draft, other, EE_GRID_KEY, ee_babyai_describe(draft, door).colour);
    return door;
}

void ee_babyai_connect(ee_babyai_draft *draft, unsigned barred_colours) {
    draft->thing_count += ee_grid_rooms_connect(&draft->rooms, draft->things + draft->thing_count,
                                                draft->locked_room, barred_colours);
}

void ee_babyai_place_agent(ee_babyai_draft *draft, int room) {
    int tried = room;
    do {
        tried = room == EE_BABYAI_DRAWN ? ee_babyai_draw_room(draft) : room;
        ee_grid_rooms_place_agent(&draft->rooms, tried);
    } while (room == EE_BABYAI_DRAWN && tried == draft->locked_room);
}

static uint64_t around(const uint64_t *rows, int y) {
    return rows[y - 1] | rows[y] << 1 | rows[y] | rows[y] >> 1 | rows[y + 1];
}

bool ee_babyai_all_in_reach(const ee_babyai_draft *draft) {
    const ee_grid_builder *board = draft->board;
    if (board->failed) {
        return false;
    }
    /* A bit for each square of a row. */
    uint64_t passable[EE_BABYAI_SIDE_LIMIT] = {0};
    uint64_t reached[EE_BABYAI_SIDE_LIMIT] = {0};
    for (int y = 1; y < board->height - 1; y++) {
        for (int x = 1; x < board->width - 1; x++) {
            const uint8_t cell = board->cells[y * board->width + x];
            passable[y] |= (uint64_t)ee_grid_is(cell, EE_GRID_FLOORS | EE_GRID_DOORS) << x;
        }
    }
    reached[board->state->y] = UINT64_C(1) << board->state->x;
    for (bool grew = true; grew;) {
        grew = false;
        for (int y = 1; y < board->height - 1; y++) {
            while ((around(reached, y) & passable[y]) != reached[y]) {
                reached[y] = around(reached, y) & passable[y];
                grew = true;
            }
        }
    }
    bool all = true;
    for (int i = 0; i < draft->thing_count; i++) {
        const int square = draft->things[i];
        all &= around(reached, square / board->width) >> square % board->width & 1;
    }
    return all;
}

ee_babyai_description ee_babyai_describe(const ee_babyai_draft *draft, int square) {
    const uint8_t cell = draft->board->cells[square];
    const int kind = ee_grid_is(cell, EE_GRID_DOORS) ? EE_BABYAI_DOOR : (int)ee_grid_kind_of(cell);
    return (ee_babyai_description){(uint8_t)kind, (uint8_t)ee_grid_colour_of(cell)};
}

static bool lies_at(const ee_babyai_draft *draft, ee_babyai_location location, int square) {
    static const unsigned quarter_turns[] = {
        [EE_BABYAI_FRONT] = 0, [EE_BABYAI_RIGHT] = 1, [EE_BABYAI_BEHIND] = 2, [EE_BABYAI_LEFT] = 3};
    const ee_grid_rooms *rooms = &draft->rooms;
    const ee_minigrid_state *agent = draft->board->state;
    const int room = agent->y / rooms->pitch * rooms->columns + agent->x / rooms->pitch;
    const unsigned heading = (agent->heading + quarter_turns[location]) % 4;
    const int distance = (square % draft->board->width - agent->x) * ee_grid_step_x(heading) +
                         (square / draft->board->width - agent->y) * ee_grid_step_y(heading);
    return distance > 0 && ee_grid_rooms_hold(rooms, room, square);
}

bool ee_babyai_fits(const ee_babyai_draft *draft, ee_babyai_description description, int square) {
    const ee_babyai_description thing = ee_babyai_describe(draft, square);
    return (description.kind == EE_BABYAI_ANY_KIND || description.kind == thing.kind) &&
           (description.colour == EE_BABYAI_ANY_COLOUR || description.colour == thing.colour) &&
           (description.location == EE_BABYAI_ANYWHERE ||
            lies_at(draft, description.location, square));
}
