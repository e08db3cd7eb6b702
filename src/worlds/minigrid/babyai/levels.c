/* The levels that are built around their mission. The order of their draws is the package's. */
#include "worlds/minigrid/babyai/level.h"

enum {
    DRAWN = EE_BABYAI_DRAWN,
    LAST = EE_BABYAI_LAST_PART,
    CLOSED = EE_GRID_CLOSED_DOOR,
    LOCKED = EE_GRID_LOCKED_DOOR
};

enum {
    EAST,
    SOUTH,
    WEST,
    NORTH
};

#define FIELDS(...) ((const ee_field[]){__VA_ARGS__, {0}})
#define FLAG(key)                                                                                  \
    { key, EE_FIELD_BOOL }
#define NUMBER(key, least, most)                                                                   \
    { key, EE_FIELD_INT, .low = (least), .high = (most) }
#define ROOM EE_BABYAI_ROOM_FIELD
#define MAZE ROOM, EE_BABYAI_LATTICE_FIELDS(1)
#define AROUND_HUB EE_BABYAI_LATTICE_FIELDS(3)

/* The room in the second row and column. */
static int hub(const ee_babyai_draft *draft) {
    return draft->rooms.columns + 1;
}

static int colour_at(const ee_babyai_draft *draft, int square) {
    return ee_babyai_describe(draft, square).colour;
}

static int draw_one(ee_babyai_draft *draft, const uint16_t *things, int count) {
    return things[ee_babyai_draw(draft, count)];
}

static void draw_two(ee_babyai_draft *draft, int out[2], const uint16_t *things, int count) {
    const int first = ee_babyai_draw(draft, count);
    const int second = ee_babyai_draw(draft, count - 1);
    out[0] = things[first];
    out[1] = things[second + (second >= first)];
}

static void draw_colours(ee_babyai_draft *draft, int *out, int count) {
    unsigned taken = 0;
    for (int i = 0; i < count; i++) {
        out[i] = (int)ee_grid_draw_other_colour(draft->board, taken);
        taken |= 1U << out[i];
    }
}

static void require_reach(ee_babyai_draft *draft) {
    ee_babyai_require(draft, ee_babyai_all_in_reach(draft));
}

/* Missions of one clause, which name a thing by its kind and colour or by its kind alone. */

static void ask(ee_babyai_draft *draft, ee_babyai_verb verb, int square) {
    ee_babyai_demand(draft, LAST, verb, ee_babyai_describe(draft, square));
}

static void ask_by_kind(ee_babyai_draft *draft, ee_babyai_verb verb, int square) {
    ask(draft, verb, square);
    draft->task->descriptions[LAST].colour = EE_BABYAI_ANY_COLOUR;
}

static void be_strict_on(ee_babyai_draft *draft, unsigned clauses) {
    draft->task->strict = draft->settings->babyai.strict ? (uint8_t)clauses : 0;
}

/* Objects all over */

static const uint16_t *scatter(ee_babyai_draft *draft) {
    ee_babyai_place_agent(draft, DRAWN);
    ee_babyai_connect(draft, 0);
    return ee_babyai_add_objects(draft, DRAWN, draft->settings->count, false);
}

static void go_to(ee_babyai_draft *draft) {
    const uint16_t *objects = scatter(draft);
    require_reach(draft);
    ask(draft, EE_BABYAI_GO_TO, draw_one(draft, objects, draft->settings->count));
    for (const uint16_t *door = draft->things; draft->settings->babyai.doors_open && door < objects;
         door++) {
        draft->board->cells[*door] = EE_GRID_CELL(EE_GRID_OPEN_DOOR, colour_at(draft, *door));
    }
}

const ee_babyai_level ee_babyai_go_to_object = {go_to, FIELDS(ROOM), .clauses = 1};
const ee_babyai_level ee_babyai_go_to_local = {go_to, FIELDS(ROOM, EE_BABYAI_OBJECTS_FIELD(1)),
                                               .clauses = 1};
const ee_babyai_level ee_babyai_go_to = {
    go_to, FIELDS(MAZE, EE_BABYAI_OBJECTS_FIELD(1), FLAG("doors_open")), .clauses = 1};

