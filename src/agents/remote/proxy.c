#include "agents/remote/proxy.h"

#include "base/text.h"
#include "llm/endpoint.h"
#include "process/guest.h"
#include "process/python.h"
#include "process/values.h"
#include "process/wire.h"

#include <math.h>
#include <stdlib.h>

enum {
    LINE_ROOM = 1 << 20, /* for an error's text or a request */
    SPELLING_FACTOR = 8, /* bytes of JSON for each byte of an action, at most */
    REASON_SIZE = 300
};

typedef struct proxy {
    ee_agent base;
    ee_agent_setup setup;
    const json_t *entry;
    ee_wire wire;
    ee_endpoint *endpoint; /* if the arm has a model */
    json_t *opened;        /* the answer to "open" */
    bool takes_frames, takes_ends;
    ee_turn *const *turns; /* those of the message under way */
    size_t turn_count;
    ee_buffer scratch;
    ee_buffer *reasons;  /* one for each lane */
    void **values;       /* likewise */
    const char **faults; /* likewise */
} proxy;

static ee_status exchange(proxy *self, json_t **answer, const char *limit) {
    const ee_status status = ee_guest_exchange(&self->wire, answer, limit);
    return ee_endpoint_check(self->endpoint, ee_child_blame(status, "agent", EE_AGENT_FAILED));
}

static ee_status serve_completion(void *context, json_t **reply, const json_t *answer) {
    proxy *self = context;
    const json_t *request = json_object_get(answer, "complete");
    if (!request) {
        return EE_OK;
    }
    const int64_t lane = ee_json_int(answer, "lane", 0);
    bool playing = false;
    for (size_t i = 0; i < self->turn_count; i++) {
        playing = playing || self->turns[i]->lane == lane;
    }
    ee_service *service = self->setup.service;
    if (!playing || !service) {
        return ee_child_fail(self->wire.child, "child_bad_answer",
                             "it asked for the model, which serves only a lane whose turn it is, "
                             "and only in an exam");
    }
    json_t *completion = NULL;
    EE_TRY(service->complete(service, &completion, (uint32_t)lane, request));
    *reply = json_pack("{ssso}", "op", "completion", "completion", completion);
    return *reply ? EE_OK : ee_fail_memory();
}

static ee_status begin_turns(proxy *self, ee_turn *const *turns, size_t count) {
    self->turns = turns;
    self->turn_count = count;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(turns[i]->reward)) {
            return ee_fail(EE_BAD_INPUT, "bad_reward",
                           "the world gave a reward that is not finite");
        }
        self->values[i] = (void *)turns[i]->observation;
    }
    return self->endpoint ? ee_endpoint_begin_turn(self->endpoint, turns, count) : EE_OK;
}

static void write_frame(proxy *self, ee_turn *const *turns, size_t count) {
    typedef struct {
        int64_t lane;
        double reward;
        int64_t seed;
    } row;
    ee_buffer *message = ee_wire_begin_frame(&self->wire, count);
    row *rows = ee_frame_add_column(message, count * sizeof *rows);
    for (size_t i = 0; rows && i < count; i++) {
        /* Adding zero drops the sign of -0, as a line does. */
        rows[i] = (row){turns[i]->lane, turns[i]->reward + 0.0,
                        turns[i]->first ? (int64_t)turns[i]->seed : -1};
    }
    ee_frame_write_values(message, self->setup.observation_space, (const void *const *)self->values,
                          count);
}

static void write_line(proxy *self, const char *operation, ee_turn *const *turns, size_t count) {
    ee_buffer *message = ee_wire_begin(&self->wire);
    ee_buffer_text(message, operation);
    ee_buffer_text(message, ",\"lanes\":[");
    for (size_t i = 0; i < count; i++) {
        ee_buffer_add(message, ",", i > 0);
        ee_text_u64(message, turns[i]->lane);
    }
    ee_buffer_text(message, "],\"rewards\":[");
    for (size_t i = 0; i < count; i++) {
        ee_buffer_add(message, ",", i > 0);
        ee_text_number(message, turns[i]->reward);
    }
    ee_buffer_text(message, "],\"observations\":");
    ee_values_write(message, self->setup.observation_space, (const void *const *)self->values,
                    count, &self->scratch);
    for (size_t i = 0; self->setup.informed && i < count; i++) {
        ee_buffer_text(message, i ? "," : ",\"infos\":[");
        ee_buffer_text(message, turns[i]->info->size ? turns[i]->info->data : "{}");
    }
    ee_buffer_add(message, "]", self->setup.informed);
}

