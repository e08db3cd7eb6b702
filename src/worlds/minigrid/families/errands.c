/* One room, and a mission that names an object: Fetch, GoToDoor, GoToObject and PutNear. */
#include "worlds/minigrid/family.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OBJECT_COUNT = 3 * EE_GRID_COLOUR_COUNT, /* keys, balls and boxes */
    FETCH_OBJECT_COUNT = 2 * EE_GRID_COLOUR_COUNT,
    FETCH_LIMIT = 4096,
    ENDING_ACTIONS = 1 << EE_MINIGRID_TOGGLE | 1 << EE_MINIGRID_DONE
};

static const char *const fetch_verbs[] = {"get", "go get", "fetch", "go fetch", "you must fetch"};

/* An object's number counts its kind, then its colour. */
static int draw_object(ee_grid_builder *board, int kinds) {
    const int kind = ee_grid_draw(board, 0, kinds);
    return kind * EE_GRID_COLOUR_COUNT + (int)ee_grid_draw_colour(board);
}

static uint8_t cell_of(int object) {
    return EE_GRID_CELL(EE_GRID_KEY + object / EE_GRID_COLOUR_COUNT, object % EE_GRID_COLOUR_COUNT);
}

static const char *colour_name(unsigned object) {
    return ee_grid_colour_names[object % EE_GRID_COLOUR_COUNT];
}

static const char *kind_name(unsigned object) {
    return ee_grid_object_names[object / EE_GRID_COLOUR_COUNT];
}

static ee_status plan_objects(ee_minigrid *model) {
    return ee_grid_plan_square(model, 5);
}

static void start_fetch(ee_grid_builder *board) {
    uint8_t objects[FETCH_LIMIT];
    const int count = board->settings->count;
    for (int i = 0; i < count; i++) {
        objects[i] = (uint8_t)draw_object(board, 2);
        ee_grid_place(board, ee_grid_whole(board), cell_of(objects[i]));
    }
    ee_grid_place_agent(board, ee_grid_whole(board));
    const int wanted = objects[ee_grid_draw(board, 0, count)];
    const int verb = ee_grid_draw(board, 0, EE_COUNT(fetch_verbs));
    board->state->prize = cell_of(wanted);
    board->state->mission = (uint16_t)(verb * FETCH_OBJECT_COUNT + wanted);
}

static ee_minigrid_outcome fetch_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                       unsigned action) {
    const ee_minigrid_outcome outcome = ee_grid_act(model, state, action);
    return state->carried ? ee_grid_finish(model, state, state->carried == state->prize) : outcome;
}

static void phrase_fetch(const ee_minigrid *model, unsigned mission, char *out) {
    (void)model;
    const unsigned object = mission % FETCH_OBJECT_COUNT;
    snprintf(out, EE_MINIGRID_MISSION_SIZE, "%s a %s %s", fetch_verbs[mission / FETCH_OBJECT_COUNT],
             colour_name(object), kind_name(object));
}

const ee_grid_family ee_grid_fetch = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 3),
                                 {"numObjs", EE_FIELD_INT, .low = 1, .high = FETCH_LIMIT},
                                 {0}},
    .plan = plan_objects,
    .scenery = ee_grid_outer_wall,
    .start = start_fetch,
    .rules = fetch_rules,
    .phrase = phrase_fetch,
    .mission_count = EE_COUNT(fetch_verbs) * FETCH_OBJECT_COUNT,
    .see_through = true};

/* From here on, the first mark is where the mission's target stood at the start. */

static ee_grid_point offset_from_mark(const ee_minigrid *model, const ee_minigrid_state *state) {
    return (ee_grid_point){state->x - state->marks[0] % model->width,
                           state->y - state->marks[0] / model->width};
}

static ee_minigrid_outcome go_to_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                       unsigned action) {
    const ee_minigrid_outcome outcome = ee_grid_act(model, state, action);
    if (!(ENDING_ACTIONS >> action & 1)) {
        return outcome;
    }
    const ee_grid_point offset = offset_from_mark(model, state);
    return ee_grid_finish(model, state,
                          action == EE_MINIGRID_DONE && abs(offset.x) + abs(offset.y) == 1);
}

static ee_status plan_go_to_door(ee_minigrid *model) {
    return ee_grid_plan_square(model, 4);
}

static void start_go_to_door(ee_grid_builder *board) {
    ee_grid_window room = {0};
    room.width = ee_grid_draw(board, 5, board->width + 1);
    room.height = ee_grid_draw(board, 5, board->height + 1);
    ee_grid_wall_in(board, room);
    ee_grid_point doors[4] = {{0, 0}, {0, room.height - 1}, {0, 0}, {room.width - 1, 0}};
    doors[0].x = ee_grid_draw(board, 2, room.width - 2);
    doors[1].x = ee_grid_draw(board, 2, room.width - 2);
    doors[2].y = ee_grid_draw(board, 2, room.height - 2);
    doors[3].y = ee_grid_draw(board, 2, room.height - 2);
    unsigned taken = 0;
    for (int i = 0; i < 4;) {
        const ee_grid_colour colour = ee_grid_draw_colour(board);
        ee_grid_put(board, doors[i].x, doors[i].y, EE_GRID_CELL(EE_GRID_CLOSED_DOOR, colour));
        i += !(taken >> colour & 1);
        taken |= 1U << colour;
    }
    ee_grid_place_agent(board, room);
    board->state->marks[0] = ee_grid_square(board, doors[ee_grid_draw(board, 0, 4)]);
    board->state->mission = ee_grid_colour_of(board->cells[board->state->marks[0]]);
}

