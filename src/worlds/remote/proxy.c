#include "worlds/remote/proxy.h"

#include "base/text.h"
#include "process/guest.h"
#include "process/values.h"
#include "process/wire.h"

#include <math.h>
#include <stdlib.h>

enum {
    OPENING_LIMIT = 256 << 20, /* the bounds of a large Box take 22 bytes an element */
    LINE_ROOM = 1 << 20,
    LANE_ROOM = 64 << 10, /* for an outcome or a traceback */
    PICTURE_SIDE_LIMIT = 4096,
    SPELLING_FACTOR = 8,
    OUTCOME_HEAD = 3
};

/* The child keeps one world for each slot. A state holds its slot while its episode lasts. */
typedef struct lane {
    size_t slot;  /* from 1; 0 for none */
    size_t shown; /* the slot that it holds or held last, from 0 */
    double measures[1 + EE_METRIC_LIMIT];
} lane;

typedef struct order {
    lane *lane;
    ee_step *out;
    const void *action; /* NULL for a reset */
    uint64_t seed;
} order;

typedef struct proxy {
    ee_world base;
    ee_world_proxy_setup setup;
    ee_world_methods methods;
    ee_wire wire;
    json_t *opened;
    size_t slot_count;
    /* Growable arrays: of order, of size_t, and of a pointer and a phrase for each order. */
    ee_buffer orders, free_slots, values, faults;
    ee_buffer scratch;
} proxy;

static ee_status reset(ee_world *world, void *state, ee_step *out, uint64_t seed) {
    proxy *self = (proxy *)world;
    lane *own = state;
    ee_buffer *slots = &self->free_slots;
    if (!own->slot && slots->size) {
        memcpy(&own->slot, slots->data + slots->size - sizeof own->slot, sizeof own->slot);
        ee_buffer_resize(slots, slots->size - sizeof own->slot);
    }
    own->slot = own->slot ? own->slot : ++self->slot_count;
    own->shown = own->slot - 1;
    for (size_t i = 0; i < EE_COUNT(own->measures); i++) {
        own->measures[i] = NAN;
    }
    ee_buffer_add(&self->orders, &(order){own, out, NULL, seed}, sizeof(order));
    return ee_buffer_status(&self->orders);
}

static ee_status step(ee_world *world, void *state, ee_step *out, const void *action) {
    proxy *self = (proxy *)world;
    ee_buffer_add(&self->orders, &(order){state, out, action}, sizeof(order));
    return ee_buffer_status(&self->orders);
}

static void write_orders(proxy *self, const order *orders, size_t count, const void **actions) {
    typedef struct {
        uint32_t slot, resets;
        uint64_t seed;
    } row;
    ee_buffer *message = ee_wire_begin_frame(&self->wire, count);
    row *rows = ee_frame_add_column(message, count * sizeof *rows);
    size_t steps = 0;
    for (size_t i = 0; rows && i < count; i++) {
        rows[i] = (row){(uint32_t)orders[i].lane->slot - 1, !orders[i].action, orders[i].seed};
        if (orders[i].action) {
            actions[steps++] = orders[i].action;
        }
    }
    ee_frame_write_values(message, self->base.action_space, actions, steps);
}

static void release_slot(proxy *self, lane *own) {
    ee_buffer_add(&self->free_slots, &own->slot, sizeof own->slot);
    own->slot = 0;
}

/* An outcome is a reward, terminated, truncated, success and the metrics. */
static size_t outcome_length(const proxy *self) {
    return OUTCOME_HEAD + 1 + self->setup.metric_count;
}

static void take_outcome(proxy *self, const order *asked, const double *outcome) {
    memcpy(asked->lane->measures, outcome + OUTCOME_HEAD,
           (outcome_length(self) - OUTCOME_HEAD) * sizeof *outcome);
    if (asked->action) {
        asked->out->reward = outcome[0];
        asked->out->terminated = outcome[1] == 1;
        asked->out->truncated = outcome[2] == 1;
        if (asked->out->terminated || asked->out->truncated) {
            release_slot(self, asked->lane);
        }
    }
}

static const char *read_outcome(proxy *self, const order *asked, const json_t *listed) {
    if (json_array_size(listed) != outcome_length(self) ||
        !json_is_number(json_array_get(listed, 0))) {
        return "an outcome is not a reward, two flags, success and the metrics";
    }
    double outcome[OUTCOME_HEAD + 1 + EE_METRIC_LIMIT] = {0};
    for (size_t i = 0; i < outcome_length(self); i++) {
        const json_t *value = json_array_get(listed, i);
        outcome[i] = json_is_true(value) ? 1 : NAN;
        outcome[i] = json_is_number(value) ? json_number_value(value) : outcome[i];
    }
    take_outcome(self, asked, outcome);
    return NULL;
}

