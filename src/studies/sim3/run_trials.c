/* Short runs of the real backend and the real consumer, each with one fault. */
#include "studies/sim3/trials.h"

#include "agents/isolation/consumer.h"
#include "base/text.h"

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

typedef struct faulty_run {
    const ee_sim3_trials *trials;
    const mutant *mutant;
    ee_backend *backend;
    json_t *first_scene;
    ee_consumer consumer;
} faulty_run;

static void close_faulty_run(faulty_run *self) {
    ee_consumer_close(&self->consumer);
    json_decref(self->first_scene);
}

static ee_status greet_frozen_backend(const ee_sim3_trials *trials) {
    EE_AUTO(ee_backend_close) ee_backend frozen = {0};
    EE_TRY(ee_backend_launch(&frozen, trials->entry, trials->host));
    const int pid = ee_child_pid(frozen.wire.child);
    if (pid <= 0 || kill(pid, SIGSTOP) != 0) {
        return ee_fail(EE_LACKING, "backend_not_frozen", "cannot stop the backend's process");
    }
    frozen.limits.startup_seconds = futile_seconds;
    return ee_backend_greet(&frozen);
}

/* The backend really starts again, and the supervisor is not told. */
static ee_status turn_clock_back(faulty_run *self) {
    const int64_t believed = self->backend->time_ns;
    json_auto_t *scene = NULL;
    ee_room room;
    EE_TRY(ee_room_generate(&room, 'A', 0));
    EE_TRY(ee_backend_load(self->backend, &scene, &room));
    self->backend->time_ns = believed;
    return EE_OK;
}

static ee_status start(faulty_run *self) {
    const ee_path absent = ee_path_join(self->trials->scratch, "no-bwrap");
    EE_TRY(ee_backend_look(self->backend, &self->first_scene));
    EE_TRY(ee_consumer_start(&self->consumer, self->trials->host, self->mutant->mode,
                             self->mutant->fault == NO_SANDBOX ? absent.text : NULL));
    return self->mutant->fault == FROZEN_BACKEND ? greet_frozen_backend(self->trials) : EE_OK;
}

static ee_status tick(void *user, ee_turn *turn) {
    faulty_run *self = user;
    ee_consumer *consumer = &self->consumer;
    const fault kind = self->mutant->fault;
    const int64_t time_ns = *(const int64_t *)turn->observation;
    if (turn->first) {
        EE_TRY(start(self));
    }
    const int number = (int)consumer->wire.sent;
    if (kind == SILENT_CONSUMER && number == FAULTY_TICK) {
        consumer->ack_seconds = futile_seconds;
    }
    if (kind == LEAKY_TICK && number == FAULTY_TICK) {
        const ee_phrase line = ee_phrase_of(
            "{\"seq\":%d,\"sim_time_ns\":%lld,\"v\":1,\"z_um\":0}\n", number, (long long)time_ns);
        return ee_consumer_send(consumer, line.text, strlen(line.text));
    }
    turn->resigned = number + 1 == TICKS;
    EE_TRY(ee_consumer_tick(consumer, time_ns));
    return kind == CLOCK_GOES_BACK && number + 1 == FAULTY_TICK ? turn_clock_back(self) : EE_OK;
}

static ee_status try_run(const ee_sim3_trials *trials, ee_practice *practice,
                         const mutant *change) {
    EE_AUTO(close_faulty_run) faulty_run self = {trials, change, ee_drop_backend(practice->world)};
    json_auto_t *after = NULL;
    const ee_status status = practice->play(practice, 0, tick, &self);
    if (status == EE_INTERRUPTED || !self.first_scene) {
        return status;
    }
    char outcome[sizeof ee_last_error()->code];
    snprintf(outcome, sizeof outcome, "%s", ee_sim3_outcome(status));
    EE_TRY(ee_backend_look(self.backend, &after));
    const long added = (long)json_object_size(json_object_get(after, "entities_um")) -
                       (long)json_object_size(json_object_get(self.first_scene, "entities_um"));
    return ee_sim3_observe(trials, change->name, "%s, %d ticks, %ld new entities", outcome,
                           (int)self.consumer.wire.sent, added);
}

ee_status ee_sim3_try_runs(const ee_sim3_trials *trials, ee_practice *practice) {
    for (size_t i = 0; i < EE_COUNT(mutants); i++) {
        EE_TRY(try_run(trials, practice, &mutants[i]));
    }
    return EE_OK;
}