static void add_starts(ee_buffer *message, ee_turn *const *turns, size_t count) {
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (turns[i]->first) {
            ee_buffer_text(message, any ? ",{\"lane\":" : ",\"starts\":[{\"lane\":");
            ee_text_u64(message, turns[i]->lane);
            ee_buffer_text(message, ",\"seed\":");
            ee_text_u64(message, turns[i]->seed);
            ee_buffer_text(message, "}");
            any = true;
        }
    }
    ee_buffer_add(message, "]", any);
}

/* Why the turn at `index` has no action, in the child's words or ours; NULL if it has one. */
static const char *reason_for_none(proxy *self, const json_t *answer, size_t index) {
    const json_t *actions = json_object_get(answer, "actions");
    const char *fault = actions ? self->faults[index]
                                : ee_json_text(answer, "illegal", "the answer has no \"actions\"");
    if (!fault) {
        return NULL;
    }
    EE_AUTO(ee_buffer_free) ee_buffer words = {0};
    ee_buffer_printf(&words, "%.*s", REASON_SIZE, fault);
    /* The Python host has said so much itself. */
    if (actions && json_object_get(self->entry, "command")) {
        ee_buffer_resize(&self->scratch, 0);
        ee_json_write(&self->scratch, actions, 0);
        ee_buffer_printf(&words, ": \"actions\" is %.100s; a batch of %zu is due, from ",
                         ee_buffer_string(&self->scratch), self->turn_count);
        ee_space_write(&words, self->setup.action_space);
    }
    ee_buffer *reason = &self->reasons[index];
    ee_buffer_resize(reason, 0);
    ee_text_printable(reason, words.data,
                      strnlen(ee_buffer_string(&words), (size_t)2 * REASON_SIZE), false);
    return ee_buffer_string(reason);
}

static ee_status read_frame(proxy *self, ee_turn *const *turns, size_t count) {
    if (!ee_frame_read_values(self->values, self->faults, count, self->setup.action_space,
                              self->wire.frame)) {
        const ee_status status =
            ee_child_fail(self->wire.child, "child_bad_answer",
                          "its frame does not hold a batch of %zu actions", count);
        return ee_child_blame(status, "agent", EE_AGENT_FAILED);
    }
    for (size_t i = 0; i < count; i++) {
        turns[i]->illegal = self->faults[i];
    }
    return EE_OK;
}

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    proxy *self = (proxy *)agent;
    EE_TRY(begin_turns(self, turns, count));
    if (self->takes_frames) {
        write_frame(self, turns, count);
    } else {
        write_line(self, ",\"op\":\"act\"", turns, count);
        add_starts(&self->wire.message, turns, count);
    }
    json_auto_t *answer = NULL;
    EE_TRY(exchange(self, &answer, "step_seconds"));
    for (size_t i = 0; i < count; i++) {
        self->values[i] = turns[i]->action;
    }
    if (agent->native && ee_json_bool(answer, "resigned", false)) {
        turns[0]->resigned = true;
        return EE_OK;
    }
    if (!answer) {
        return read_frame(self, turns, count);
    }
    EE_TRY(ee_values_read(self->values, self->faults, count, self->setup.action_space,
                          json_object_get(answer, "actions"), &self->scratch));
    for (size_t i = 0; i < count; i++) {
        turns[i]->illegal = reason_for_none(self, answer, i);
    }
    return EE_OK;
}

static ee_status end(ee_agent *agent, ee_turn *const *turns, size_t count) {
    proxy *self = (proxy *)agent;
    if (!self->takes_ends) {
        return EE_OK;
    }
    EE_TRY(begin_turns(self, turns, count));
    write_line(self, ",\"op\":\"end\"", turns, count);
    ee_buffer *message = &self->wire.message;
    for (int truncated = 0; truncated < 2; truncated++) {
        ee_buffer_text(message, truncated ? ",\"truncated\":[" : ",\"terminated\":[");
        for (size_t i = 0; i < count; i++) {
            const bool flag = truncated ? turns[i]->truncated : turns[i]->terminated;
            ee_buffer_add(message, ",", i > 0);
            ee_buffer_text(message, flag ? "true" : "false");
        }
        ee_buffer_text(message, "]");
    }
    return exchange(self, NULL, "step_seconds");
}

