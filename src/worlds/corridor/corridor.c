#include "worlds/corridor/corridor.h"

#include "worlds/arc/play.h"

enum {
    FLOOR = 0,
    WALL = 1,
    PLAYER = 9,
    GOAL = 14,
    ROW = 31,
    LONGEST = EE_ARC_SIDE - 3 /* leaves room for the start and two walls */
};

typedef struct corridor_state {
    ee_arc_play play;
    uint32_t position;
} corridor_state;

static uint32_t length_of(const ee_world *world) {
    return ((const ee_arc_world *)world)->baseline[0];
}

static void draw(corridor_state *state, uint32_t length) {
    ee_arc_view *view = &state->play.view;
    const bool won = state->position == length;
    *view = (ee_arc_view){.state = won ? EE_ARC_WIN : EE_ARC_NOT_FINISHED,
                          .levels_completed = won,
                          .levels = 1,
                          .actions_left = view->actions_left,
                          .frames = 1};
    memset(view->action_mask + EE_ARC_UP, 1, EE_ARC_RIGHT - EE_ARC_UP + 1);
    memset(view->frame, WALL, EE_ARC_CELLS);
    uint8_t *start = view->frame + (size_t)ROW * EE_ARC_SIDE + 1;
    memset(start, FLOOR, length);
    start[length] = GOAL;
    start[state->position] = PLAYER;
}

static ee_status reset(ee_world *world, void *state, ee_step *out, uint64_t seed) {
    (void)seed;
    corridor_state *self = state;
    self->position = 0;
    draw(self, length_of(world));
    ee_arc_play_begin(&self->play, (const ee_arc_world *)world, out);
    return EE_OK;
}

static ee_status step(ee_world *world, void *state, ee_step *out, const void *action) {
    corridor_state *self = state;
    const int64_t id = ((const ee_arc_action *)action)->id;
    if (id == EE_ARC_RESET) {
        self->position = 0;
    } else if (id == EE_ARC_RIGHT) {
        self->position++;
    } else if (id == EE_ARC_LEFT && self->position > 0) {
        self->position--;
    }
    draw(self, length_of(world));
    ee_arc_play_advance(&self->play, out);
    return EE_OK;
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    (void)host;
    static const ee_world_methods methods = {.reset = reset,
                                             .step = step,
                                             .measure = ee_arc_measure,
                                             .veto = ee_arc_refuse,
                                             .draw_text = ee_arc_draw_text,
                                             .draw_rgb = ee_arc_draw_rgb};
    ee_arc_world *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    self->base.state_size = sizeof(corridor_state);
    self->baseline_count = 1;
    self->baseline[0] = (uint32_t)ee_json_int(entry, "corridor", 1);
    *out = &self->base;
    return ee_arc_world_init(self, entry);
}

static const ee_field fields[] = {
    {"corridor", EE_FIELD_INT, true, 1, LONGEST}, EE_ARC_ACTIONS_FIELD, {0}};

const ee_world_kind ee_corridor_world = {
    .key = "corridor",
    .fields = fields,
    .rules = 1,
    .describe = ee_arc_describe,
    .open = open_world,
};
