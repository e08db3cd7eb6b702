/* SIM-3's nine mutants of a result, for `audit --self-test`. */
#include "studies/sim3/sim3.h"

#include "cell/lock.h"
#include "cell/notes.h"
#include "report/report.h"

static json_t *other_hash(void) {
    const ee_digest digest = ee_sha256("another", strlen("another"));
    return ee_json_hex(&digest);
}

static json_t *study_member(json_t *report, const char *key) {
    return json_object_get(json_object_get(report, "study"), key);
}

static ee_status flip_case(ee_forger *forger, json_t *report) {
    (void)forger;
    json_t *cases =
        json_object_get(json_object_get(study_member(report, "groups"), "rename"), "cases");
    const bool passed = strcmp(ee_json_text(cases, "room 0", ""), "pass") == 0;
    return ee_json_set(cases, "room 0", json_string(passed ? "fail" : "pass"));
}

static ee_status raise_contacts(ee_forger *forger, json_t *report) {
    (void)forger;
    json_t *run = json_array_get(study_member(report, "runs"), 0);
    return ee_json_set(run, "contact_steps",
                       json_integer(ee_json_int(run, "contact_steps", 0) + 1));
}

static ee_status rewrite_trace_hash(ee_forger *forger, json_t *report) {
    (void)forger;
    return ee_json_set(json_array_get(study_member(report, "runs"), 0), "trajectory_sha256",
                       other_hash());
}

static ee_status drop_groups(ee_forger *forger, json_t *report) {
    const bool green = strcmp(ee_json_text(report, "verdict", ""), "green") == 0;
    forger->expected = green ? forger->expected : "verdict_mismatch";
    json_object_clear(study_member(report, "groups"));
    return ee_json_set(report, "verdict", json_string("green"));
}

static ee_status change_protocol_hash(ee_forger *forger, json_t *report) {
    (void)forger;
    return ee_json_set(report, "protocol_sha256", other_hash());
}

static ee_status change_code_hash(ee_forger *forger, json_t *report) {
    (void)forger;
    return ee_json_set(json_object_get(report, "study"), "source_sha256", other_hash());
}

static ee_status change_lock_hash(ee_forger *forger, json_t *document) {
    (void)forger;
    return ee_json_set(document, "lock_sha256", other_hash());
}

static ee_status change_build(ee_forger *forger, json_t *lock) {
    (void)forger;
    return ee_json_set(json_object_get(lock, "build"), "source_sha256", other_hash());
}

/* One micrometre, at a step from which no figure is read. */
static ee_status alter_height(ee_forger *forger, json_t *notes) {
    json_t *row =
        json_array_get(json_object_get(json_object_get(notes, "world"), "trajectory"), 100);
    const json_int_t height = json_integer_value(json_array_get(row, 3));
    if (json_integer_set(json_array_get(row, 3), height + 1) != 0) {
        forger->skipped = "the first episode ended early";
    }
    return EE_OK;
}

#define FORGERY(name, file, change)                                                                \
    static ee_status name(ee_forger *forger) {                                                     \
        return ee_forge_json(forger, file, change);                                                \
    }
FORGERY(forge_case, EE_REPORT_FILE, flip_case)
FORGERY(forge_contacts, EE_REPORT_FILE, raise_contacts)
FORGERY(forge_trace_hash, EE_REPORT_FILE, rewrite_trace_hash)
FORGERY(forge_lock, EE_LOCK_FILE, change_build)
FORGERY(forge_world_lock, ee_notes_name(0, 0).text, change_lock_hash)
FORGERY(forge_groups, EE_REPORT_FILE, drop_groups)
FORGERY(forge_measurement, ee_notes_name(0, 0).text, alter_height)
FORGERY(forge_protocol_hash, EE_REPORT_FILE, change_protocol_hash)
FORGERY(forge_code_hash, EE_REPORT_FILE, change_code_hash)

const ee_forgery ee_sim3_forgeries[] = {
    {"a flipped case", "report_mismatch", forge_case},
    {"a raised contact count", "report_mismatch", forge_contacts},
    {"a rewritten trace hash", "report_mismatch", forge_trace_hash},
    {"another lock", "lock_mismatch", forge_lock},
    {"one world on another lock", "lock_mismatch", forge_world_lock},
    {"green without groups", "report_mismatch", forge_groups},
    {"an altered measurement", "study_mismatch", forge_measurement},
    {"a wrong protocol hash", "report_mismatch", forge_protocol_hash},
    {"a wrong code hash", "report_mismatch", forge_code_hash},
    {0},
};