static void phrase_go_to_door(const ee_minigrid *model, unsigned mission, char *out) {
    (void)model;
    snprintf(out, EE_MINIGRID_MISSION_SIZE, "go to the %s door", colour_name(mission));
}

const ee_grid_family ee_grid_go_to_door = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 5), {0}},
    .plan = plan_go_to_door,
    .start = start_go_to_door,
    .rules = go_to_rules,
    .watched = {ENDING_ACTIONS, ENDING_ACTIONS},
    .phrase = phrase_go_to_door,
    .mission_count = EE_GRID_COLOUR_COUNT,
    .see_through = true};

typedef struct scattered {
    int objects[OBJECT_COUNT];
    ee_grid_point points[OBJECT_COUNT];
} scattered;

static bool touches(ee_grid_point point, const ee_grid_point *others, int count) {
    bool found = false;
    for (int i = 0; i < count; i++) {
        found |= abs(point.x - others[i].x) <= 1 && abs(point.y - others[i].y) <= 1;
    }
    return found;
}

/* Places objects that all differ, and then the agent. */
static void scatter(ee_grid_builder *board, scattered *out, bool apart) {
    const ee_grid_window whole = ee_grid_whole(board);
    const int patience = ee_grid_patience(whole);
    unsigned taken = 0;
    for (int i = 0; i < board->settings->count; i++) {
        do {
            out->objects[i] = draw_object(board, 3);
        } while (taken >> out->objects[i] & 1);
        taken |= 1U << out->objects[i];
        int tries = 0;
        do {
            out->points[i] = ee_grid_find(board, whole, 0, patience);
            board->failed |= ++tries > patience;
        } while (apart && !board->failed && touches(out->points[i], out->points, i));
        ee_grid_put(board, out->points[i].x, out->points[i].y, cell_of(out->objects[i]));
    }
    ee_grid_place_agent(board, whole);
}

static void start_go_to_object(ee_grid_builder *board) {
    scattered all = {0};
    scatter(board, &all, false);
    const int target = ee_grid_draw(board, 0, board->settings->count);
    board->state->marks[0] = ee_grid_square(board, all.points[target]);
    board->state->mission = (uint16_t)all.objects[target];
}

static void phrase_go_to_object(const ee_minigrid *model, unsigned mission, char *out) {
    (void)model;
    snprintf(out, EE_MINIGRID_MISSION_SIZE, "go to the %s %s", colour_name(mission),
             kind_name(mission));
}

const ee_grid_family ee_grid_go_to_object = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 3),
                                 {"numObjs", EE_FIELD_INT, .low = 1, .high = OBJECT_COUNT},
                                 {0}},
    .plan = plan_objects,
    .scenery = ee_grid_outer_wall,
    .start = start_go_to_object,
    .rules = go_to_rules,
    .watched = {ENDING_ACTIONS, ENDING_ACTIONS},
    .phrase = phrase_go_to_object,
    .mission_count = OBJECT_COUNT,
    .see_through = true};

static ee_status plan_put_near(ee_minigrid *model) {
    EE_TRY(ee_grid_plan_square(model, 0));
    model->max_steps = (uint32_t)(5 * model->width);
    return EE_OK;
}

static void start_put_near(ee_grid_builder *board) {
    scattered all = {0};
    scatter(board, &all, true);
    const int moved = ee_grid_draw(board, 0, board->settings->count);
    int target = moved;
    while (target == moved) {
        target = ee_grid_draw(board, 0, board->settings->count);
    }
    board->state->prize = cell_of(all.objects[moved]);
    board->state->marks[0] = ee_grid_square(board, all.points[target]);
    board->state->mission = (uint16_t)(all.objects[moved] * OBJECT_COUNT + all.objects[target]);
}

static ee_minigrid_outcome put_near_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                          unsigned action) {
    const bool was_carrying = state->carried != 0;
    const ee_minigrid_outcome outcome = ee_grid_act(model, state, action);
    if (action == EE_MINIGRID_PICKUP && state->carried && state->carried != state->prize) {
        return ee_grid_finish(model, state, false);
    }
    if (action == EE_MINIGRID_DROP && was_carrying) {
        const ee_grid_point offset = offset_from_mark(model, state);
        const bool near = abs(offset.x + ee_grid_step_x(state->heading)) <= 1 &&
                          abs(offset.y + ee_grid_step_y(state->heading)) <= 1;
        return ee_grid_finish(model, state, near && !state->carried);
    }
    return outcome;
}

static void phrase_put_near(const ee_minigrid *model, unsigned mission, char *out) {
    (void)model;
    const unsigned moved = mission / OBJECT_COUNT;
    const unsigned target = mission % OBJECT_COUNT;
    snprintf(out, EE_MINIGRID_MISSION_SIZE, "put the %s %s near the %s %s", colour_name(moved),
             kind_name(moved), colour_name(target), kind_name(target));
}

const ee_grid_family ee_grid_put_near = {
    .fields = (const ee_field[]){EE_GRID_SIDE_FIELD("size", 3),
                                 {"numObjs", EE_FIELD_INT, .low = 2, .high = OBJECT_COUNT},
                                 {0}},
    .plan = plan_put_near,
    .scenery = ee_grid_outer_wall,
    .start = start_put_near,
    .rules = put_near_rules,
    .watched = {0, 1 << EE_MINIGRID_PICKUP | 1 << EE_MINIGRID_DROP},
    .phrase = phrase_put_near,
    .mission_count = OBJECT_COUNT * OBJECT_COUNT,
    .see_through = true};
