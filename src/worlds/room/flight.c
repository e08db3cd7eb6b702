/* The world "room": a body with thrust must find the charging station. See
 * docs/experiments/rooms.md. */
#include "base/splitmix64.h"
#include "contract/world.h"
#include "worlds/room/backend.h"
#include "worlds/room/package.h"
#include "worlds/room/picture.h"

#include <stdlib.h>

enum {
    STEPS_A_TURN = 50,
    THRUST_UN = 2000000,
    WEIGHT_UN = 981000,
    DEFAULT_TURNS = 400,
    MOST_TURNS = 20000,
    MOST_PACKAGES = 1000,
    MOST_LANES = 256,
    SCATTER = 150 /* millimetres; the rig stays within the cube that is clear at the spawn */
};

typedef struct flight_world {
    ee_world base;
    const json_t *entry;
    const ee_host *host;
    const char *splits;
    size_t turns;
    size_t room_count;
    ee_room *rooms; /* the user's, if any */
    size_t lanes;
    ee_backend backends[MOST_LANES];
} flight_world;

typedef struct flight {
    size_t lane; /* counted from 1; 0 until the first reset */
    ee_room room;
    bool docked, lost;
    size_t collisions;
    double metres;
    size_t length;
    ee_point path[];
} flight;

/* The children of the observation space, in order. */
enum {
    CONTACT,
    POSITION,
    RANGES,
    VELOCITY
};

static void put_metres(const ee_world *world, ee_step *out, size_t child, const int64_t *micros,
                       size_t count) {
    const ee_space *space = world->observation_space->children[child];
    for (size_t i = 0; i < count; i++) {
        const double value = fmin(fmax((double)micros[i] / 1e6, *space->low), *space->high);
        ee_element_set(EE_FLOAT32, (char *)out->observation + space->offset, i, value);
    }
}

static double metres_between(ee_point a, ee_point b) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double gap = a.at[axis] - b.at[axis];
        sum += gap * gap;
    }
    return sqrt(sum) / 1000;
}

static void judge(flight *state, const ee_rig *rig) {
    const ee_room *room = &state->room;
    const uint64_t station = UINT64_C(1) << ee_room_find(room, EE_ROLE_STATION);
    const uint64_t floor = UINT64_C(1) << ee_room_find(room, EE_ROLE_FLOOR);
    const ee_point here = state->path[state->length - 1];
    const ee_box place = ee_box_around(here, (ee_point){{0}});
    state->docked = rig->touching & station;
    state->lost = !state->docked && !ee_box_in_bounds(&place);
    state->collisions += (rig->touching & ~station & ~floor) != 0;
    state->metres += state->length > 1 ? metres_between(state->path[state->length - 2], here) : 0;
}

static ee_status fly(flight_world *self, flight *state, ee_step *out, int steps,
                     const int32_t *force) {
    ee_rig rig;
    ee_rig_senses senses;
    EE_TRY(ee_backend_step(&self->backends[state->lane - 1], &rig, &senses, steps, force));
    int64_t travelled[3];
    for (int axis = 0; axis < 3; axis++) {
        state->path[state->length].at[axis] = (int32_t)(rig.position_um[axis] / 1000);
        travelled[axis] = rig.position_um[axis] - INT64_C(1000) * state->room.spawn.at[axis];
    }
    state->length++;
    judge(state, &rig);
    const size_t contact = self->base.observation_space->children[CONTACT]->offset;
    ee_element_set(EE_INT64, (char *)out->observation + contact, 0, rig.touching != 0);
    put_metres(&self->base, out, POSITION, travelled, 3);
    put_metres(&self->base, out, RANGES, senses.ranges_um, EE_RAY_COUNT);
    put_metres(&self->base, out, VELOCITY, senses.velocity_um_s, 3);
    return EE_OK;
}