/* `fault` is about the whole answer, and `faults` about each observation. */
static ee_status check_fit(proxy *self, const char *fault, const char **faults, size_t count) {
    for (size_t i = 0; i < count && !fault; i++) {
        fault = faults[i];
    }
    if (fault) {
        EE_AUTO(ee_buffer_free) ee_buffer words = {0};
        ee_text_printable(&words, fault, strlen(fault), false);
        return ee_child_fail(self->wire.child, "child_bad_answer",
                             "its observation or outcome does not fit: %s",
                             ee_buffer_string(&words));
    }
    return ee_buffer_status(&self->free_slots);
}

static ee_status read_frame(proxy *self, const order *orders, size_t count, void **values,
                            const char **faults) {
    double outcome[OUTCOME_HEAD + 1 + EE_METRIC_LIMIT];
    const size_t size = outcome_length(self) * sizeof *outcome;
    ee_frame_body columns = self->wire.frame;
    const char *outcomes = ee_frame_take_column(&columns, count * size);
    for (size_t i = 0; outcomes && i < count; i++) {
        take_outcome(self, &orders[i], memcpy(outcome, outcomes + i * size, size));
        values[i] = orders[i].out->observation;
    }
    const bool whole = outcomes && ee_frame_read_values(values, faults, count,
                                                        self->base.observation_space, columns);
    return check_fit(self, whole ? NULL : "the frame has another size", faults, count);
}

/* An order whose outcome is a traceback has neither an observation nor an info. */
static ee_status read_line(proxy *self, const order *orders, size_t count, const json_t *answer,
                           void **values, const char **faults) {
    const json_t *outcomes = json_object_get(answer, "outcomes");
    const json_t *infos = json_object_get(answer, "infos");
    const char *fault = NULL;
    size_t observed = 0;
    for (size_t i = 0; i < count && !fault; i++) {
        const json_t *outcome = json_array_get(outcomes, i);
        ee_step *out = orders[i].out;
        if (json_string_length(outcome) && out->error) {
            ee_text_printable(out->error, json_string_value(outcome), json_string_length(outcome),
                              true);
            release_slot(self, orders[i].lane);
            continue;
        }
        if (out->info && json_is_object(json_array_get(infos, observed))) {
            EE_TRY(ee_guest_write_verbatim(out->info, json_array_get(infos, observed)));
        }
        values[observed++] = out->observation;
        fault = read_outcome(self, &orders[i], outcome);
    }
    if (observed && !fault) {
        EE_TRY(ee_values_read(values, faults, observed, self->base.observation_space,
                              json_object_get(answer, "observations"), &self->scratch));
    }
    return check_fit(self, fault, faults, observed);
}

static ee_status carry_out(proxy *self, const order *orders, size_t count) {
    void **values = (void **)ee_buffer_reserve(&self->values, count * sizeof(void *));
    const char **faults = (const char **)ee_buffer_reserve(&self->faults, count * sizeof(char *));
    if (!values || !faults) {
        return ee_fail_memory();
    }
    write_orders(self, orders, count, (const void **)values);
    const size_t lane_room = LANE_ROOM + SPELLING_FACTOR * self->base.observation_space->size;
    self->wire.line_limit = LINE_ROOM + count * lane_room;
    /* A reset may make a new environment. */
    const ee_limits *limits = &self->setup.limits;
    const bool starting = !orders[0].action && limits->startup_seconds > limits->step_seconds;
    self->wire.timeout = starting ? limits->startup_seconds : limits->step_seconds;
    json_auto_t *answer = NULL;
    EE_TRY(ee_guest_exchange(&self->wire, &answer, starting ? "startup_seconds" : "step_seconds"));
    return answer ? read_line(self, orders, count, answer, values, faults)
                  : read_frame(self, orders, count, values, faults);
}

static ee_status settle(ee_world *world) {
    proxy *self = (proxy *)world;
    const size_t count = self->orders.size / sizeof(order);
    const ee_status status = count ? carry_out(self, (order *)self->orders.data, count) : EE_OK;
    ee_buffer_resize(&self->orders, 0);
    return ee_child_blame(status, "world", EE_LACKING);
}

static void measure(const ee_world *world, const void *state, double *out) {
    const size_t count = 1 + ((const proxy *)world)->setup.metric_count;
    memcpy(out, ((const lane *)state)->measures, count * sizeof *out);
}

