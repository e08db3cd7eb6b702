/* Rebuilds the ten groups and the report's section from a result folder. It starts nothing. */
#include "studies/sim3/sim3.h"

#include "base/text.h"
#include "evidence/records.h"
#include "evidence/trace.h"
#include "stats/order.h"
#include "studies/sim3/groups.h"

#include <stdlib.h>

enum {
    MAIN_RUNS = 2 * EE_DROP_ROOMS
};

typedef struct verifier {
    ee_study_findings *out;
    const ee_study_context *context;
    ee_trace_reader reader;
    ee_episode episode;
    ee_sim3_runs *runs;
    json_t *rows;
} verifier;

static void free_verifier(verifier *self) {
    json_decref(self->rows);
    ee_trace_reader_free(&self->reader);
    ee_episode_free(&self->episode);
    free(self->runs);
}

static ee_status add_evidence(verifier *self, const json_t *document) {
    ee_digest digest;
    EE_TRY(ee_json_digest(&digest, document, EE_JSON_SORTED));
    ee_hash_add(&self->out->evidence, digest.bytes, sizeof digest.bytes);
    return EE_OK;
}

static json_t *row_of(const ee_sim3_run *run, const char *world, size_t room) {
    return json_pack("{sssi sosososo sI sososo}", "world", world, "room", (int)room, "fall_mm",
                     ee_json_number(run->values[EE_DROP_FALL_MM]), "first_contact_ms",
                     ee_json_number(run->values[EE_DROP_FIRST_CONTACT_MS]), "contact_steps",
                     ee_json_number(run->values[EE_DROP_CONTACT_STEPS]), "rest_error_mm",
                     ee_json_number(run->values[EE_DROP_REST_ERROR_MM]), "accesses_denied",
                     (json_int_t)run->denied, "effective_world_sha256",
                     ee_json_hex(&run->effective_world), "trajectory_sha256",
                     ee_json_hex(&run->trajectory), "transcript_sha256",
                     ee_json_hex(&run->transcript));
}

static ee_status read_run(verifier *self, const ee_cell *cell, size_t room) {
    const ee_episode *episode = &self->episode;
    const ee_path name = ee_notes_name(cell->index, room);
    json_auto_t *notes = NULL;
    EE_TRY(ee_trace_next(&self->reader, &self->episode));
    EE_TRY(ee_record_load(&notes, self->context->folder, name.text, &self->context->lock_digest));
    json_t *world = json_object_get(notes, "world");
    json_t *agent = json_object_get(notes, "agent");
    const ee_sim3_record record = {.engine = ee_engine_of(cell->world->entry),
                                   .variant = ee_sim3_variant(cell->index),
                                   .room = room,
                                   .turns = episode->turns,
                                   .failed = episode->failure[0] != '\0',
                                   .values = &episode->values[EE_VALUE_SUCCESS],
                                   .world = world,
                                   .agent = agent};
    ee_sim3_run *run = &self->runs->at[cell->index][room];
    const ee_status status = ee_sim3_run_read(run, &record);
    if (status != EE_OK) {
        ee_error_prefix("%s: ", name.text);
        return status;
    }
    json_object_del(world, "trajectory");
    json_object_del(world, "host");
    json_object_del(agent, "host");
    ee_hash_add(&self->out->evidence, run->trajectory.bytes, EE_DIGEST_SIZE);
    EE_TRY(add_evidence(self, notes));
    return ee_json_push(self->rows, row_of(run, cell->world->name, room));
}

static ee_status read_runs(verifier *self) {
    EE_NEW(self->runs, 1);
    for (size_t series = 0; series < EE_SIM3_SERIES; series++) {
        const ee_cell cell = ee_cell_at(self->context->protocol, series);
        EE_TRY(ee_trace_open_in(&self->reader, self->context->folder, series));
        for (size_t room = 0; room < EE_DROP_ROOMS; room++) {
            EE_TRY(read_run(self, &cell, room));
        }
    }
    return EE_OK;
}

