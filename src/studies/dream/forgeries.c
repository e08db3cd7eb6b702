/* Edits of a campaign's result, for `audit --self-test`. */
#include "studies/dream/dream.h"

static ee_status raise_by_one(json_t *number) {
    json_integer_set(number, json_integer_value(number) + 1);
    return EE_OK;
}

static json_t *first_member(json_t *object, const char *key) {
    return json_object_iter_value(json_object_iter(json_object_get(object, key)));
}

static ee_status raise_score(ee_study_forgery *row, json_t *selection) {
    (void)row;
    const json_t *score = json_object_get(first_member(selection, "selected"), "score");
    return raise_by_one(json_array_get(score, 1));
}

static ee_status credit_another(ee_study_forgery *row, json_t *selection) {
    (void)row;
    json_t *selected = first_member(selection, "selected");
    const bool kept = ee_json_is(selected, "from", "incumbent");
    return ee_json_set(selected, "from", json_string(kept ? "controls" : "incumbent"));
}

static ee_status flip_promotion(ee_study_forgery *row, json_t *version) {
    (void)row;
    return ee_json_set(version, "promoted", json_boolean(!ee_json_bool(version, "promoted", true)));
}

static ee_status break_link(ee_study_forgery *row, json_t *version) {
    (void)row;
    return ee_json_set(version, "previous_sha256", ee_json_hex(&(ee_digest){{0}}));
}

static ee_status alter_recording(ee_study_forgery *row, json_t *archive) {
    json_t *column =
        first_member(json_array_get(json_object_get(archive, "batches"), 0), "recordings");
    if (json_string_set(json_array_get(column, 0), "77") != 0) {
        row->skipped = "no probe was safe enough to record";
    }
    return EE_OK;
}

static ee_status raise_ceiling(ee_study_forgery *row, json_t *report) {
    (void)row;
    const json_t *cycles = json_object_get(json_object_get(report, "study"), "cycles");
    const json_t *ceiling = json_object_get(json_array_get(cycles, 0), "ceiling");
    return raise_by_one(json_object_get(ceiling, "union"));
}

static ee_status drop_labels(ee_study_forgery *row, json_t *report) {
    json_t *labels = json_object_get(report, "labels");
    row->skipped = json_array_size(labels) ? NULL : "no script stood in";
    json_array_clear(labels);
    return EE_OK;
}

const ee_study_forgery ee_dream_forgeries[] = {
    {"a raised score", "selection_mismatch", "study/selection-1.json", raise_score},
    {"a selection credited to another proposer", "selection_mismatch", "study/selection-1.json",
     credit_another},
    {"a flipped promotion", "version_mismatch", "study/version-1.json", flip_promotion},
    {"a version cut from its chain", "version_mismatch", "study/version-1.json", break_link},
    {"a dropped version", "study_incomplete", "study/version-1.json"},
    {"an altered recording", "archive_mismatch", "study/archive-1.json", alter_recording},
    {"proposals with no receipts", "receipt_missing", "receipts/study.jsonl",
     .if_absent = "no model was called"},
    {"a raised ceiling", "report_mismatch", "report.json", raise_ceiling},
    {"a script passed off as a model", "report_mismatch", "report.json", drop_labels},
    {0},
};
