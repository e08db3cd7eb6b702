/* MiniGrid in protocols: {"id": "MiniGrid-DoorKey-8x8-v0", "options": {"max_steps": 200}}. */
#include "contract/world.h"
#include "worlds/minigrid/kernels/kernels.h"

_Static_assert((int)EE_STEPS_AT_ONCE <= EE_GRID_KERNEL_WORLDS, "one call of a kernel serves");

typedef struct grid_world {
    ee_world base;
    ee_minigrid *model;
    const ee_space *direction, *image, *mission;
    uint8_t *states, *images; /* for the kernels, which take these side by side */
} grid_world;

/* After the grid's own state come a byte for whether the last step was a success, and the mission
 * as a value of its space. */
static size_t success_offset(const grid_world *world) {
    return world->model->state_size;
}

static size_t mission_offset(const grid_world *world) {
    return success_offset(world) + 1;
}

/* All of an observation but its image. */
static void observe_rest(const grid_world *world, const ee_minigrid_state *state, uint8_t *out) {
    const int64_t direction = state->heading;
    memcpy(out + world->direction->offset, &direction, sizeof direction);
    memcpy(out + world->mission->offset, (const uint8_t *)state + mission_offset(world),
           world->mission->size);
}

static void observe(const grid_world *world, const ee_minigrid_state *state, uint8_t *out) {
    ee_minigrid_observe(world->model, state, out + world->image->offset);
    observe_rest(world, state, out);
}

static void report(const grid_world *world, void *state, ee_step *out,
                   ee_minigrid_outcome outcome) {
    ((uint8_t *)state)[success_offset(world)] = outcome.reward > 0;
    out->reward = outcome.reward;
    out->terminated = outcome.terminated;
    out->truncated = outcome.truncated;
}

static ee_status reset(ee_world *base, void *state, ee_step *out, uint64_t seed) {
    const grid_world *world = (grid_world *)base;
    EE_TRY(ee_minigrid_reset(world->model, state, seed));
    ((uint8_t *)state)[success_offset(world)] = false;
    char mission[EE_MINIGRID_MISSION_SIZE];
    ee_minigrid_mission(world->model, state, mission);
    ee_text_value_set(world->mission, (uint8_t *)state + mission_offset(world), mission,
                      strlen(mission));
    observe(world, state, out->observation);
    return EE_OK;
}

static ee_status step(ee_world *base, void *state, ee_step *out, const void *action) {
    const grid_world *world = (grid_world *)base;
    int64_t number;
    memcpy(&number, action, sizeof number);
    report(world, state, out, ee_minigrid_step(world->model, state, (unsigned)number));
    observe(world, state, out->observation);
    return EE_OK;
}

static void step_many(ee_world *base, const ee_step_order *orders, size_t count) {
    const grid_world *world = (grid_world *)base;
    const ee_minigrid *model = world->model;
    const size_t size = model->state_size;
    int64_t actions[EE_STEPS_AT_ONCE] = {0};
    for (size_t i = 0; i < count; i++) {
        memcpy(world->states + i * size, orders[i].state, size);
        memcpy(&actions[i], orders[i].action, sizeof *actions);
    }
    ee_grid_steps steps;
    steps.idle = steps.ending = 0;
    model->step(model, (void *)world->states, count, actions, &steps);
    model->observe(model, (void *)world->states, count, world->images);
    for (size_t i = 0; i < count; i++) {
        uint8_t *observation = orders[i].out->observation;
        memcpy(orders[i].state, world->states + i * size, size);
        memcpy(observation + world->image->offset, world->images + i * world->image->size,
               world->image->size);
        observe_rest(world, orders[i].state, observation);
        if (steps.ending >> i & 1) {
            report(world, orders[i].state, orders[i].out, steps.outcomes[i]);
        }
    }
}

static void measure(const ee_world *base, const void *state, double *out) {
    out[0] = ((const uint8_t *)state)[success_offset((const grid_world *)base)];
}

static void release(ee_world *base) {
    grid_world *world = (grid_world *)base;
    ee_minigrid_free(&world->model);
    free(world->states);
    free(world->images);
}

static void hash_start(const ee_world *base, const void *state, ee_hasher *hasher) {
    ee_minigrid_hash(((const grid_world *)base)->model, state, hasher);
}

static void draw_text(const ee_world *base, const void *state, ee_buffer *out) {
    ee_minigrid_draw_text(((const grid_world *)base)->model, state, out);
}

static ee_status draw_rgb(const ee_world *base, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height) {
    return ee_minigrid_draw_rgb(((const grid_world *)base)->model, state, true, pixels, width,
                                height);
}

static const ee_world_methods methods = {.reset = reset,
                                         .step = step,
                                         .measure = measure,
                                         .release = release,
                                         .step_many = step_many,
                                         .hash_start = hash_start,
                                         .draw_text = draw_text,
                                         .draw_rgb = draw_rgb};

static ee_status open_model(ee_minigrid **out, const json_t *entry) {
    return ee_at("options", ee_minigrid_open(out, ee_json_text(entry, "id", ""),
                                             json_object_get(entry, "options")));
}

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    EE_AUTO(ee_minigrid_free) ee_minigrid *model = NULL;
    EE_TRY(open_model(&model, entry));
    facts->steps.high = model->max_steps;
    facts->episode_return.low = model->action_count < EE_MINIGRID_ACTION_COUNT ? -1 : 0;
    facts->episode_return.high = 1;
    return EE_OK;
}

static ee_status make_spaces(grid_world *world) {
    const ee_minigrid *model = world->model;
    const size_t shape[] = {(size_t)model->view_size, (size_t)model->view_size, 3};
    static const char *const names[] = {"direction", "image", "mission"};
    /* Every step copies and hashes the mission, so its space is kept short. */
    const size_t letters = model->longest_mission ? (size_t)model->longest_mission : 1;
    ee_space *const parts[] = {ee_space_discrete(4, 0), ee_space_box(EE_UINT8, 3, shape, 0, 255),
                               ee_space_text(0, letters, " ,abcdefghijklmnopqrstuvwxyz")};
    world->base.observation_space = ee_space_group(EE_COUNT(parts), names, parts);
    world->base.action_space = ee_space_discrete(model->action_count, 0);
    EE_TRY(ee_world_check_spaces(&world->base));
    world->direction = parts[0];
    world->image = parts[1];
    world->mission = parts[2];
    return EE_OK;
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    (void)host;
    grid_world *world = NULL;
    EE_NEW(world, 1);
    world->base.methods = &methods;
    *out = &world->base;
    EE_TRY(open_model(&world->model, entry));
    EE_TRY(make_spaces(world));
    EE_NEW(world->states, EE_STEPS_AT_ONCE * world->model->state_size);
    EE_NEW(world->images, EE_STEPS_AT_ONCE * world->image->size);
    world->base.state_size = mission_offset(world) + world->mission->size;
    return EE_OK;
}

const ee_world_kind ee_minigrid_kind = {
    .key = "id",
    .fields = (const ee_field[]){{"id", EE_FIELD_TEXT, true}, {"options", EE_FIELD_OBJECT}, {0}},
    .rules = 1,
    .id_at = ee_minigrid_id_at,
    .describe = describe,
    .open = open_world};