/* Over the main runs. `position` counts the measured values first, and then the costs. */
static ee_status add_spread(json_t *object, const char *name, const ee_sim3_runs *runs,
                            size_t position) {
    double values[MAIN_RUNS];
    size_t count = 0;
    for (size_t i = 0; i < MAIN_RUNS; i++) {
        const ee_sim3_run *run = &runs->at[i / EE_DROP_ROOMS][i % EE_DROP_ROOMS];
        values[count] = position < EE_DROP_VALUES ? run->values[position]
                                                  : run->costs[position - EE_DROP_VALUES];
        count += !isnan(values[count]);
    }
    ee_sort_doubles(values, count);
    if (count == 0) {
        return ee_json_set(object, name, json_null());
    }
    const double median = round((values[(count - 1) / 2] + values[count / 2]) * 5000) / 10000;
    return ee_json_set(object, name,
                       json_pack("{sososo}", "minimum", ee_json_number(values[0]), "median",
                                 ee_json_number(median), "maximum",
                                 ee_json_number(values[count - 1])));
}

static ee_status add_spreads(const verifier *self) {
    json_auto_t *physics = json_object();
    json_auto_t *costs = json_object();
    const ee_metrics *metrics = &self->context->protocol->worlds[0].facts.metrics;
    for (size_t i = EE_DROP_FALL_MM; i <= EE_DROP_REST_ERROR_MM; i++) {
        EE_TRY(add_spread(physics, metrics->items[i - EE_DROP_FALL_MM].name, self->runs, i));
    }
    for (size_t i = 0; i < EE_SIM3_COSTS; i++) {
        EE_TRY(add_spread(costs, ee_sim3_cost_names[i], self->runs, EE_DROP_VALUES + i));
    }
    EE_TRY(ee_json_set(self->out->section, "physics", json_incref(physics)));
    return ee_json_set(self->out->section, "costs", json_incref(costs));
}

static json_t *check_of(const json_t *group) {
    json_t *cases = json_object_get(group, "cases");
    int passed = 0;
    EE_AUTO(ee_buffer_free) ee_buffer first = {0};
    const char *name;
    json_t *state;
    json_object_foreach (cases, name, state) {
        if (ee_starts_with(json_string_value(state), "pass")) {
            passed++;
        } else if (!first.size) {
            ee_buffer_printf(&first, "; not \"%s\" (%s)", name, json_string_value(state));
        }
    }
    return json_pack("{sOso}", "state", json_object_get(group, "state"), "detail",
                     json_sprintf("%d of %zu cases pass%s", passed, json_object_size(cases),
                                  ee_buffer_string(&first)));
}

static ee_status judge(verifier *self, const json_t *observed) {
    const ee_protocol *protocol = self->context->protocol;
    const json_t *regression = json_object_get(protocol->study_entry, "regression");
    json_auto_t *groups = json_object();
    json_auto_t *rooms = json_array();
    EE_TRY(ee_sim3_judge(groups, rooms,
                         &(ee_sim3_evidence){self->runs, observed, protocol->digest,
                                             ee_json_text(regression, "evidence_sha256", "")}));
    const char *name;
    json_t *group;
    json_object_foreach (groups, name, group) {
        EE_TRY(ee_json_set(self->out->checks, name, check_of(group)));
    }
    EE_TRY(ee_json_set(self->out->section, "groups", json_incref(groups)));
    return ee_json_set(self->out->section, "rooms", json_incref(rooms));
}

static ee_status copy_member(json_t *to, const char *key, const json_t *from, const char *name) {
    json_t *value = json_object_get(from, name);
    return ee_json_set(to, key, value ? json_incref(value) : json_null());
}

ee_status ee_sim3_verify(ee_study_findings *out, ee_study_context *context) {
    EE_AUTO(free_verifier) verifier self = {out, context, .rows = json_array()};
    json_auto_t *trials = NULL;
    EE_TRY(ee_record_load(&trials, context->folder, EE_SIM3_TRIALS_FILE, &context->lock_digest));
    const json_t *observed = json_object_get(trials, "observed");
    if (observed) {
        EE_TRY(add_evidence(&self, observed));
    }
    EE_TRY(read_runs(&self));

    const json_t *worlds =
        json_object_get(json_object_get(context->lock, "environments"), "worlds");
    EE_TRY(copy_member(out->section, "backend", worlds, context->protocol->worlds[0].name));
    EE_TRY(copy_member(out->section, "source_sha256", json_object_get(context->lock, "build"),
                       "source_sha256"));
    EE_TRY(judge(&self, observed));
    EE_TRY(add_spreads(&self));
    EE_TRY(copy_member(out->section, "seconds", trials, "seconds"));
    EE_TRY(copy_member(out->section, "supervisor_peak_kib", trials, "supervisor_peak_kib"));
    return ee_json_set(out->section, "runs", json_incref(self.rows));
}
