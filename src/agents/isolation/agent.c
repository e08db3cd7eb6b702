#include "agents/isolation/agent.h"

#include "agents/isolation/consumer.h"
#include "base/clock.h"
#include "stats/order.h"

#include <math.h>
#include <stdlib.h>

typedef struct isolation_agent {
    ee_agent base;
    const ee_host *host;
    ee_consumer consumer;
    double launch_seconds;
    ee_buffer waits; /* a double for each acknowledgement but the first */
    json_t *note;
} isolation_agent;

static ee_status launch(isolation_agent *self, int64_t time_ns) {
    ee_consumer_close(&self->consumer);
    ee_buffer_resize(&self->waits, 0);
    json_decref(self->note);
    self->note = NULL;
    const double start = ee_seconds();
    EE_TRY(ee_consumer_start(&self->consumer, self->host, "consume", NULL));
    EE_TRY(ee_consumer_tick(&self->consumer, time_ns));
    self->launch_seconds = ee_seconds() - start;
    return EE_OK;
}

static ee_status tick(isolation_agent *self, const ee_turn *turn) {
    int64_t time_ns;
    memcpy(&time_ns, turn->observation, sizeof time_ns);
    if (turn->first) {
        return launch(self, time_ns);
    }
    const double start = ee_seconds();
    EE_TRY(ee_consumer_tick(&self->consumer, time_ns));
    ee_buffer_add(&self->waits, &(double){ee_seconds() - start}, sizeof(double));
    return ee_buffer_status(&self->waits);
}

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    ee_element_set(EE_INT64, turns[0]->action, 0, 0);
    return tick((isolation_agent *)agent, turns[0]);
}

static json_t *costs_of(isolation_agent *self) {
    double *waits = (double *)self->waits.data;
    const size_t count = self->waits.size / sizeof *waits;
    ee_sort_doubles(waits, count);
    return json_pack("{sfsfsfsf}", "consumer_launch_ms", round(self->launch_seconds * 1e4) / 10,
                     "ack_p50_us", round(waits[count / 2] * 1e7) / 10, "ack_p99_us",
                     round(waits[count * 99 / 100] * 1e7) / 10, "consumer_peak_kib",
                     (double)ee_child_usage_of(self->consumer.wire.child).peak_kib);
}

static ee_status end(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    isolation_agent *self = (isolation_agent *)agent;
    EE_TRY(tick(self, turns[0]));
    const ee_digest transcript = ee_hash_finish(&self->consumer.transcript);
    self->note = json_pack("{sIsoso}", "ticks", (json_int_t)self->consumer.wire.sent,
                           "transcript_sha256", ee_json_hex(&transcript), "host", costs_of(self));
    return self->note ? ee_consumer_findings(self->note, &self->consumer) : ee_fail_memory();
}

static ee_status note(ee_agent *agent, uint32_t lane, json_t **out) {
    (void)lane;
    *out = json_incref(((isolation_agent *)agent)->note);
    return EE_OK;
}

static void close_agent(ee_agent *agent) {
    isolation_agent *self = (isolation_agent *)agent;
    ee_consumer_close(&self->consumer);
    ee_buffer_free(&self->waits);
    json_decref(self->note);
    free(self);
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    (void)entry;
    static const ee_agent_methods methods = {
        .act = act, .end = end, .close = close_agent, .note = note};
    const ee_space *clock = ee_space_child(setup->observation_space, "sim_time_ns");
    if (!clock || setup->observation_space->size != sizeof(int64_t) ||
        setup->action_space->type != EE_SPACE_DISCRETE) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                       "the probe plays only the \"drop\" worlds of the protocol sim3");
    }
    isolation_agent *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    self->host = setup->host;
    *out = &self->base;
    return EE_OK;
}

static const ee_field fields[] = {{"agent", EE_FIELD_TEXT, true}, {0}};

const ee_agent_kind ee_isolation_agent = {
    .key = "agent",
    .id = "probe",
    .summary = "SIM-3's consumer of ticks, which then tries to leave its sandbox",
    .fields = fields,
    .rules = 1,
    .foreign = true,
    .open = open_agent,
};
