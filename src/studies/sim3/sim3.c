/* Conducting the study: the episodes, and then the trials. */
#include "studies/sim3/sim3.h"

#include "agents/isolation/agent.h"
#include "base/clock.h"
#include "evidence/records.h"
#include "studies/sim3/groups.h"
#include "studies/sim3/trials.h"

#include <stdlib.h>

static ee_status try_regression(const ee_sim3_trials *trials, const json_t *exam_document) {
    const ee_path file = ee_path_join(trials->scratch, "pinned.json");
    const ee_path folder = ee_path_join(trials->scratch, "pinned");
    EE_TRY(ee_json_save(file.text, exam_document, 0));
    ee_digest evidence;
    const ee_status status = trials->context->run(&evidence, file.text, folder.text);
    if (status != EE_BAD_INPUT) {
        EE_TRY(status);
    }
    return ee_sim3_observe(trials, EE_SIM3_REGRESSION_TRIAL, "%s",
                           status == EE_OK ? ee_digest_hex(&evidence).text
                                           : ee_sim3_outcome(status));
}

/* Books the time since the last call. */
static ee_status lap(json_t *seconds, const char *stage, double *since) {
    const double start = *since;
    *since = ee_seconds();
    return ee_json_set(seconds, stage, ee_json_number(round((*since - start) * 1000) / 1000));
}

/* The trials of the loader and of faulty runs share the first world's backend. */
static ee_status try_on_backend(const ee_sim3_trials *trials, json_t *seconds, double *since) {
    EE_AUTO(ee_practice_close) ee_practice *practice = NULL;
    EE_TRY(trials->context->open_practice(&practice, &ee_drop_world, trials->entry, trials->host));
    ee_backend *backend = ee_drop_backend(practice->world);
    EE_TRY(ee_backend_open(backend, trials->entry, trials->host));
    EE_TRY(ee_sim3_try_loader(trials, backend));
    EE_TRY(lap(seconds, "packages", since));
    EE_TRY(ee_sim3_try_packages(trials));
    return ee_sim3_try_runs(trials, practice);
}

static ee_status try_all(const ee_sim3_trials *trials, json_t *seconds) {
    double since = ee_seconds();
    /* This forks, so it comes before there is any child whose pipes a fork would hold open. */
    EE_TRY(ee_sim3_try_sealing(trials));
    EE_TRY(lap(seconds, "sealing", &since));
    EE_TRY(try_on_backend(trials, seconds, &since));
    EE_TRY(lap(seconds, "mutants", &since));
    const json_t *regression =
        json_object_get(trials->context->protocol->study_entry, "regression");
    EE_TRY(try_regression(trials, json_object_get(regression, "exam")));
    return lap(seconds, "regression", &since);
}

/* Not getrusage, which would count the process that started us. */
static json_t *own_peak_kib(void) {
    EE_AUTO(ee_buffer_free) ee_buffer status = {0};
    const bool read = ee_file_read(&status, "/proc/self/status", 1 << 16) == EE_OK;
    const char *line = read ? strstr(status.data, "VmHWM:") : NULL;
    return line ? json_integer(strtoll(line + strlen("VmHWM:"), NULL, 10)) : json_null();
}

static ee_status conduct(ee_study_context *context) {
    json_auto_t *seconds = json_object();
    json_auto_t *observed = json_object();
    double since = ee_seconds();
    EE_TRY(context->play(context, 0));
    EE_TRY(lap(seconds, "episodes", &since));

    /* Trials that are stored stay: a resume is no second try. */
    if (ee_folder_has(context->folder, EE_SIM3_TRIALS_FILE)) {
        return EE_OK;
    }
    ee_path scratch;
    EE_TRY(ee_folder_temporary(&scratch));
    const ee_sim3_trials trials = {
        observed,     context->host, context->protocol->worlds[0].entry, context->protocol->digest,
        scratch.text, context};
    const ee_status status = try_all(&trials, seconds);
    EE_TRY(ee_tree_remove(scratch.text));
    EE_TRY(status);
    json_auto_t *record = json_pack("{sOsOso}", "observed", observed, "seconds", seconds,
                                    "supervisor_peak_kib", own_peak_kib());
    return ee_record_save(context->folder, EE_SIM3_TRIALS_FILE, record, &context->lock_digest,
                          EE_JSON_PRETTY);
}

static ee_status check(const ee_protocol *protocol) {
    bool fits = protocol->world_count == EE_SIM3_SERIES && protocol->player_count == 1 &&
                protocol->players[0].kind == &ee_isolation_agent && !protocol->players[0].fresh &&
                protocol->blocks == 1 && protocol->episodes == EE_DROP_ROOMS && !protocol->sealed;
    for (size_t i = 0; fits && i < EE_SIM3_SERIES; i++) {
        const json_t *entry = protocol->worlds[i].entry;
        fits =
            ee_field_choice(entry, "drop", ee_drop_variant_names, -1) == (int)ee_sim3_variant(i) &&
            ee_engine_of(entry) == ee_engine_of(protocol->worlds[0].entry);
    }
    return fits ? EE_OK
                : ee_fail(EE_BAD_INPUT, "study_unsuited",
                          "SIM-3 is one block of its six worlds and twelve rooms, played by the "
                          "probe on one backend; change only \"backend\" and \"limits\"");
}

static const ee_field regression_fields[] = {
    {"exam", EE_FIELD_OBJECT, true}, {"evidence_sha256", EE_FIELD_TEXT, true}, {0}};
static const ee_field fields[] = {
    {"name", EE_FIELD_TEXT, true},
    {"regression", EE_FIELD_OBJECT, true, .fields = regression_fields},
    {0}};

const ee_study ee_sim3_study = {
    .name = "sim3",
    .fields = fields,
    .rules = 1,
    .checks = ee_sim3_groups,
    .audited = "the 12 rooms were generated again, and the 72 episodes measured from their notes",
    .conduct = conduct,
    .verify = ee_sim3_verify,
    .check = check,
    .page = ee_sim3_page,
    .forgeries = ee_sim3_forgeries,
};