static ee_status environment(ee_agent *agent, json_t **out, json_t **limits) {
    const proxy *self = (proxy *)agent;
    *limits = json_deep_copy(ee_child_limits(self->wire.child));
    if (!json_object_get(self->entry, "python")) {
        *out = json_object(); /* a program is among the inputs, which the lock hashes */
        return *out ? EE_OK : ee_fail_memory();
    }
    return ee_python_environment(out, self->setup.host,
                                 ee_json_text(self->entry, "interpreter", NULL),
                                 json_object_get(self->opened, "packages"));
}

static void close_agent(ee_agent *agent) {
    proxy *self = (proxy *)agent;
    ee_wire_close(&self->wire);
    ee_endpoint_close(&self->endpoint);
    json_decref(self->opened);
    ee_buffer_free(&self->scratch);
    for (size_t i = 0; self->reasons && i < self->setup.width; i++) {
        ee_buffer_free(&self->reasons[i]);
    }
    free(self->reasons);
    free(self->values);
    free(self->faults);
    free(self);
}

static ee_status construct(proxy *self, const ee_limits *limits) {
    const ee_agent_setup *setup = &self->setup;
    EE_NEW(self->values, setup->width);
    EE_NEW(self->faults, setup->width);
    EE_NEW(self->reasons, setup->width);
    ee_wire *wire = &self->wire;
    if (json_object_get(self->entry, "model")) {
        EE_TRY(ee_endpoint_open(&self->endpoint, wire->child, setup->service));
    }
    wire->line_limit = LINE_ROOM + SPELLING_FACTOR * setup->width * setup->action_space->size;
    wire->timeout = limits->startup_seconds;
    wire->serve = serve_completion;
    wire->context = self;
    ee_buffer *message = ee_wire_begin(wire);
    ee_buffer_printf(message, ",\"op\":\"open\",\"seed\":%llu,\"width\":%zu",
                     (unsigned long long)setup->seed, setup->width);
    ee_buffer_text(message, ",\"observation_space\":");
    ee_space_write(message, setup->observation_space);
    ee_buffer_text(message, ",\"action_space\":");
    ee_space_write(message, setup->action_space);
    if (setup->host->format == EE_FORMAT_1 && json_object_get(self->entry, "python")) {
        ee_buffer_text(message, ",\"format_1\":true");
    }
    static const char *const passed[] = {"arguments", "python"};
    for (size_t i = 0; i < EE_COUNT(passed); i++) {
        const json_t *value = json_object_get(self->entry, passed[i]);
        if (value) {
            ee_buffer_printf(message, ",\"%s\":", passed[i]);
            EE_TRY(ee_guest_write_verbatim(message, value));
        }
    }
    EE_TRY(exchange(self, &self->opened, "startup_seconds"));
    wire->timeout = limits->step_seconds;
    self->base.native =
        setup->has_toolkit && setup->width == 1 && ee_json_bool(self->opened, "native", false);
    self->setup.informed |= self->base.native;
    self->takes_ends = ee_json_bool(self->opened, "end", false);
    self->takes_frames = ee_json_bool(self->opened, "frames", false) && !setup->informed;
    if (ee_json_bool(self->opened, "info", false) && !setup->informed) {
        return ee_warn(setup->host->warnings,
                       "%s has a parameter named info, which stays empty; list the keys that it "
                       "may see in a Gymnasium world's \"info\"",
                       ee_json_text(self->entry, "python", "an agent"));
    }
    return EE_OK;
}

ee_status ee_proxy_open(ee_agent **out, ee_child *child, const json_t *entry,
                        const ee_limits *limits, const ee_agent_setup *setup) {
    static const ee_agent_methods methods = {
        .act = act, .close = close_agent, .end = end, .environment = environment};
    proxy *self = ee_alloc(1, sizeof *self);
    if (!self) {
        ee_child_close(&child);
        return EE_LACKING;
    }
    *self = (proxy){.base.methods = &methods, .setup = *setup, .entry = entry, .wire.child = child};
    const ee_status status = construct(self, limits);
    if (status != EE_OK) {
        close_agent(&self->base);
        return status;
    }
    *out = &self->base;
    return EE_OK;
}