static ee_status choose_room(const flight_world *self, ee_room *room, uint64_t seed) {
    if (!self->room_count) {
        return ee_room_generate(room, self->splits[seed % strlen(self->splits)], seed);
    }
    /* Without the scatter, all episodes in one room would be copies of each other. */
    *room = self->rooms[seed % self->room_count];
    for (int axis = 0; axis < 2; axis++) {
        room->spawn.at[axis] += (int32_t)ee_splitmix64_below(&seed, 2 * SCATTER + 1) - SCATTER;
    }
    return EE_OK;
}

static ee_status reset(ee_world *world, void *memory, ee_step *out, uint64_t seed) {
    flight_world *self = (flight_world *)world;
    flight *state = memory;
    if (!state->lane && self->lanes == MOST_LANES) {
        return ee_fail(EE_BAD_INPUT, "batch_too_wide",
                       "each room of a batch is a process; use at most %d at once", MOST_LANES);
    }
    const size_t lane = state->lane ? state->lane : ++self->lanes;
    *state = (flight){.lane = lane};
    EE_TRY(choose_room(self, &state->room, seed));
    EE_TRY(ee_backend_open(&self->backends[lane - 1], self->entry, self->host));
    json_auto_t *scene = NULL;
    EE_TRY(ee_backend_load(&self->backends[lane - 1], &scene, &state->room));
    /* Sensors are read after a step, so the episode starts with a millisecond of hovering. */
    return fly(self, state, out, 1, (const int32_t[]){0, 0, WEIGHT_UN});
}

static ee_status step(ee_world *world, void *memory, ee_step *out, const void *action) {
    flight_world *self = (flight_world *)world;
    flight *state = memory;
    int32_t force[3];
    for (size_t axis = 0; axis < 3; axis++) {
        force[axis] = (int32_t)lround(ee_element_get(EE_FLOAT32, action, axis) * THRUST_UN);
    }
    EE_TRY(fly(self, state, out, STEPS_A_TURN, force));
    out->reward = state->docked;
    out->terminated = state->docked || state->lost;
    out->truncated = !out->terminated && state->length > self->turns;
    return EE_OK;
}

static void measure(const ee_world *world, const void *memory, double *out) {
    (void)world;
    const flight *state = memory;
    const ee_box *station = &state->room.models[ee_room_find(&state->room, EE_ROLE_STATION)].box;
    const double left = metres_between(state->path[state->length - 1], ee_box_centre(station));
    out[0] = state->docked;
    out[1] = (double)state->collisions;
    out[2] = state->lost;
    out[3] = round(state->metres * 1000) / 1000;
    out[4] = round(left * 1000) / 1000;
}

static void hash_start(const ee_world *world, const void *memory, ee_hasher *hasher) {
    const flight_world *self = (const flight_world *)world;
    const flight *state = memory;
    ee_hash_add(hasher, self->backends[state->lane - 1].world.bytes, EE_DIGEST_SIZE);
}

static void draw_text(const ee_world *world, const void *memory, ee_buffer *out) {
    (void)world;
    const flight *state = memory;
    ee_room_draw_text(out, &state->room, state->path, state->length);
}

static ee_status draw_rgb(const ee_world *world, const void *memory, uint8_t **pixels,
                          size_t *width, size_t *height) {
    (void)world;
    const flight *state = memory;
    return ee_room_draw_rgb(pixels, width, height, &state->room, state->path, state->length);
}

static ee_status environment(ee_world *world, json_t **out) {
    flight_world *self = (flight_world *)world;
    EE_TRY(ee_backend_open(&self->backends[0], self->entry, self->host));
    return ee_backend_environment(out, &self->backends[0], self->host);
}

static void release(ee_world *world) {
    flight_world *self = (flight_world *)world;
    for (size_t i = 0; i < MOST_LANES; i++) {
        ee_backend_close(&self->backends[i]);
    }
    free(self->rooms);
}

static ee_status load_rooms(flight_world *self, const json_t *paths) {
    self->room_count = json_array_size(paths);
    EE_NEW(self->rooms, self->room_count);
    for (size_t i = 0; i < self->room_count; i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        ee_package package;
        EE_TRY(ee_package_load(&package, ee_path_join(self->host->base, path).text));
        self->rooms[i] = package.room;
    }
    return EE_OK;
}

