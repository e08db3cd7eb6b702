/* SIM-3's nine mutants of a result, for `audit --self-test`. */
#include "studies/sim3/sim3.h"

static json_t *other_hash(void) {
    const ee_digest digest = ee_sha256("another", strlen("another"));
    return ee_json_hex(&digest);
}

static json_t *study_member(json_t *report, const char *key) {
    return json_object_get(json_object_get(report, "study"), key);
}

static ee_status flip_case(ee_study_forgery *row, json_t *report) {
    (void)row;
    json_t *cases =
        json_object_get(json_object_get(study_member(report, "groups"), "rename"), "cases");
    const bool passed = ee_json_is(cases, "room 0", "pass");
    return ee_json_set(cases, "room 0", json_string(passed ? "fail" : "pass"));
}

static ee_status raise_contacts(ee_study_forgery *row, json_t *report) {
    (void)row;
    json_t *run = json_array_get(study_member(report, "runs"), 0);
    return ee_json_set(run, "contact_steps",
                       json_integer(ee_json_int(run, "contact_steps", 0) + 1));
}

static ee_status rewrite_trace_hash(ee_study_forgery *row, json_t *report) {
    (void)row;
    return ee_json_set(json_array_get(study_member(report, "runs"), 0), "trajectory_sha256",
                       other_hash());
}

static ee_status drop_groups(ee_study_forgery *row, json_t *report) {
    const bool green = ee_json_is(report, "verdict", "green");
    row->expected = green ? row->expected : "verdict_mismatch";
    json_object_clear(study_member(report, "groups"));
    return ee_json_set(report, "verdict", json_string("green"));
}

static ee_status change_protocol_hash(ee_study_forgery *row, json_t *report) {
    (void)row;
    return ee_json_set(report, "protocol_sha256", other_hash());
}

static ee_status change_code_hash(ee_study_forgery *row, json_t *report) {
    (void)row;
    return ee_json_set(json_object_get(report, "study"), "source_sha256", other_hash());
}

static ee_status change_lock_hash(ee_study_forgery *row, json_t *document) {
    (void)row;
    return ee_json_set(document, "lock_sha256", other_hash());
}

static ee_status change_build(ee_study_forgery *row, json_t *lock) {
    (void)row;
    return ee_json_set(json_object_get(lock, "build"), "source_sha256", other_hash());
}

/* One micrometre, at a step from which no figure is read. */
static ee_status alter_height(ee_study_forgery *row, json_t *notes) {
    json_t *sample =
        json_array_get(json_object_get(json_object_get(notes, "world"), "trajectory"), 100);
    const json_int_t height = json_integer_value(json_array_get(sample, 3));
    if (json_integer_set(json_array_get(sample, 3), height + 1) != 0) {
        row->skipped = "the first episode ended early";
    }
    return EE_OK;
}

const ee_study_forgery ee_sim3_forgeries[] = {
    {"a flipped case", "report_mismatch", "report.json", flip_case},
    {"a raised contact count", "report_mismatch", "report.json", raise_contacts},
    {"a rewritten trace hash", "report_mismatch", "report.json", rewrite_trace_hash},
    {"another lock", "lock_mismatch", "lock.json", change_build},
    {"one world on another lock", "lock_mismatch", "study/notes/0-0.json", change_lock_hash},
    {"green without groups", "report_mismatch", "report.json", drop_groups},
    {"an altered measurement", "study_mismatch", "study/notes/0-0.json", alter_height},
    {"a wrong protocol hash", "report_mismatch", "report.json", change_protocol_hash},
    {"a wrong code hash", "report_mismatch", "report.json", change_code_hash},
    {0},
};