static void pickup(ee_babyai_draft *draft) {
    const uint16_t *objects = scatter(draft);
    ee_babyai_require(draft, ee_babyai_all_in_reach(draft) != draft->settings->blocked);
    ask(draft, EE_BABYAI_PICK_UP, draw_one(draft, objects, draft->settings->count));
}

const ee_babyai_level ee_babyai_pickup = {pickup, FIELDS(MAZE), .clauses = 1};

/* The door is drawn from those of each room, column by column, so each has two chances. */
static void open_any_door(ee_babyai_draft *draft) {
    const ee_grid_rooms *rooms = &draft->rooms;
    const int doors = (int)(scatter(draft) - draft->things);
    require_reach(draft);
    int left = ee_babyai_draw(draft, 2 * doors);
    for (int i = 0; i < rooms->columns * rooms->rows * 4; i++) {
        const int room = i / 4 % rooms->rows * rooms->columns + i / 4 / rooms->rows;
        const int square = rooms->doorways[room][i % 4];
        if (ee_grid_is(draft->board->cells[square], EE_GRID_DOORS) && left-- == 0) {
            ask(draft, EE_BABYAI_OPEN, square);
        }
    }
}

const ee_babyai_level ee_babyai_open = {open_any_door, FIELDS(MAZE), .clauses = 1,
                                        .needs_two_rooms = true};

/* One room */

static void go_to_red_ball(ee_babyai_draft *draft) {
    ee_babyai_place_agent(draft, 0);
    ask(draft, EE_BABYAI_GO_TO, ee_babyai_add_object(draft, 0, EE_GRID_BALL, EE_GRID_RED));
    ee_babyai_add_objects(draft, 0, draft->settings->count, false);
    require_reach(draft);
}

static void go_to_red_ball_among_grey(ee_babyai_draft *draft) {
    go_to_red_ball(draft);
    for (int i = 1; i < draft->thing_count; i++) {
        uint8_t *cell = &draft->board->cells[draft->things[i]];
        *cell = EE_GRID_CELL(ee_grid_kind_of(*cell), EE_GRID_GREY);
    }
}

static void go_to_red_or_blue_ball(ee_babyai_draft *draft) {
    static const uint8_t balls[] = {EE_GRID_CELL(EE_GRID_BALL, EE_GRID_RED),
                                    EE_GRID_CELL(EE_GRID_BALL, EE_GRID_BLUE)};
    const uint16_t *objects = scatter(draft);
    for (int i = 0; i < draft->settings->count; i++) {
        ee_babyai_require(draft, !memchr(balls, draft->board->cells[objects[i]], sizeof balls));
    }
    const int colour = ee_babyai_toss(draft) ? EE_GRID_RED : EE_GRID_BLUE;
    ask(draft, EE_BABYAI_GO_TO, ee_babyai_add_object(draft, 0, EE_GRID_BALL, colour));
    require_reach(draft);
}

static const ee_field ball_fields[] = {ROOM, EE_BABYAI_OBJECTS_FIELD(0), {0}};
const ee_babyai_level ee_babyai_go_to_red_ball = {go_to_red_ball, ball_fields, .clauses = 1};
const ee_babyai_level ee_babyai_go_to_red_ball_grey = {go_to_red_ball_among_grey, ball_fields,
                                                       .clauses = 1};
const ee_babyai_level ee_babyai_go_to_red_blue_ball = {go_to_red_or_blue_ball, ball_fields,
                                                       .clauses = 1};

static void pickup_among(ee_babyai_draft *draft) {
    const uint16_t *objects = ee_babyai_add_objects(draft, 0, 5, true);
    ee_babyai_place_agent(draft, 0);
    ask(draft, EE_BABYAI_PICK_UP, draw_one(draft, objects, 5));
    const int left_out = ee_babyai_draw(draft, 3);
    if (left_out == 0) {
        draft->task->descriptions[LAST].colour = EE_BABYAI_ANY_COLOUR;
    } else if (left_out == 1) {
        draft->task->descriptions[LAST].kind = EE_BABYAI_ANY_KIND;
    }
    be_strict_on(draft, 1 << LAST);
}

