/* Conducting the study: the episodes, and then the trials. */
#include "studies/sim3/sim3.h"

#include "agents/probe/probe.h"
#include "base/clock.h"
#include "cell/notes.h"
#include "exam/exam.h"
#include "studies/sim3/groups.h"
#include "studies/sim3/trials.h"

#include <stdlib.h>

static ee_status try_regression(const ee_sim3_bench *bench, const json_t *exam_document) {
    const ee_path file = ee_path_join(bench->scratch, "pinned.json");
    const ee_path folder = ee_path_join(bench->scratch, "pinned");
    EE_TRY(ee_json_save(file.text, exam_document, 0));
    const ee_run_options options = {sizeof options, file.text, folder.text};
    EE_AUTO(ee_exam_close) ee_exam exam = {&options};
    const ee_status status = ee_exam_run(&exam);
    EE_TRY(status == EE_BAD_INPUT ? EE_OK : status);
    return ee_sim3_observe(bench, EE_SIM3_REGRESSION_TRIAL, "%s",
                           status == EE_OK ? ee_digest_hex(&exam.report.result.evidence).text
                                           : ee_sim3_outcome(status));
}

/* Books the time since the last call. */
static ee_status lap(json_t *seconds, const char *stage, double *since) {
    const double start = *since;
    *since = ee_seconds();
    return ee_json_set(seconds, stage, ee_json_number(round((*since - start) * 1000) / 1000));
}

static ee_status try_all(const ee_sim3_bench *bench, const ee_exam *exam, json_t *seconds) {
    double since = ee_seconds();
    /* This forks, so it comes before there is any child whose pipes a fork would hold open. */
    EE_TRY(ee_sim3_try_sealing(bench));
    EE_TRY(lap(seconds, "sealing", &since));
    EE_AUTO(ee_backend_close) ee_backend backend = {0};
    EE_TRY(ee_backend_open(&backend, bench->entry, bench->host));
    EE_TRY(ee_sim3_try_loader(bench, &backend));
    EE_TRY(lap(seconds, "packages", &since));
    EE_TRY(ee_sim3_try_packages(bench));
    EE_TRY(ee_sim3_try_runs(bench, &backend));
    EE_TRY(lap(seconds, "mutants", &since));
    const json_t *regression = json_object_get(exam->protocol->study_entry, "regression");
    EE_TRY(try_regression(bench, json_object_get(regression, "exam")));
    return lap(seconds, "regression", &since);
}

/* Not getrusage, which would count the process that started us. */
static json_t *own_peak_kib(void) {
    EE_AUTO(ee_buffer_free) ee_buffer status = {0};
    const bool read = ee_file_read(&status, "/proc/self/status", 1 << 16) == EE_OK;
    const char *line = read ? strstr(status.data, "VmHWM:") : NULL;
    return line ? json_integer(strtoll(line + strlen("VmHWM:"), NULL, 10)) : json_null();
}

static ee_status conduct(ee_exam *exam) {
    json_auto_t *seconds = json_object();
    json_auto_t *observed = json_object();
    double since = ee_seconds();
    EE_TRY(ee_exam_play(exam, 0, 1));
    EE_TRY(lap(seconds, "episodes", &since));

    /* Trials that are stored stay: a resume is no second try. */
    const ee_path path = ee_path_join(exam->venue->folder, EE_SIM3_TRIALS_FILE);
    if (ee_path_exists(path.text)) {
        return EE_OK;
    }
    ee_path scratch;
    EE_TRY(ee_folder_temporary(&scratch));
    const ee_sim3_bench bench = {observed, &exam->venue->host, exam->protocol->worlds[0].entry,
                                 exam->protocol->digest, scratch.text};
    const ee_status status = try_all(&bench, exam, seconds);
    EE_TRY(ee_tree_remove(scratch.text));
    EE_TRY(status);
    json_auto_t *trials = json_pack("{sOsOso}", "observed", observed, "seconds", seconds,
                                    "supervisor_peak_kib", own_peak_kib());
    return ee_stamped_save(path.text, trials, &exam->custody.lock_digest, EE_JSON_PRETTY);
}

static ee_status describe(json_t *inputs, const ee_protocol *protocol) {
    (void)inputs;
    bool fits = protocol->world_count == EE_SIM3_SERIES && protocol->player_count == 1 &&
                protocol->players[0].kind == &ee_probe_agent && !protocol->players[0].fresh &&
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
    .conduct = conduct,
    .verify = ee_sim3_verify,
    .describe = describe,
    .page = ee_sim3_page,
    .forgeries = ee_sim3_forgeries,
};
