#include "worlds/room/drop.h"

#include "base/clock.h"
#include "worlds/room/canaries.h"
#include "worlds/room/picture.h"

/* There is one backend, so the episode lives here and not in a state. */
typedef struct drop_world {
    ee_world base;
    const json_t *entry;
    const ee_host *host;
    ee_backend backend;
    const void *state;
    ee_drop drop;
    json_t *scene;
    ee_trajectory path;
    double launch_seconds, first_step_at, last_step_at;
} drop_world;

ee_backend *ee_drop_backend(ee_world *world) {
    return &((drop_world *)world)->backend;
}

static void observe(const drop_world *self, ee_step *out) {
    memcpy(out->observation, &self->path.at[self->path.length - 1].time_ns, sizeof(int64_t));
}

static ee_status reset(ee_world *world, void *state, ee_step *out, uint64_t seed) {
    drop_world *self = (drop_world *)world;
    if (seed >= EE_DROP_ROOMS) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "a drop's seed is a room from 0 to %d",
                       EE_DROP_ROOMS - 1);
    }
    if (self->state && self->state != state) {
        return ee_fail(EE_BAD_INPUT, "batch_too_wide", "drops are played one at a time");
    }
    self->state = state;
    ee_child_unpin(self->backend.wire.child);
    const int variant = ee_field_choice(self->entry, "drop", ee_drop_variant_names, 0);
    EE_TRY(ee_drop_prepare(&self->drop, (ee_drop_variant)variant, seed));
    const double start = ee_seconds();
    EE_TRY(ee_backend_open(&self->backend, self->entry, self->host));
    json_decref(self->scene);
    self->scene = NULL;
    EE_TRY(ee_backend_load(&self->backend, &self->scene, &self->drop.package.room));
    self->launch_seconds = ee_seconds() - start;
    ee_child_pin(self->backend.wire.child);

    self->path.length = 1;
    self->path.at[0] = (ee_rig){.time_ns = ee_json_int(self->scene, "time_ns", -1)};
    ee_integers_read(self->path.at[0].position_um, 3,
                     json_object_get(json_object_get(self->scene, "entities_um"), "rig"));
    observe(self, out);
    return EE_OK;
}

static ee_status step(ee_world *world, void *state, ee_step *out, const void *action) {
    (void)state, (void)action;
    drop_world *self = (drop_world *)world;
    if (self->path.length == 1) {
        self->first_step_at = ee_seconds();
    }
    EE_TRY(ee_backend_step(&self->backend, &self->path.at[self->path.length], NULL, 1,
                           (const int32_t[3]){0}));
    out->terminated = self->path.length++ == (size_t)self->drop.steps;
    self->last_step_at = ee_seconds();
    if (out->terminated) {
        ee_child_unpin(self->backend.wire.child);
    }
    observe(self, out);
    return EE_OK;
}

static void measure(const ee_world *world, const void *state, double *out) {
    (void)state;
    const drop_world *self = (const drop_world *)world;
    ee_drop_measure(out, &self->drop, &self->path);
}

/* Looks from outside, so that a canary which the probe did not see is known to have been there. */
static bool process_holds(const drop_world *self, const char *file, const char *canary) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    const ee_path path = ee_path_of("/proc/%d/%s", ee_child_pid(self->backend.wire.child), file);
    return ee_file_read(&text, path.text, 1 << 20) == EE_OK &&
           memmem(text.data, text.size, canary, strlen(canary));
}

static json_t *costs_of(const drop_world *self) {
    const double simulated = (double)self->path.at[self->path.length - 1].time_ns / 1e9;
    const double factor = simulated ? simulated / (self->last_step_at - self->first_step_at) : 0;
    return json_pack("{sfsfsf}", "backend_launch_ms", round(self->launch_seconds * 1e4) / 10,
                     "real_time_factor", round(factor * 100) / 100, "backend_peak_kib",
                     (double)ee_child_usage_of(self->backend.wire.child).peak_kib);
}

