#include "exam/forecast.h"

#include "base/clock.h"
#include "base/splitmix64.h"
#include "cell/lock.h"
#include "cell/loop.h"
#include "claims/claims.h"
#include "protocol/imported.h"

#include <math.h>

static const double SECONDS_FOR_ALL = 5;
static const double SECONDS_FOR_AN_EPISODE = 20;

typedef struct trial {
    ee_runtime *runtime;
    uint64_t random;
    double deadline;
    double work;      /* in seconds of one thread, for all cells */
    double longest;   /* the time of the cell, or of the capped arm, that takes longest */
    json_t *left_out; /* phrases for what `work` lacks */
} trial;

static ee_status leave_out(const trial *self, const char *phrase) {
    return ee_json_set(self->left_out, phrase, json_true());
}

static ee_status watch_clock(void *context, const ee_loop *loop, const void *state) {
    (void)loop;
    (void)state;
    const trial *self = context;
    return ee_seconds() < self->deadline ? EE_OK
                                         : ee_fail(EE_INTERRUPTED, "trial_too_long", "cut short");
}

static ee_status play_round(trial *self, ee_loop *loop, size_t first, size_t count) {
    EE_AUTO_FREE uint64_t *seeds = NULL;
    EE_NEW(seeds, count);
    const uint64_t cases = loop->cell.world->facts.cases;
    for (size_t i = 0; i < count; i++) {
        seeds[i] = ee_splitmix64_next(&self->random) % (cases ? cases : UINT32_MAX);
    }
    self->deadline = ee_seconds() + SECONDS_FOR_AN_EPISODE;
    const ee_status status = ee_loop_play(loop, &(ee_round){first, count, seeds});
    return ee_cause_of(status) == EE_CAUSE_TRIAL_TOO_LONG
               ? leave_out(self, "the rest of episodes that outlast the trial")
               : status;
}

/* Starting the world and the agent is paid once in a cell, and the rest for every episode. */
static ee_status time_cell(double *out, trial *self, const ee_cell *cell, double budget) {
    const ee_protocol *protocol = self->runtime->protocol;
    const double start = ee_seconds();
    EE_AUTO(ee_loop_close) ee_loop loop = {.watch = watch_clock, .watch_context = self};
    EE_TRY(ee_loop_open(&loop, self->runtime, cell));
    const ee_status opened = cell->player->fresh ? EE_OK : ee_loop_open_agent(&loop, 0);
    EE_TRY(opened == EE_AGENT_FAILED ? EE_BAD_INPUT : opened);
    const double ready = ee_seconds();
    size_t played = 0;
    do {
        const size_t count = ee_cell_batch(protocol, cell, played);
        EE_TRY(play_round(self, &loop, played, count));
        played += count;
    } while (played < protocol->episodes && ee_seconds() < ready + budget);
    *out = ready - start + (ee_seconds() - ready) * (double)protocol->episodes / (double)played;
    return EE_OK;
}

/* Tries the arm's worlds and replicates from a random one on, while its share of the time lasts. */
static ee_status time_arm(trial *self, const ee_arm *arm) {
    const ee_protocol *protocol = self->runtime->protocol;
    const ee_player *player = &protocol->players[arm->first_player];
    if (ee_is_imported(player)) {
        return EE_OK;
    }
    if (json_object_get(player->entry, "model")) {
        return leave_out(self, "the arms that call a model");
    }
    const size_t pairs = protocol->world_count * arm->player_count;
    const double share = SECONDS_FOR_ALL / (double)protocol->arm_count;
    const double end = ee_seconds() + share;
    const size_t offset = ee_splitmix64_next(&self->random) % pairs;
    double total = 0;
    size_t tried = 0;
    do {
        const size_t pair = (offset + tried++) % pairs;
        const size_t index = ee_cell_index(protocol, pair % protocol->world_count,
                                           arm->first_player + pair / protocol->world_count, 0);
        const ee_cell cell = ee_cell_at(protocol, index);
        double seconds = 0;
        EE_TRY(ee_cell_blame(&cell, time_cell(&seconds, self, &cell, share / (double)pairs)));
        total += seconds;
        self->longest = fmax(self->longest, seconds);
    } while (tried < pairs && ee_seconds() < end);
    const double work = total / (double)tried * (double)(pairs * protocol->blocks);
    self->work += work;
    self->longest = fmax(self->longest, player->workers ? work / (double)player->workers : 0);
    return EE_OK;
}

/* One task, so that the trial has the machine to itself and can be told to stop. */
static ee_status time_arms(void *context, size_t index, size_t worker) {
    (void)index;
    (void)worker;
    trial *self = context;
    const ee_protocol *protocol = self->runtime->protocol;
    for (size_t i = 0; i < protocol->arm_count; i++) {
        EE_TRY(time_arm(self, &protocol->arms[i]));
    }
    return protocol->study ? leave_out(self, "the study's own stages") : EE_OK;
}

static ee_status keys_of(json_t **out, json_t *object) {
    *out = json_array();
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        EE_TRY(ee_json_push(*out, json_string(key)));
    }
    return EE_OK;
}

/* The smallest p-value that each of the claim's tests can reach, before Holm's correction. */
static ee_status list_floors(json_t *list, const ee_protocol *protocol, const ee_claim *claim) {
    for (const ee_requirement *test = claim->requirements;
         test < claim->requirements + claim->count; test++) {
        if (test->kind->floor) {
            EE_TRY(ee_json_push(
                list,
                json_pack("{s:s, s:s, s:s, s:O, s:s, s:f}", "claim", claim->name, "metric",
                          protocol->columns[test->column], "arm", test->arm->name, "than",
                          json_object_get(test->entry, "than"), "unit", ee_unit_words[test->unit],
                          "smallest_p_value", test->kind->floor(test, protocol, 0))));
        }
    }
    return EE_OK;
}

ee_status ee_exam_forecast(json_t **out, ee_exam *exam) {
    EE_TRY(ee_exam_prepare(exam, EE_LOCK_PREFLIGHT));
    const double preparing = ee_seconds() - exam->started_at;
    const ee_protocol *protocol = exam->protocol;
    json_auto_t *left_out = json_object();
    trial self = {.runtime = exam->runtime, .left_out = left_out};
    EE_TRY(ee_random_secret(&self.random, sizeof self.random));
    EE_TRY(ee_pool_run(&exam->runtime->pool, 1, time_arms, &self));
    json_auto_t *not_timed = NULL;
    json_auto_t *tests = json_array();
    EE_TRY(keys_of(&not_timed, left_out));
    for (size_t i = 0; i < protocol->claim_count; i++) {
        EE_TRY(list_floors(tests, protocol, &protocol->claims[i]));
    }
    const size_t cells = ee_cell_count(protocol);
    const size_t jobs = exam->runtime->pool.jobs;
    const double seconds = preparing + fmax(self.longest, self.work / (double)jobs);
    return ee_json_give(out, json_pack("{s:I, s:I, s:I, s:f, s:O, s:f, s:O}", "episodes",
                                       (json_int_t)cells * (json_int_t)protocol->episodes, "cells",
                                       (json_int_t)cells, "jobs", (json_int_t)jobs, "seconds",
                                       ceil(seconds * 10) / 10, "not_timed", not_timed, "alpha",
                                       protocol->alpha, "tests", tests));
}