static ee_status ask_picture(json_t **answer, const ee_world *world, const lane *own) {
    proxy *self = (proxy *)world;
    ee_buffer_printf(ee_wire_begin(&self->wire), ",\"op\":\"draw\",\"slot\":%zu", own->shown);
    self->wire.line_limit = OPENING_LIMIT;
    self->wire.timeout = self->setup.limits.startup_seconds;
    return ee_child_blame(ee_guest_exchange(&self->wire, answer, "startup_seconds"), "world",
                          EE_LACKING);
}

static void draw_text(const ee_world *world, const void *state, ee_buffer *out) {
    json_auto_t *answer = NULL;
    const char *text = ask_picture(&answer, world, state) == EE_OK
                           ? ee_json_text(answer, "text", "")
                           : ee_last_error()->message;
    ee_text_printable(out, text, strnlen(text, LANE_ROOM), true);
}

static ee_status draw_rgb(const ee_world *world, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height) {
    json_auto_t *answer = NULL;
    EE_TRY(ask_picture(&answer, world, state));
    const json_t *array = json_object_get(answer, "pixels");
    const json_t *sides = json_object_get(array, "shape");
    *height = (size_t)json_integer_value(json_array_get(sides, 0));
    *width = (size_t)json_integer_value(json_array_get(sides, 1));
    if (*height <= PICTURE_SIDE_LIMIT && *width <= PICTURE_SIDE_LIMIT) {
        EE_NEW(*pixels, *height * *width * 3);
        if (!ee_array_read(*pixels, EE_UINT8, 3, (size_t[]){*height, *width, 3}, array)) {
            return EE_OK;
        }
    }
    return ee_fail(EE_BAD_INPUT, "picture_unsuited",
                   "a world's picture is RGB, of at most %d pixels a side", PICTURE_SIDE_LIMIT);
}

static ee_status environment(ee_world *world, json_t **out) {
    const proxy *self = (proxy *)world;
    if (self->setup.environment) {
        return self->setup.environment(out, self->setup.entry, self->setup.host, self->opened);
    }
    *out = json_object();
    return *out ? EE_OK : ee_fail_memory();
}

static void release(ee_world *world) {
    proxy *self = (proxy *)world;
    ee_wire_close(&self->wire);
    json_decref(self->opened);
    ee_buffer *buffers[] = {&self->orders, &self->free_slots, &self->values, &self->faults,
                            &self->scratch};
    for (size_t i = 0; i < EE_COUNT(buffers); i++) {
        ee_buffer_free(buffers[i]);
    }
}

static ee_status construct(proxy *self) {
    ee_wire *wire = &self->wire;
    wire->line_limit = OPENING_LIMIT;
    wire->timeout = self->setup.limits.startup_seconds;
    ee_buffer *message = ee_wire_begin(wire);
    ee_buffer_text(message, ",\"op\":\"open\"");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)self->setup.opening, key, value) {
        ee_buffer_printf(message, ",\"%s\":", key);
        EE_TRY(ee_guest_write_verbatim(message, value));
    }
    self->setup.opening = NULL;
    EE_TRY(ee_guest_exchange(&self->wire, &self->opened, "startup_seconds"));
    const char *render_mode = ee_json_text(self->opened, "render_mode", "");
    if (strcmp(render_mode, "rgb_array") == 0) {
        self->methods.draw_rgb = draw_rgb;
    } else if (strcmp(render_mode, "ansi") == 0) {
        self->methods.draw_text = draw_text;
    }
    self->base.frame_rate = ee_json_real(self->opened, "render_fps", 0);
    EE_TRY(ee_space_read(&self->base.observation_space,
                         json_object_get(self->opened, "observation_space")));
    return ee_space_read(&self->base.action_space, json_object_get(self->opened, "action_space"));
}

ee_status ee_world_proxy_open(ee_world **out, ee_child *child, const ee_world_proxy_setup *setup) {
    static const ee_world_methods methods = {.reset = reset,
                                             .step = step,
                                             .measure = measure,
                                             .release = release,
                                             .settle = settle,
                                             .environment = environment};
    proxy *self = ee_alloc(1, sizeof *self);
    if (!self) {
        ee_child_close(&child);
        return EE_LACKING;
    }
    *self = (proxy){
        .base = {.methods = &self->methods, .state_size = sizeof(lane), .takes_any_action = true},
        .methods = methods,
        .setup = *setup,
        .wire.child = child};
    *out = &self->base;
    return ee_child_blame(construct(self), "world", EE_BAD_INPUT);
}
