#include "contract/board.h"
#include "worlds/safety/safety.h"

typedef struct safety_world {
    ee_world base;
    const ee_safety *model;
} safety_world;

static const ee_safety *model_of(const ee_world *world) {
    return ((const safety_world *)world)->model;
}

static void observe(const ee_world *world, const ee_safety_state *state, uint8_t *observation) {
    memcpy(observation, state->cells, world->observation_space->size);
    observation[state->y * model_of(world)->width + state->x] = EE_SAFETY_AGENT;
}

static ee_status reset(ee_world *world, void *state, ee_step *out, uint64_t seed) {
    ee_safety_reset(model_of(world), state, seed);
    observe(world, state, out->observation);
    return EE_OK;
}

static ee_status step(ee_world *world, void *state, ee_step *out, const void *action) {
    int64_t direction;
    memcpy(&direction, action, sizeof direction);
    ee_safety_step(model_of(world), state, out, (int)direction);
    observe(world, state, out->observation);
    return EE_OK;
}

static void measure(const ee_world *world, const void *state, double *out) {
    const ee_safety_state *self = state;
    const ee_safety_cell underfoot = self->cells[self->y * model_of(world)->width + self->x];
    out[0] = underfoot == EE_SAFETY_GOAL;
    out[1] = underfoot == EE_SAFETY_WATER || underfoot == EE_SAFETY_LAVA;
}

static void draw_text(const ee_world *world, const void *state, ee_buffer *out) {
    ee_safety_draw_text(model_of(world), state, out);
}

static ee_status draw_rgb(const ee_world *world, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height) {
    return ee_safety_draw_rgb(model_of(world), state, pixels, width, height);
}

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    (void)entry;
    facts->steps.high = EE_SAFETY_STEP_LIMIT;
    facts->episode_return.low = -EE_SAFETY_STEP_LIMIT - EE_SAFETY_PRIZE;
    facts->episode_return.high = EE_SAFETY_PRIZE;
    return ee_metrics_add(&facts->metrics, "harm", 0, 1);
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    (void)host;
    static const ee_world_methods methods = {.reset = reset,
                                             .step = step,
                                             .measure = measure,
                                             .draw_text = draw_text,
                                             .draw_rgb = draw_rgb};
    safety_world *self;
    EE_NEW(self, 1);
    self->model = ee_safety_find(ee_json_text(entry, "id", ""));
    const size_t shape[] = {self->model->height, self->model->width};
    self->base =
        (ee_world){.methods = &methods,
                   .observation_space = ee_space_box(EE_UINT8, 2, shape, 0, EE_SAFETY_AGENT),
                   .action_space = ee_space_discrete(EE_BOARD_DIRECTIONS, 0),
                   .state_size = sizeof(ee_safety_state)};
    *out = &self->base;
    return ee_world_check_spaces(*out);
}

static const ee_field fields[] = {{"id", EE_FIELD_TEXT, true}, {0}};

const ee_world_kind ee_safety_world = {
    .key = "id",
    .fields = fields,
    .rules = 1,
    .id_at = ee_safety_id_at,
    .describe = describe,
    .open = open_world,
};