const ee_babyai_level ee_babyai_pickup_among = {pickup_among, FIELDS(FLAG("debug")), .clauses = 1};

static void one_room(ee_babyai_draft *draft) {
    ask_by_kind(draft, EE_BABYAI_PICK_UP, ee_babyai_add_object(draft, 0, EE_GRID_BALL, DRAWN));
    ee_babyai_place_agent(draft, 0);
}

const ee_babyai_level ee_babyai_one_room = {one_room, FIELDS(ROOM), .clauses = 1};

/* Putting */

static void ask_to_put(ee_babyai_draft *draft, int clause, int moved, int fixed) {
    ee_babyai_demand(draft, clause, EE_BABYAI_PUT_NEXT, ee_babyai_describe(draft, moved));
    draft->task->descriptions[EE_BABYAI_CLAUSES + clause] = ee_babyai_describe(draft, fixed);
}

static void put_next_local(ee_babyai_draft *draft) {
    ee_babyai_place_agent(draft, 0);
    const uint16_t *objects = ee_babyai_add_objects(draft, 0, draft->settings->count, true);
    require_reach(draft);
    int pair[2];
    draw_two(draft, pair, objects, draft->settings->count);
    ask_to_put(draft, LAST, pair[0], pair[1]);
}

const ee_babyai_level ee_babyai_put_next_local = {
    put_next_local, FIELDS(ROOM, NUMBER("num_objs", 2, 18)), .clauses = 1, .puts = true};

/* Two rooms with objects, made into one. */
static void fill_halves(ee_babyai_draft *draft, const uint16_t *halves[2]) {
    ee_babyai_place_agent(draft, 0);
    for (int room = 0; room < 2; room++) {
        halves[room] = ee_babyai_add_objects(draft, room, draft->settings->count, true);
    }
    ee_grid_column(draft->board, draft->rooms.pitch, 1, draft->rooms.pitch - 1, EE_GRID_EMPTY);
}

static void put_next(ee_babyai_draft *draft) {
    const uint16_t *halves[2];
    fill_halves(draft, halves);
    int pair[2];
    for (int half = 0; half < 2; half++) {
        pair[half] = draw_one(draft, halves[half], draft->settings->count);
    }
    const int moved = ee_babyai_toss(draft);
    ask_to_put(draft, LAST, pair[moved], pair[1 - moved]);
    draft->held = draft->settings->babyai.start_carrying ? pair[moved] : 0;
}

const ee_babyai_level ee_babyai_put_next = {
    put_next, FIELDS(ROOM, NUMBER("objs_per_room", 1, 9), FLAG("start_carrying")),
    .steps_per_square = 8, .clauses = 1, .puts = true};

static void move_two_across(ee_babyai_draft *draft) {
    const uint16_t *halves[2];
    fill_halves(draft, halves);
    int west[2];
    int east[2];
    draw_two(draft, west, halves[0], draft->settings->count);
    draw_two(draft, east, halves[1], draft->settings->count);
    ask_to_put(draft, 0, west[0], east[0]);
    ask_to_put(draft, LAST, east[1], west[1]);
}

const ee_babyai_level ee_babyai_move_two_across = {
    move_two_across, FIELDS(ROOM, NUMBER("objs_per_room", 2, 9)), .steps_per_square = 16,
    .clauses = 2, .puts = true};

/* Doors around the hub */

static void add_four_doors(ee_babyai_draft *draft, int kind) {
    for (int i = 0; i < 4; i++) {
        ee_babyai_add_door(draft, hub(draft), DRAWN, kind, DRAWN);
    }
}

static void go_to_door(ee_babyai_draft *draft) {
    add_four_doors(draft, DRAWN);
    ee_babyai_place_agent(draft, hub(draft));
    ask(draft, EE_BABYAI_GO_TO, draw_one(draft, draft->things, draft->thing_count));
}

