/* What a BabyAI level supplies, and the tools that it lays out a start with. */
#ifndef EE_WORLDS_MINIGRID_BABYAI_LEVEL_H
#define EE_WORLDS_MINIGRID_BABYAI_LEVEL_H

#include "worlds/minigrid/babyai/task.h"
#include "worlds/minigrid/families/rooms.h"

enum {
    EE_BABYAI_SIDE_LIMIT = 64,
    EE_BABYAI_OBJECT_LIMIT = 256,                   /* that an option may ask for */
    EE_BABYAI_THING_LIMIT = 5 * EE_GRID_ROOM_LIMIT, /* a room has three objects and two doors */
    EE_BABYAI_DRAWN = -1                            /* for a room, side, kind or colour */
};

/* One try at a start. Once it has been given up, what the tools do no longer counts. */
typedef struct ee_babyai_draft {
    ee_grid_builder *board;
    const ee_minigrid_settings *settings;
    ee_babyai_task *task;
    ee_grid_rooms rooms;
    int locked_room;       /* or EE_GRID_NO_ROOM */
    unsigned objects_used; /* a bit for each pair of kind and colour */
    int held;              /* the square of an object that starts in the hand, or 0 */
    int thing_count;
    uint16_t things[EE_BABYAI_THING_LIMIT]; /* the squares of objects and doors, as they came */
} ee_babyai_draft;

typedef struct ee_babyai_level {
    void (*lay_out)(ee_babyai_draft *draft);
    const ee_field *fields;
    int steps_per_square; /* of one room. With 0, each trip gets a step a square of every room. */
    int clauses;          /* the most in a mission; 0 if the settings' grammar decides */
    bool puts, locations, reverses; /* whether a mission can have them */
    bool needs_two_rooms;
} ee_babyai_level;

extern const ee_babyai_level ee_babyai_go_to_red_ball, ee_babyai_go_to_red_ball_grey,
    ee_babyai_go_to_red_blue_ball, ee_babyai_go_to_object, ee_babyai_go_to_local, ee_babyai_go_to,
    ee_babyai_go_to_locked, ee_babyai_go_to_door, ee_babyai_go_to_object_or_door, ee_babyai_open,
    ee_babyai_open_red_door, ee_babyai_open_door, ee_babyai_open_two_doors,
    ee_babyai_open_doors_order, ee_babyai_pickup, ee_babyai_pickup_among, ee_babyai_pickup_above,
    ee_babyai_put_next_local, ee_babyai_put_next, ee_babyai_move_two_across, ee_babyai_unlock,
    ee_babyai_unlock_local, ee_babyai_key_in_box, ee_babyai_unlock_pickup,
    ee_babyai_blocked_unlock_pickup, ee_babyai_unlock_to_unlock, ee_babyai_action_object_door,
    ee_babyai_find_object, ee_babyai_key_corridor, ee_babyai_one_room, ee_babyai_grammar;

/* No mission of the level has more letters. */
int ee_babyai_longest_mission(const ee_babyai_level *level);

/* What the grammar can draw. */
typedef enum ee_babyai_shape {
    EE_BABYAI_ONE_CLAUSE,
    EE_BABYAI_TWO_CLAUSES,
    EE_BABYAI_TWO_PARTS
} ee_babyai_shape;

/* settings.babyai.select_by, where 0 draws one of them. */
enum {
    EE_BABYAI_BY_COLOUR = 1,
    EE_BABYAI_BY_LOCATION
};

#define EE_BABYAI_ROOM_FIELD                                                                       \
    { "room_size", EE_FIELD_INT, .low = 3, .high = EE_BABYAI_SIDE_LIMIT }
#define EE_BABYAI_LATTICE_FIELDS(least)                                                            \
    {"num_rows", EE_FIELD_INT, .low = (least), .high = EE_GRID_LATTICE_LIMIT}, {                   \
        "num_cols", EE_FIELD_INT, .low = (least), .high = EE_GRID_LATTICE_LIMIT                    \
    }
#define EE_BABYAI_OBJECTS_FIELD(least)                                                             \
    { "num_dists", EE_FIELD_INT, .low = (least), .high = EE_BABYAI_OBJECT_LIMIT }

/* Drawing */

static inline int ee_babyai_draw(ee_babyai_draft *draft, int count) {
    return ee_grid_draw(draft->board, 0, count);
}

static inline bool ee_babyai_toss(ee_babyai_draft *draft) {
    return ee_babyai_draw(draft, 2) == 0;
}

int ee_babyai_draw_room(ee_babyai_draft *draft);

/* Gives the draft up unless the condition holds. */
static inline void ee_babyai_require(ee_babyai_draft *draft, bool condition) {
    if (!condition) {
        ee_grid_give_up(draft->board, &draft->board->state->random);
    }
}

/* Building. A thing is known by its square. */

int ee_babyai_add_object(ee_babyai_draft *draft, int room, int kind, int colour);

/* Returns their squares. With `unique`, each differs from all the objects before it. */
const uint16_t *ee_babyai_add_objects(ee_babyai_draft *draft, int room, int count, bool unique);

/* `kind` is that of a closed or a locked door. */
int ee_babyai_add_door(ee_babyai_draft *draft, int room, int side, int kind, int colour);

/* Gives a room a locked door, and puts the key in another room. Returns the door. */
int ee_babyai_lock_room(ee_babyai_draft *draft, int room, int side);

/* As ee_grid_rooms_connect, around the locked room. */
void ee_babyai_connect(ee_babyai_draft *draft, unsigned barred_colours);

/* A room that is drawn is never the locked one. */
void ee_babyai_place_agent(ee_babyai_draft *draft, int room);

/* Whether the agent can get to every thing without moving one, if all doors open for it. */
bool ee_babyai_all_in_reach(const ee_babyai_draft *draft);

/* Missions */

/* A thing's kind and colour. */
ee_babyai_description ee_babyai_describe(const ee_babyai_draft *draft, int square);

/* The agent must be in place. */
bool ee_babyai_fits(const ee_babyai_draft *draft, ee_babyai_description description, int square);

/* Sets a clause. One that puts also needs its second description. */
static inline void ee_babyai_demand(ee_babyai_draft *draft, int clause, ee_babyai_verb verb,
                                    ee_babyai_description description) {
    draft->task->clauses[verb] |= (uint8_t)(1 << clause);
    draft->task->descriptions[clause] = description;
}

#endif