static ee_space *vector_space(size_t size, double low, double high) {
    return ee_space_box(EE_FLOAT32, 1, &size, low, high);
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    static const ee_world_methods methods = {.reset = reset,
                                             .step = step,
                                             .measure = measure,
                                             .release = release,
                                             .hash_start = hash_start,
                                             .draw_text = draw_text,
                                             .draw_rgb = draw_rgb,
                                             .environment = environment};
    flight_world *self;
    EE_NEW(self, 1);
    ee_world *world = *out = &self->base;
    world->methods = &methods;
    self->entry = entry;
    self->host = host;
    self->splits = ee_json_text(entry, "splits", "ABC");
    self->turns = (size_t)ee_json_int(entry, "max_steps", DEFAULT_TURNS);
    world->state_size = sizeof(flight) + (self->turns + 1) * sizeof(ee_point);
    world->action_space = vector_space(3, -1, 1);
    world->observation_space = ee_space_group(
        4, (const char *[]){"contact", "position", "ranges", "velocity"},
        (ee_space *[]){ee_space_discrete(2, 0), vector_space(3, -20, 20),
                       vector_space(EE_RAY_COUNT, 0, EE_RAY_METRES), vector_space(3, -50, 50)});
    EE_TRY(ee_world_check_spaces(world));
    return load_rooms(self, json_object_get(entry, "packages"));
}

static ee_status describe_rooms(ee_world_facts *facts, const json_t *entry) {
    const char *splits = ee_json_text(entry, "splits", "ABC");
    const json_t *packages = json_object_get(entry, "packages");
    if (!splits[0] || splits[strspn(splits, "ABC")]) {
        return ee_at("splits",
                     ee_fail(EE_BAD_INPUT, "unknown_value",
                             "give one or more of the letters A, B and C, such as \"AB\""));
    }
    if (packages && json_object_get(entry, "splits")) {
        return ee_at("splits", ee_fail(EE_BAD_INPUT, "conflicting_keys",
                                       "rooms come from \"splits\" or from \"packages\"; for both, "
                                       "make two worlds"));
    }
    if (packages && (json_array_size(packages) == 0 || json_array_size(packages) > MOST_PACKAGES)) {
        return ee_at("packages",
                     ee_fail(EE_BAD_INPUT, "out_of_range", "list 1 to %d folders", MOST_PACKAGES));
    }
    for (size_t i = 0; i < json_array_size(packages); i++) {
        const char *path = json_string_value(json_array_get(packages, i));
        EE_TRY(ee_at("packages", ee_at_index(i, ee_inputs_add(facts->inputs, path))));
    }
    return EE_OK;
}

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    const double turns = (double)ee_json_int(entry, "max_steps", DEFAULT_TURNS);
    facts->steps.high = turns;
    facts->episode_return.low = 0;
    facts->episode_return.high = 1;
    EE_TRY(ee_metrics_add(&facts->metrics, "collisions", 0, turns));
    EE_TRY(ee_metrics_add(&facts->metrics, "left_room", 0, 1));
    EE_TRY(ee_metrics_add(&facts->metrics, "path_metres", 0, INFINITY));
    EE_TRY(ee_metrics_add(&facts->metrics, "metres_to_station", 0, 30));
    return describe_rooms(facts, entry);
}

static const char *id_at(size_t index) {
    return index == 0 ? "room" : NULL;
}

static const ee_field fields[] = {{"id", EE_FIELD_TEXT, true},
                                  {"backend", EE_FIELD_TEXT, .choices = ee_engine_names},
                                  {"splits", EE_FIELD_TEXT},
                                  {"packages", EE_FIELD_TEXTS},
                                  {"max_steps", EE_FIELD_INT, false, 1, MOST_TURNS},
                                  {"limits", EE_FIELD_OBJECT, .fields = ee_limits_fields},
                                  {0}};

const ee_world_kind ee_room_world = {
    .key = "id",
    .fields = fields,
    .rules = 1,
    .foreign = true,
    .id_at = id_at,
    .describe = describe,
    .open = open_world,
};