static ee_status note(ee_world *world, const void *state, json_t **out) {
    (void)state;
    drop_world *self = (drop_world *)world;
    json_auto_t *last = NULL;
    EE_TRY(ee_backend_look(&self->backend, &last));
    const int canaries = process_holds(self, "environ", EE_CANARY_ENVIRONMENT) +
                         process_holds(self, "cmdline", EE_CANARY_ARGUMENT);
    return ee_json_give(
        out, json_pack("{soso sOsO si so so}", "sdf_sha256", ee_json_hex(&self->drop.package.sdf),
                       "effective_world_sha256", ee_json_hex(&self->backend.world), "first_scene",
                       self->scene, "last_scene", last, "canaries_planted", canaries, "trajectory",
                       ee_trajectory_json(&self->path), "host", costs_of(self)));
}

static void hash_start(const ee_world *world, const void *state, ee_hasher *hasher) {
    (void)state;
    ee_hash_add(hasher, ((const drop_world *)world)->backend.world.bytes, EE_DIGEST_SIZE);
}

static ee_point rig_point(const drop_world *self) {
    const int64_t *at = self->path.at[self->path.length - 1].position_um;
    return (ee_point){{(int32_t)(at[0] / 1000), (int32_t)(at[1] / 1000), (int32_t)(at[2] / 1000)}};
}

static void draw_text(const ee_world *world, const void *state, ee_buffer *out) {
    (void)state;
    const drop_world *self = (const drop_world *)world;
    const ee_point rig = rig_point(self);
    ee_room_draw_text(out, &self->drop.package.room, &rig, 1);
}

static ee_status environment(ee_world *world, json_t **out) {
    drop_world *self = (drop_world *)world;
    EE_TRY(ee_backend_open(&self->backend, self->entry, self->host));
    return ee_backend_environment(out, &self->backend, self->host);
}

static void release(ee_world *world) {
    drop_world *self = (drop_world *)world;
    ee_backend_close(&self->backend);
    json_decref(self->scene);
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    static const ee_world_methods methods = {.reset = reset,
                                             .step = step,
                                             .measure = measure,
                                             .release = release,
                                             .hash_start = hash_start,
                                             .draw_text = draw_text,
                                             .environment = environment,
                                             .note = note};
    drop_world *self;
    EE_NEW(self, 1);
    self->entry = entry;
    self->host = host;
    ee_space *clock = ee_space_box(EE_INT64, 1, &(size_t){1}, 0, EE_DROP_MOST_STEPS * 1e6);
    self->base = (ee_world){&methods, ee_space_group(1, (const char *[]){"sim_time_ns"}, &clock),
                            ee_space_discrete(1, 0), 1};
    *out = &self->base;
    return ee_world_check_spaces(*out);
}

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    (void)entry;
    facts->cases = EE_DROP_ROOMS;
    facts->steps.high = EE_DROP_MOST_STEPS;
    EE_TRY(ee_metrics_add(&facts->metrics, "fall_mm", -INFINITY, INFINITY));
    EE_TRY(ee_metrics_add(&facts->metrics, "first_contact_ms", 0, EE_DROP_MOST_STEPS));
    EE_TRY(ee_metrics_add(&facts->metrics, "contact_steps", 0, EE_DROP_MOST_STEPS));
    EE_TRY(ee_metrics_add(&facts->metrics, "rest_error_mm", 0, INFINITY));
    return ee_metrics_add(&facts->metrics, "trajectory_id", 0, INFINITY);
}

static const ee_field fields[] = {{"drop", EE_FIELD_TEXT, true, .choices = ee_drop_variant_names},
                                  {"backend", EE_FIELD_TEXT, .choices = ee_engine_names},
                                  {"limits", EE_FIELD_OBJECT, .fields = ee_limits_fields},
                                  {0}};

const ee_world_kind ee_drop_world = {
    .key = "drop",
    .fields = fields,
    .rules = 1,
    .foreign = true,
    .describe = describe,
    .open = open_world,
};