static void go_to_object_or_door(ee_babyai_draft *draft) {
    ee_babyai_place_agent(draft, hub(draft));
    ee_babyai_add_objects(draft, hub(draft), 8, false);
    add_four_doors(draft, DRAWN);
    require_reach(draft);
    ask(draft, EE_BABYAI_GO_TO, draw_one(draft, draft->things, draft->thing_count));
}

static void act_on_object_or_door(ee_babyai_draft *draft) {
    ee_babyai_add_objects(draft, hub(draft), 5, true);
    add_four_doors(draft, CLOSED);
    ee_babyai_place_agent(draft, hub(draft));
    const int thing = draw_one(draft, draft->things, draft->thing_count);
    const ee_babyai_verb by_hand =
        ee_grid_is(draft->board->cells[thing], EE_GRID_DOORS) ? EE_BABYAI_OPEN : EE_BABYAI_PICK_UP;
    ask(draft, ee_babyai_toss(draft) ? EE_BABYAI_GO_TO : by_hand, thing);
}

static const ee_field hub_fields[] = {AROUND_HUB, {0}};
const ee_babyai_level ee_babyai_go_to_door = {go_to_door, hub_fields, .clauses = 1};
const ee_babyai_level ee_babyai_go_to_object_or_door = {go_to_object_or_door, hub_fields,
                                                        .clauses = 1};
const ee_babyai_level ee_babyai_action_object_door = {act_on_object_or_door, hub_fields,
                                                      .clauses = 1};

static void open_door(ee_babyai_draft *draft) {
    int colours[4];
    draw_colours(draft, colours, 4);
    for (int side = 0; side < 4; side++) {
        ee_babyai_add_door(draft, hub(draft), side, CLOSED, colours[side]);
    }
    int select_by = draft->settings->babyai.select_by;
    if (select_by == 0) {
        select_by = EE_BABYAI_BY_COLOUR + ee_babyai_draw(draft, 2);
    }
    if (select_by == EE_BABYAI_BY_COLOUR) {
        ask(draft, EE_BABYAI_OPEN, draft->things[0]);
    } else {
        ask_by_kind(draft, EE_BABYAI_OPEN, draft->things[0]);
        draft->task->descriptions[LAST].location =
            (uint8_t)(EE_BABYAI_LEFT + ee_babyai_draw(draft, 4));
    }
    ee_babyai_place_agent(draft, hub(draft));
    be_strict_on(draft, 1 << LAST);
}

const ee_babyai_level ee_babyai_open_door = {
    open_door, FIELDS(ROOM, AROUND_HUB, FLAG("debug"), {"select_by", EE_FIELD_ANY}), .clauses = 1,
    .locations = true};

static void ask_to_open_both(ee_babyai_draft *draft, int first, int last) {
    ee_babyai_demand(draft, 0, EE_BABYAI_OPEN, ee_babyai_describe(draft, first));
    ask(draft, EE_BABYAI_OPEN, last);
}

static void open_two_doors(ee_babyai_draft *draft) {
    int colours[2];
    draw_colours(draft, colours, 2);
    for (int i = 0; i < 2; i++) {
        const int given = draft->settings->babyai.colours[i];
        ee_babyai_add_door(draft, hub(draft), i ? EAST : WEST, CLOSED,
                           given ? given - 1 : colours[i]);
    }
    ee_babyai_place_agent(draft, hub(draft));
    ask_to_open_both(draft, draft->things[0], draft->things[1]);
    be_strict_on(draft, 1);
}

const ee_babyai_level ee_babyai_open_two_doors = {open_two_doors,
                                                  FIELDS(AROUND_HUB, FLAG("strict"),
                                                         {"first_color", EE_FIELD_ANY},
                                                         {"second_color", EE_FIELD_ANY}),
                                                  .steps_per_square = 20, .clauses = 2};

static void open_doors_in_order(ee_babyai_draft *draft) {
    int colours[4] = {0};
    draw_colours(draft, colours, draft->settings->count);
    for (int i = 0; i < draft->settings->count; i++) {
        ee_babyai_add_door(draft, hub(draft), DRAWN, CLOSED, colours[i]);
    }
    ee_babyai_place_agent(draft, hub(draft));
    int named[2];
    draw_two(draft, named, draft->things, draft->thing_count);
    const int wording = ee_babyai_draw(draft, 3);
    if (wording == 0) {
        ask(draft, EE_BABYAI_OPEN, named[0]);
    } else {
        draft->task->reversed = wording == 2;
        ask_to_open_both(draft, named[wording - 1], named[2 - wording]);
    }
    be_strict_on(draft, ee_babyai_all_clauses(draft->task));
}

