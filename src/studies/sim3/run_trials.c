/* Short runs of the real backend and the real consumer, each with one fault. */
#include "studies/sim3/trials.h"

#include "agents/probe/consumer.h"

#include <signal.h>
#include <stdio.h>

enum {
    TICKS = 6,
    FAULTY_TICK = 3
};

/* Whoever is waited for this long never answers, so a longer wait would show nothing more. */
static const double futile_seconds = 0.1;

typedef enum fault {
    IN_CONSUMER,
    FROZEN_BACKEND,
    CLOCK_GOES_BACK,
    NO_SANDBOX,
    SILENT_CONSUMER,
    LEAKY_TICK
} fault;

typedef struct mutant {
    const char *name;
    fault fault;
    const char *mode; /* the consumer's */
} mutant;

static const mutant mutants[] = {
    {"a sound run", IN_CONSUMER, "consume"},
    {"a frozen backend", FROZEN_BACKEND, "consume"},
    {"a clock that goes back", CLOCK_GOES_BACK, "consume"},
    {"no bubblewrap", NO_SANDBOX, "consume"},
    {"an ack with an extra field", IN_CONSUMER, "extra_field"},
    {"an oversized ack", IN_CONSUMER, "oversized"},
    {"an ack of another tick", IN_CONSUMER, "wrong_number"},
    {"no ack", SILENT_CONSUMER, "silent"},
    {"a tick with an extra field", LEAKY_TICK, "consume"},
};

typedef struct rehearsal {
    const ee_sim3_bench *bench;
    const mutant *mutant;
    ee_backend *backend;
    ee_room room;
    ee_consumer consumer;
} rehearsal;

static void close_rehearsal(rehearsal *self) {
    ee_consumer_close(&self->consumer);
}

static ee_status greet_frozen_backend(const ee_sim3_bench *bench) {
    EE_AUTO(ee_backend_close) ee_backend frozen = {0};
    EE_TRY(ee_backend_launch(&frozen, bench->entry, bench->host));
    const int pid = ee_child_pid(frozen.wire.child);
    if (pid <= 0 || kill(pid, SIGSTOP) != 0) {
        return ee_fail(EE_LACKING, "backend_not_frozen", "cannot stop the backend's process");
    }
    frozen.limits.startup_seconds = futile_seconds;
    return ee_backend_greet(&frozen);
}

/* The backend really starts again, and the supervisor is not told. */
static ee_status turn_clock_back(rehearsal *self) {
    const int64_t believed = self->backend->time_ns;
    json_auto_t *scene = NULL;
    EE_TRY(ee_backend_load(self->backend, &scene, &self->room));
    self->backend->time_ns = believed;
    return EE_OK;
}

static ee_status step_and_tick(rehearsal *self, bool faulty) {
    const fault kind = faulty ? self->mutant->fault : IN_CONSUMER;
    EE_TRY(kind == CLOCK_GOES_BACK ? turn_clock_back(self) : EE_OK);
    ee_rig rig;
    EE_TRY(ee_backend_step(self->backend, &rig, NULL, 1, (const int32_t[3]){0}));
    if (kind == SILENT_CONSUMER) {
        self->consumer.ack_seconds = futile_seconds;
    }
    if (kind != LEAKY_TICK) {
        return ee_consumer_tick(&self->consumer, rig.time_ns);
    }
    char line[128];
    const int size =
        snprintf(line, sizeof line, "{\"seq\":%d,\"sim_time_ns\":%lld,\"v\":1,\"z_um\":%lld}\n",
                 FAULTY_TICK, (long long)rig.time_ns, (long long)rig.position_um[2]);
    return ee_consumer_send(&self->consumer, line, (size_t)size);
}

static ee_status play(rehearsal *self) {
    const char *command[] = {EE_CONSUMER_PROGRAM, self->mutant->mode, NULL};
    const ee_path absent = ee_path_join(self->bench->scratch, "no-bwrap");
    EE_TRY(ee_consumer_start(&self->consumer, self->bench->host, command,
                             self->mutant->fault == NO_SANDBOX ? absent.text : NULL));
    EE_TRY(self->mutant->fault == FROZEN_BACKEND ? greet_frozen_backend(self->bench) : EE_OK);
    EE_TRY(ee_consumer_tick(&self->consumer, self->backend->time_ns));
    for (int tick = 1; tick < TICKS; tick++) {
        EE_TRY(step_and_tick(self, tick == FAULTY_TICK));
    }
    return EE_OK;
}

static ee_status try_run(const ee_sim3_bench *bench, ee_backend *backend, const mutant *change) {
    EE_AUTO(close_rehearsal) rehearsal self = {bench, change, backend};
    json_auto_t *before = NULL;
    json_auto_t *after = NULL;
    EE_TRY(ee_room_generate(&self.room, 'A', 0));
    EE_TRY(ee_backend_load(backend, &before, &self.room));
    const ee_status status = play(&self);
    if (status == EE_INTERRUPTED) {
        return status;
    }
    char outcome[sizeof ee_last_error()->code];
    snprintf(outcome, sizeof outcome, "%s", ee_sim3_outcome(status));
    EE_TRY(ee_backend_look(backend, &after));
    const long added = (long)json_object_size(json_object_get(after, "entities_um")) -
                       (long)json_object_size(json_object_get(before, "entities_um"));
    return ee_sim3_observe(bench, change->name, "%s, %d ticks, %ld new entities", outcome,
                           (int)self.consumer.wire.sent, added);
}

ee_status ee_sim3_try_runs(const ee_sim3_bench *bench, ee_backend *backend) {
    for (size_t i = 0; i < EE_COUNT(mutants); i++) {
        EE_TRY(try_run(bench, backend, &mutants[i]));
    }
    return EE_OK;
}
