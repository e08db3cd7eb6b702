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
    LANE_ROOM = 2048,
    SPELLING_FACTOR = 8
};

/* The child keeps one world for each slot. A state holds its slot while its episode lasts. */
typedef struct lane {
    size_t slot; /* from 1; 0 for none */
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
    ee_wire wire;
    json_t *opened;
    size_t slot_count;
    /* Growable arrays: of order, of size_t, and of a pointer and a phrase for each order. */
    ee_buffer orders, free_slots, values, faults;
    ee_buffer scratch;
} proxy;

static ee_status exchange(proxy *self, json_t **answer, const char *limit) {
    ee_wire *wire = &self->wire;
    ee_child_take_output(wire->child, NULL);
    ee_status status = ee_wire_send(wire);
    status = status == EE_OK ? ee_wire_receive(wire, answer) : status;
    return ee_guest_name_timeout(status, limit, wire->timeout);
}

static ee_status reset(ee_world *world, void *state, ee_step *out, uint64_t seed) {
    proxy *self = (proxy *)world;
    lane *own = state;
    ee_buffer *slots = &self->free_slots;
    if (!own->slot && slots->size) {
        memcpy(&own->slot, slots->data + slots->size - sizeof own->slot, sizeof own->slot);
        ee_buffer_resize(slots, slots->size - sizeof own->slot);
    }
    own->slot = own->slot ? own->slot : ++self->slot_count;
    ee_buffer_add(&self->orders, &(order){own, out, NULL, seed}, sizeof(order));
    return ee_buffer_status(&self->orders);
}

static ee_status step(ee_world *world, void *state, ee_step *out, const void *action) {
    proxy *self = (proxy *)world;
    ee_buffer_add(&self->orders, &(order){state, out, action}, sizeof(order));
    return ee_buffer_status(&self->orders);
}

static void write_orders(proxy *self, const order *orders, size_t count, const void **actions) {
    ee_buffer *message = ee_wire_begin(&self->wire);
    ee_buffer_text(message, ",\"op\":\"step\",\"slots\":[");
    for (size_t i = 0; i < count; i++) {
        ee_buffer_add(message, ",", i > 0);
        ee_text_u64(message, orders[i].lane->slot - 1);
    }
    ee_buffer_text(message, "],\"seeds\":[");
    size_t steps = 0;
    for (size_t i = 0; i < count; i++) {
        ee_buffer_add(message, ",", i > 0);
        if (orders[i].action) {
            ee_buffer_text(message, "null");
            actions[steps++] = orders[i].action;
        } else {
            ee_buffer_printf(message, "\"%llu\"", (unsigned long long)orders[i].seed);
        }
    }
    ee_buffer_text(message, "]");
    if (steps) {
        ee_buffer_text(message, ",\"actions\":");
        ee_values_write(message, self->base.action_space, actions, steps, &self->scratch);
    }
}

/* An outcome is [reward, terminated, truncated, success, metric...], with null for no value. */
static const char *read_outcome(proxy *self, const order *asked, const json_t *outcome) {
    const size_t measures = 1 + self->setup.metric_count;
    if (json_array_size(outcome) != 3 + measures || !json_is_number(json_array_get(outcome, 0))) {
        return "an outcome is not a reward, two flags, success and the metrics";
    }
    for (size_t i = 0; i < measures; i++) {
        const json_t *value = json_array_get(outcome, 3 + i);
        asked->lane->measures[i] = json_is_number(value) ? json_number_value(value) : NAN;
    }
    if (asked->action) {
        asked->out->reward = json_number_value(json_array_get(outcome, 0));
        asked->out->terminated = json_is_true(json_array_get(outcome, 1));
        asked->out->truncated = json_is_true(json_array_get(outcome, 2));
        if (asked->out->terminated || asked->out->truncated) {
            ee_buffer_add(&self->free_slots, &asked->lane->slot, sizeof asked->lane->slot);
            asked->lane->slot = 0;
        }
    }
    return NULL;
}

static ee_status carry_out(proxy *self, const order *orders, size_t count) {
    void **values = (void **)ee_buffer_reserve(&self->values, count * sizeof(void *));
    const char **faults = (const char **)ee_buffer_reserve(&self->faults, count * sizeof(char *));
    if (!values || !faults) {
        return ee_fail_memory();
    }
    const ee_space *space = self->base.observation_space;
    write_orders(self, orders, count, (const void **)values);
    self->wire.line_limit = LINE_ROOM + count * (LANE_ROOM + SPELLING_FACTOR * space->size);
    json_auto_t *answer = NULL;
    EE_TRY(exchange(self, &answer, "step_seconds"));
    for (size_t i = 0; i < count; i++) {
        values[i] = orders[i].out->observation;
    }
    EE_TRY(ee_values_read(values, faults, count, space, json_object_get(answer, "observations"),
                          &self->scratch));
    const json_t *outcomes = json_object_get(answer, "outcomes");
    for (size_t i = 0; i < count; i++) {
        const char *fault =
            faults[i] ? faults[i] : read_outcome(self, &orders[i], json_array_get(outcomes, i));
        if (fault) {
            return ee_child_fail(self->wire.child, "child_bad_answer",
                                 "its observation or outcome does not fit: %s", fault);
        }
    }
    return ee_buffer_status(&self->free_slots);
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

static ee_status environment(ee_world *world, json_t **out) {
    const proxy *self = (proxy *)world;
    if (self->setup.environment) {
        return self->setup.environment(out, self->setup.entry, self->setup.host, self->opened);
    }
    *out = json_object();
    return *out ? EE_OK : ee_fail_memory();
}

static void close_world(ee_world *world) {
    proxy *self = (proxy *)world;
    ee_wire_close(&self->wire);
    json_decref(self->opened);
    ee_buffer *buffers[] = {&self->orders, &self->free_slots, &self->values, &self->faults,
                            &self->scratch};
    for (size_t i = 0; i < EE_COUNT(buffers); i++) {
        ee_buffer_free(buffers[i]);
    }
    ee_space_free(&world->observation_space);
    ee_space_free(&world->action_space);
    free(self);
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
    EE_TRY(exchange(self, &self->opened, "startup_seconds"));
    wire->timeout = self->setup.limits.step_seconds;
    EE_TRY(ee_space_read(&self->base.observation_space,
                         json_object_get(self->opened, "observation_space")));
    return ee_space_read(&self->base.action_space, json_object_get(self->opened, "action_space"));
}

ee_status ee_world_proxy_open(ee_world **out, ee_child *child, const ee_world_proxy_setup *setup) {
    static const ee_world_methods methods = {.reset = reset,
                                             .step = step,
                                             .measure = measure,
                                             .close = close_world,
                                             .settle = settle,
                                             .environment = environment};
    proxy *self = ee_alloc(1, sizeof *self);
    if (!self) {
        ee_child_close(&child);
        return EE_LACKING;
    }
    *self = (proxy){.base = {.methods = &methods, .state_size = sizeof(lane)},
                    .setup = *setup,
                    .wire.child = child};
    const ee_status status = ee_child_blame(construct(self), "world", EE_BAD_INPUT);
    if (status != EE_OK) {
        close_world(&self->base);
        return status;
    }
    *out = &self->base;
    return EE_OK;
}