const ee_babyai_level ee_babyai_open_doors_order = {
    open_doors_in_order, FIELDS(AROUND_HUB, FLAG("debug"), NUMBER("num_doors", 2, 4)),
    .steps_per_square = 20, .clauses = 2, .reverses = true};

static void open_red_door(ee_babyai_draft *draft) {
    ask(draft, EE_BABYAI_OPEN, ee_babyai_add_door(draft, 0, EAST, CLOSED, EE_GRID_RED));
    ee_babyai_place_agent(draft, 0);
}

const ee_babyai_level ee_babyai_open_red_door = {open_red_door, .clauses = 1};

/* One object in a maze */

static void pickup_above(ee_babyai_draft *draft) {
    ask(draft, EE_BABYAI_PICK_UP, ee_babyai_add_object(draft, 1, DRAWN, DRAWN));
    ee_babyai_add_door(draft, hub(draft), NORTH, CLOSED, DRAWN);
    ee_babyai_place_agent(draft, hub(draft));
    ee_babyai_connect(draft, 0);
}

const ee_babyai_level ee_babyai_pickup_above = {pickup_above, hub_fields, .steps_per_square = 8,
                                                .clauses = 1};

static void find_object(ee_babyai_draft *draft) {
    const int room = ee_babyai_draw_room(draft);
    ask_by_kind(draft, EE_BABYAI_PICK_UP, ee_babyai_add_object(draft, room, DRAWN, DRAWN));
    ee_babyai_place_agent(draft, hub(draft));
    ee_babyai_connect(draft, 0);
}

const ee_babyai_level ee_babyai_find_object = {find_object, FIELDS(ROOM), .steps_per_square = 20,
                                               .clauses = 1};

/* Locks */

/* Connects and fills the rooms other than the locked one, and puts the agent in one of them. */
static void fill_open_rooms(ee_babyai_draft *draft, unsigned barred_colours, int objects) {
    const ee_grid_rooms *rooms = &draft->rooms;
    ee_babyai_connect(draft, barred_colours);
    for (int i = 0; i < rooms->columns * rooms->rows; i++) {
        const int room = i % rooms->rows * rooms->columns + i / rooms->rows;
        ee_babyai_add_objects(draft, room, room == draft->locked_room ? 0 : objects, false);
    }
    ee_babyai_place_agent(draft, DRAWN);
    require_reach(draft);
}

static void go_to_locked(ee_babyai_draft *draft) {
    ee_babyai_lock_room(draft, ee_babyai_draw_room(draft), DRAWN);
    fill_open_rooms(draft, 0, 2);
    ask(draft, EE_BABYAI_GO_TO, *ee_babyai_add_objects(draft, draft->locked_room, 1, false));
}

static void unlock(ee_babyai_draft *draft) {
    const int door = ee_babyai_lock_room(draft, ee_babyai_draw_room(draft), DRAWN);
    fill_open_rooms(draft, ee_babyai_toss(draft) ? 1U << colour_at(draft, door) : 0, 3);
    ask(draft, EE_BABYAI_OPEN, door);
}

const ee_babyai_level ee_babyai_go_to_locked = {go_to_locked, FIELDS(MAZE), .clauses = 1,
                                                .needs_two_rooms = true};
const ee_babyai_level ee_babyai_unlock = {unlock, FIELDS(MAZE), .clauses = 1,
                                          .needs_two_rooms = true};

static void unlock_local(ee_babyai_draft *draft) {
    const int door = ee_babyai_add_door(draft, hub(draft), DRAWN, LOCKED, DRAWN);
    ee_babyai_add_object(draft, hub(draft), EE_GRID_KEY, colour_at(draft, door));
    ee_babyai_add_objects(draft, hub(draft), draft->settings->babyai.distractors ? 3 : 0, true);
    ee_babyai_place_agent(draft, hub(draft));
    ask_by_kind(draft, EE_BABYAI_OPEN, door);
}

