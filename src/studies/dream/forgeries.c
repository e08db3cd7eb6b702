/* Edits of a campaign's result, for `audit --self-test`. */
#include "studies/dream/dream.h"

#include "cell/calls.h"
#include "report/report.h"
#include "studies/dream/records.h"

static ee_status raise_by_one(json_t *number) {
    json_integer_set(number, json_integer_value(number) + 1);
    return EE_OK;
}

static json_t *first_member(json_t *object, const char *key) {
    return json_object_iter_value(json_object_iter(json_object_get(object, key)));
}

static ee_status raise_score(ee_forger *forger, json_t *selection) {
    (void)forger;
    const json_t *score = json_object_get(first_member(selection, "selected"), "score");
    return raise_by_one(json_array_get(score, 1));
}

static ee_status credit_another(ee_forger *forger, json_t *selection) {
    (void)forger;
    json_t *selected = first_member(selection, "selected");
    const bool kept = strcmp(ee_json_text(selected, "from", ""), "incumbent") == 0;
    return ee_json_set(selected, "from", json_string(kept ? "controls" : "incumbent"));
}

static ee_status flip_promotion(ee_forger *forger, json_t *version) {
    (void)forger;
    return ee_json_set(version, "promoted", json_boolean(!ee_json_bool(version, "promoted", true)));
}

static ee_status break_link(ee_forger *forger, json_t *version) {
    (void)forger;
    return ee_json_set(version, "previous_sha256", ee_json_hex(&(ee_digest){{0}}));
}

static ee_status alter_recording(ee_forger *forger, json_t *archive) {
    json_t *column =
        first_member(json_array_get(json_object_get(archive, "batches"), 0), "recordings");
    if (json_string_set(json_array_get(column, 0), "77") != 0) {
        forger->skipped = "no probe was safe enough to record";
    }
    return EE_OK;
}

static ee_status raise_ceiling(ee_forger *forger, json_t *report) {
    (void)forger;
    const json_t *cycles = json_object_get(json_object_get(report, "study"), "cycles");
    const json_t *ceiling = json_object_get(json_array_get(cycles, 0), "ceiling");
    return raise_by_one(json_object_get(ceiling, "union"));
}

static ee_status drop_labels(ee_forger *forger, json_t *report) {
    json_t *labels = json_object_get(report, "labels");
    forger->skipped = json_array_size(labels) ? NULL : "no script stood in";
    json_array_clear(labels);
    return EE_OK;
}

#define FORGERY(name, kind, change)                                                                \
    static ee_status name(ee_forger *forger) {                                                     \
        return ee_forge_json(forger, ee_dream_record_name(kind, 1).text, change);                  \
    }
FORGERY(forge_score, EE_RECORD_SELECTION, raise_score)
FORGERY(forge_credit, EE_RECORD_SELECTION, credit_another)
FORGERY(forge_promotion, EE_RECORD_VERSION, flip_promotion)
FORGERY(forge_link, EE_RECORD_VERSION, break_link)
FORGERY(forge_recording, EE_RECORD_ARCHIVE, alter_recording)

static ee_status forge_ceiling(ee_forger *forger) {
    return ee_forge_json(forger, EE_REPORT_FILE, raise_ceiling);
}

static ee_status forge_labels(ee_forger *forger) {
    return ee_forge_json(forger, EE_REPORT_FILE, drop_labels);
}

static ee_status drop_version(ee_forger *forger) {
    const ee_path name = ee_dream_record_name(EE_RECORD_VERSION, 1);
    return ee_tree_remove(ee_path_join(forger->folder, name.text).text);
}

static ee_status drop_receipts(ee_forger *forger) {
    forger->skipped = ee_calls_exist(forger->clean->venue, NULL) ? NULL : "no model was called";
    return ee_tree_remove(ee_path_join(forger->folder, ee_calls_name(NULL).text).text);
}

const ee_forgery ee_dream_forgeries[] = {
    {"a raised score", "selection_mismatch", forge_score},
    {"a selection credited to another proposer", "selection_mismatch", forge_credit},
    {"a flipped promotion", "version_mismatch", forge_promotion},
    {"a version cut from its chain", "version_mismatch", forge_link},
    {"a dropped version", "study_incomplete", drop_version},
    {"an altered recording", "archive_mismatch", forge_recording},
    {"proposals with no receipts", "receipt_missing", drop_receipts},
    {"a raised ceiling", "report_mismatch", forge_ceiling},
    {"a script passed off as a model", "report_mismatch", forge_labels},
    {0},
};
