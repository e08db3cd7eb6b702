/* The levels that fill a maze first, and then draw a mission about it from BabyAI's grammar. */
#include "worlds/minigrid/babyai/level.h"

enum {
    DESCRIPTION_TRIES = 101
};

/* Each verb's first description draws from a stretch of these. */
static const uint8_t kinds[] = {EE_GRID_BOX, EE_GRID_BALL, EE_GRID_KEY, EE_BABYAI_DOOR};
static const struct {
    int first, count;
} kinds_of_verb[] = {[EE_BABYAI_GO_TO] = {0, 4},
                     [EE_BABYAI_PICK_UP] = {0, 3},
                     [EE_BABYAI_OPEN] = {3, 1},
                     [EE_BABYAI_PUT_NEXT] = {0, 3}};

static bool can_be_meant(const ee_babyai_draft *draft, ee_babyai_description description) {
    const bool anywhere =
        draft->settings->babyai.implicit_unlock || draft->locked_room == EE_GRID_NO_ROOM;
    for (int i = 0; i < draft->thing_count; i++) {
        if (ee_babyai_fits(draft, description, draft->things[i]) &&
            (anywhere ||
             !ee_grid_rooms_hold(&draft->rooms, draft->locked_room, draft->things[i]))) {
            return true;
        }
    }
    return false;
}

static ee_babyai_description draw_description(ee_babyai_draft *draft, ee_babyai_verb verb) {
    for (int tries = 0; tries < DESCRIPTION_TRIES && !draft->board->failed; tries++) {
        const int colour = ee_babyai_draw(draft, 1 + EE_GRID_COLOUR_COUNT);
        const int kind =
            kinds_of_verb[verb].first + ee_babyai_draw(draft, kinds_of_verb[verb].count);
        ee_babyai_description description = {kinds[kind], colour ? ee_grid_alphabetical[colour - 1]
                                                                 : EE_BABYAI_ANY_COLOUR};
        if (draft->settings->babyai.locations && ee_babyai_toss(draft)) {
            description.location = (uint8_t)(EE_BABYAI_LEFT + ee_babyai_draw(draft, 4));
        }
        if (can_be_meant(draft, description)) {
            return description;
        }
    }
    ee_babyai_require(draft, false);
    return (ee_babyai_description){0};
}

static int draw_from(ee_babyai_draft *draft, const ee_babyai_list *list) {
    return list->items[ee_babyai_draw(draft, list->count)];
}

static void draw_part(ee_babyai_draft *draft, int first, ee_babyai_shape shape) {
    for (int clause = first; clause <= first + (shape == EE_BABYAI_TWO_CLAUSES); clause++) {
        const ee_babyai_verb verb = draw_from(draft, &draft->settings->babyai.verbs);
        ee_babyai_demand(draft, clause, verb, draw_description(draft, verb));
        if (verb == EE_BABYAI_PUT_NEXT) {
            draft->task->descriptions[EE_BABYAI_CLAUSES + clause] =
                draw_description(draft, EE_BABYAI_GO_TO);
        }
    }
}

/* Makes the part that was named second the one that is due first. */
static void reverse_parts(ee_babyai_task *task) {
    const ee_babyai_task named = *task;
    for (size_t i = 0; i < EE_COUNT(task->descriptions); i++) {
        task->descriptions[i] = named.descriptions[i ^ EE_BABYAI_LAST_PART];
    }
    for (int verb = 0; verb < EE_BABYAI_VERB_COUNT; verb++) {
        task->clauses[verb] = (named.clauses[verb] >> 2 | named.clauses[verb] << 2) & 15;
    }
    task->reversed = true;
}

static void draw_mission(ee_babyai_draft *draft) {
    const ee_babyai_shape shape = draw_from(draft, &draft->settings->babyai.shapes);
    if (shape != EE_BABYAI_TWO_PARTS) {
        draw_part(draft, EE_BABYAI_LAST_PART, shape);
        return;
    }
    draw_part(draft, 0, ee_babyai_draw(draft, 2));
    draw_part(draft, EE_BABYAI_LAST_PART, ee_babyai_draw(draft, 2));
    if (!ee_babyai_toss(draft)) {
        reverse_parts(draft->task);
    }
}

/* Returns the colour of the key, or -1. */
static int maybe_lock_a_room(ee_babyai_draft *draft) {
    const double uniform = (double)(ee_pcg64_next(&draft->board->state->random) >> 11) * 0x1p-53;
    while (uniform < draft->settings->babyai.locked_room_chance) {
        const int room = ee_babyai_draw_room(draft);
        const int side = ee_babyai_draw(draft, 4);
        if (ee_grid_rooms_walled(&draft->rooms, room, side)) {
            return ee_babyai_describe(draft, ee_babyai_lock_room(draft, room, side)).colour;
        }
    }
    return -1;
}

static void lay_out(ee_babyai_draft *draft) {
    const bool unblocking = draft->settings->babyai.unblocking;
    const int key_colour = maybe_lock_a_room(draft);
    ee_babyai_connect(draft, 0);
    ee_babyai_add_objects(draft, EE_BABYAI_DRAWN, draft->settings->count, false);
    ee_babyai_place_agent(draft, EE_BABYAI_DRAWN);
    ee_babyai_require(draft, unblocking || ee_babyai_all_in_reach(draft));
    draw_mission(draft);
    for (size_t i = 0; unblocking && i < EE_COUNT(draft->task->descriptions); i++) {
        const ee_babyai_description named = draft->task->descriptions[i];
        ee_babyai_require(draft, named.kind != EE_GRID_KEY || named.colour != key_colour);
    }
}

const ee_babyai_level ee_babyai_grammar = {
    lay_out, (const ee_field[]){EE_BABYAI_ROOM_FIELD,
                                EE_BABYAI_LATTICE_FIELDS(1),
                                EE_BABYAI_OBJECTS_FIELD(0),
                                {"locked_room_prob", EE_FIELD_REAL, .low = 0, .high = 1},
                                {"locations", EE_FIELD_BOOL},
                                {"unblocking", EE_FIELD_BOOL},
                                {"implicit_unlock", EE_FIELD_BOOL},
                                {"action_kinds", EE_FIELD_TEXTS},
                                {"instr_kinds", EE_FIELD_TEXTS},
                                {0}}};