const ee_babyai_level ee_babyai_unlock_local = {
    unlock_local, FIELDS(ROOM, AROUND_HUB, FLAG("distractors")), .clauses = 1};

/* The state's prize is what the box holds. */
static void key_in_box(ee_babyai_draft *draft) {
    const int door = ee_babyai_add_door(draft, hub(draft), DRAWN, LOCKED, DRAWN);
    draft->board->state->prize = EE_GRID_CELL(EE_GRID_KEY, colour_at(draft, door));
    ee_babyai_add_object(draft, hub(draft), EE_GRID_BOX, DRAWN);
    ee_babyai_place_agent(draft, hub(draft));
    ask_by_kind(draft, EE_BABYAI_OPEN, door);
}

const ee_babyai_level ee_babyai_key_in_box = {key_in_box, FIELDS(ROOM, AROUND_HUB), .clauses = 1};

static void unlock_pickup(ee_babyai_draft *draft) {
    const int box = ee_babyai_add_object(draft, 1, EE_GRID_BOX, DRAWN);
    const int door = ee_babyai_add_door(draft, 0, EAST, LOCKED, DRAWN);
    if (draft->settings->blocked) {
        ee_grid_rooms_block(&draft->rooms, 0, EAST,
                            EE_GRID_CELL(EE_GRID_BALL, ee_grid_draw_colour(draft->board)));
        ask_by_kind(draft, EE_BABYAI_PICK_UP, box);
    } else {
        ask(draft, EE_BABYAI_PICK_UP, box);
    }
    ee_babyai_add_object(draft, 0, EE_GRID_KEY, colour_at(draft, door));
    ee_babyai_add_objects(draft, DRAWN, draft->settings->babyai.distractors ? 4 : 0, true);
    ee_babyai_place_agent(draft, 0);
}

const ee_babyai_level ee_babyai_unlock_pickup = {unlock_pickup, FIELDS(FLAG("distractors")),
                                                 .clauses = 1};
const ee_babyai_level ee_babyai_blocked_unlock_pickup = {unlock_pickup, .steps_per_square = 16,
                                                         .clauses = 1};

static void unlock_to_unlock(ee_babyai_draft *draft) {
    int colours[2];
    draw_colours(draft, colours, 2);
    for (int room = 0; room < 2; room++) {
        ee_babyai_add_door(draft, room, EAST, LOCKED, colours[room]);
        ee_babyai_add_object(draft, 2 - room, EE_GRID_KEY, colours[room]);
    }
    ask_by_kind(draft, EE_BABYAI_PICK_UP, ee_babyai_add_object(draft, 0, EE_GRID_BALL, DRAWN));
    ee_babyai_place_agent(draft, 1);
}

const ee_babyai_level ee_babyai_unlock_to_unlock = {unlock_to_unlock, .steps_per_square = 30,
                                                    .clauses = 1};

static void key_corridor(ee_babyai_draft *draft) {
    const int rows = draft->rooms.rows;
    const int columns = draft->rooms.columns;
    ee_grid_open_corridor(draft->board);
    const int room = ee_babyai_draw(draft, rows) * columns + 2;
    const int door = ee_babyai_add_door(draft, room, WEST, LOCKED, DRAWN);
    const int kind = EE_GRID_KEY + draft->settings->object_type;
    ask_by_kind(draft, EE_BABYAI_PICK_UP, ee_babyai_add_object(draft, room, kind, DRAWN));
    ee_babyai_add_object(draft, ee_babyai_draw(draft, rows) * columns, EE_GRID_KEY,
                         colour_at(draft, door));
    ee_babyai_place_agent(draft, rows / 2 * columns + 1);
    ee_babyai_connect(draft, 0);
}

const ee_babyai_level ee_babyai_key_corridor = {key_corridor, ee_grid_corridor_fields,
                                                .steps_per_square = 30, .clauses = 1};
