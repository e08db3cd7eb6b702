#include "audit/audit.h"

#include "base/embedded.h"
#include "cell/calls.h"
#include "cell/logs.h"
#include "evidence/inputs.h"
#include "evidence/trace.h"
#include "report/report.h"

#include <stdarg.h>
#include <stdlib.h>

/* Only a trace or the CSV may be larger. Those are read before they are hashed, and reading stops
 * at the first byte that does not belong. */
static const uint64_t OTHER_FILE_LIMIT = 1 << 30;

void ee_auditor_close(ee_auditor *auditor) {
    ee_venue_close(&auditor->venue);
    ee_protocol_free(&auditor->protocol);
    ee_custody_free(&auditor->custody);
    ee_sums_free(&auditor->sums);
    json_decref(auditor->checks);
    json_decref(auditor->notes);
    json_decref(auditor->report);
}

ee_status ee_audit_say(json_t *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *sentence = json_vsprintf(format, arguments);
    va_end(arguments);
    return ee_json_push(list, sentence);
}

static bool starts_with(const char *text, const char *front) {
    return strncmp(text, front, strlen(front)) == 0;
}

static bool is_trace(const ee_auditor *auditor, const char *name) {
    if (!starts_with(name, "traces/")) {
        return false;
    }
    const size_t cell = strtoul(name + strlen("traces/"), NULL, 10);
    return cell < ee_cell_count(auditor->protocol) &&
           strcmp(ee_trace_path("", cell).text + 1, name) == 0;
}

static bool is_chain(const ee_auditor *auditor, const char *name) {
    if (!starts_with(name, "receipts/")) {
        return false;
    }
    const ee_cell cell = {strtoul(name + strlen("receipts/"), NULL, 10)};
    return (cell.index < ee_cell_count(auditor->protocol) &&
            strcmp(ee_calls_name(&cell).text, name) == 0) ||
           (auditor->protocol->study && strcmp(ee_calls_name(NULL).text, name) == 0);
}

/* A file that nothing checks could say anything under the result's good name. */
static ee_status check_file(void *context, const char *name, const struct stat *facts) {
    static const char *const known[] = {EE_SUMS,          EE_PROTOCOL_FILE, EE_LOCK_FILE,
                                        EE_RUN_FILE,      EE_SEAL_FILE,     EE_REPORT_FILE,
                                        EE_SIGNATURE_FILE};
    const ee_auditor *auditor = context;
    if (is_trace(auditor, name) || strcmp(name, EE_CSV_FILE) == 0) {
        return EE_OK;
    }
    bool expected = starts_with(name, "inputs/") || is_chain(auditor, name) ||
                    ee_is_log(auditor->protocol, name) ||
                    (auditor->protocol->study && starts_with(name, "study/"));
    for (size_t i = 0; i < EE_COUNT(known); i++) {
        expected = expected || strcmp(name, known[i]) == 0;
    }
    if (!expected) {
        return ee_fail(EE_BAD_EVIDENCE, "file_unexpected",
                       "%s is no part of this protocol's result", name);
    }
    if ((uint64_t)facts->st_size >
        (starts_with(name, "inputs/") ? EE_STORED_FILE_LIMIT : OTHER_FILE_LIMIT)) {
        return ee_fail(EE_BAD_EVIDENCE, "file_too_large", "%s is larger than a run would write it",
                       name);
    }
    return EE_OK;
}

typedef struct measured {
    ee_hasher hasher;
    uint64_t size;
} measured;

static ee_status measure_rows(void *context, const void *bytes, size_t size) {
    measured *csv = context;
    ee_hash_add(&csv->hasher, bytes, size);
    csv->size += size;
    return EE_OK;
}

static ee_status compare_report(const ee_auditor *auditor) {
    ee_digest rebuilt;
    EE_TRY(ee_json_digest(&rebuilt, auditor->report, EE_JSON_PRETTY));
    if (strcmp(ee_digest_hex(&rebuilt).text,
               ee_json_text(auditor->sums.files, EE_REPORT_FILE, "")) == 0) {
        return EE_OK;
    }
    json_auto_t *stored = NULL;
    EE_TRY(ee_json_load(&stored, ee_path_join(auditor->options->folder, EE_REPORT_FILE).text,
                        EE_REPORT_SIZE_LIMIT));
    EE_AUTO(ee_buffer_free) ee_buffer place = {0};
    ee_json_difference(&place, auditor->report, stored);
    const char *where = place.size ? place.data : "its spacing or order";
    const char *code = strcmp(where, "verdict") == 0  ? "verdict_mismatch"
                       : strcmp(where, "grade") == 0  ? "grade_mismatch"
                       : starts_with(where, "claims") ? "claim_mismatch"
                                                      : "report_mismatch";
    return ee_fail(EE_BAD_EVIDENCE, code,
                   EE_REPORT_FILE " differs in %s from what the evidence gives", where);
}

static ee_status check_derived(ee_auditor *auditor) {
    measured csv = {.size = 0};
    ee_hash_start(&csv.hasher);
    EE_TRY(ee_report_build(&auditor->report, auditor->venue, &auditor->custody,
                           &(ee_csv_sink){measure_rows, &csv}));
    const ee_digest digest = ee_hash_finish(&csv.hasher);
    struct stat facts;
    if (strcmp(ee_digest_hex(&digest).text, ee_json_text(auditor->sums.files, EE_CSV_FILE, "")) !=
            0 ||
        stat(ee_path_join(auditor->options->folder, EE_CSV_FILE).text, &facts) != 0 ||
        (uint64_t)facts.st_size != csv.size) {
        return ee_fail(EE_BAD_EVIDENCE, "csv_mismatch", EE_CSV_FILE " is not what the traces give");
    }
    EE_TRY(compare_report(auditor));
    return ee_audit_say(
        auditor->checks,
        "figures: the CSV, the claims and the verdict were rebuilt from the traces");
}

/* The chains themselves were checked when the report was rebuilt. */
static ee_status say_receipts(const ee_auditor *auditor) {
    const long long count = ee_json_int(json_object_get(auditor->report, "costs"), "receipts", 0);
    ee_digest key;
    bool has_key = false;
    if (!count) {
        return EE_OK;
    }
    EE_TRY(ee_receipts_key_find(&key, &has_key, auditor->options->folder));
    EE_TRY(ee_audit_say(auditor->checks,
                        "receipts: all %lld are chained, and every charge follows from its call%s",
                        count, has_key ? "; authenticated with the key beside the folder" : ""));
    return has_key ? EE_OK
                   : ee_audit_say(auditor->notes,
                                  "who wrote the receipts: they are not authenticated, since their "
                                  "key stays in the author's .authority folder");
}

static ee_status check_evidence(ee_auditor *auditor) {
    const char *folder = auditor->options->folder;
    EE_TRY(ee_sums_check(&auditor->sums, folder, EE_STORED_FILE_LIMIT));
    EE_TRY(ee_audit_custody(auditor));
    EE_TRY(ee_tree_walk(folder, check_file, auditor));
    EE_TRY(ee_audit_inputs(auditor));
    EE_TRY(ee_audit_replay(auditor));
    EE_TRY(check_derived(auditor));
    const ee_study *study = auditor->protocol->study;
    EE_TRY(study && study->audited ? ee_audit_say(auditor->checks, "study: %s", study->audited)
                                   : EE_OK);
    EE_TRY(say_receipts(auditor));
    if (ee_path_exists(ee_path_join(folder, "logs").text)) {
        EE_TRY(ee_audit_say(auditor->notes, "what logs/ says, beyond its hashes; the verdict rests "
                                            "on the traces and receipts"));
    }
    EE_TRY(ee_sums_check_large(&auditor->sums, folder, EE_STORED_FILE_LIMIT));
    return ee_audit_say(auditor->checks, "hashes: all %zu files match " EE_SUMS,
                        json_object_size(auditor->sums.files));
}

static ee_status check_is_result(const char *folder) {
    struct stat facts;
    if (stat(folder, &facts) != 0) {
        return ee_fail_errno("read", folder);
    }
    if (ee_path_exists(ee_path_join(folder, EE_UNFINISHED).text)) {
        return ee_fail(EE_BAD_EVIDENCE, "run_unfinished",
                       "the run in %s has not finished; go on with it with --resume", folder);
    }
    if (!ee_path_exists(ee_path_join(folder, EE_SUMS).text) &&
        !ee_path_exists(ee_path_join(folder, EE_LOCK_FILE).text)) {
        return ee_fail(EE_BAD_INPUT, "not_a_result",
                       "%s is no result folder; name the one given to `run --out`", folder);
    }
    return EE_OK;
}

ee_status ee_auditor_check(ee_auditor *auditor) {
    auditor->checks = json_array();
    auditor->notes = json_array();
    EE_TRY(check_is_result(auditor->options->folder));
    const ee_status status = check_evidence(auditor);
    /* Within a result, what cannot be read is not the caller's mistake. */
    const bool callers = strcmp(ee_last_error_code(), "usage") == 0 ||
                         strcmp(ee_last_error_code(), "key_unreadable") == 0;
    EE_TRY(status == EE_BAD_INPUT && !callers ? EE_BAD_EVIDENCE : status);
    if (auditor->rules_changed) {
        *ee_last_error() = auditor->rules_error;
        return EE_LACKING;
    }
    return EE_OK;
}

static json_t *describe_levels(const ee_auditor *auditor, bool rebuilt) {
    const json_int_t episodes = auditor->protocol ? (json_int_t)ee_cell_count(auditor->protocol) *
                                                        (json_int_t)auditor->protocol->episodes
                                                  : 0;
    const json_int_t replayed = (json_int_t)auditor->replayed;
    const json_int_t rerun = (json_int_t)auditor->rerun;
    return json_pack("{s:b, s:b, s:b, s:b, s:I, s:I, s:I}", "hashes", rebuilt, "figures", rebuilt,
                     "replay", rebuilt && replayed == episodes, "rerun",
                     rebuilt && rerun == episodes, "episodes", episodes, "episodes_replayed",
                     replayed, "episodes_rerun", rerun);
}

ee_status ee_auditor_document(json_t **out, const ee_auditor *auditor, ee_status status) {
    const bool rebuilt = status == EE_OK || strcmp(ee_last_error_code(), "rules_changed") == 0;
    json_t *findings = status == EE_OK
                           ? json_array()
                           : json_pack("[{s:s, s:o}]", "code", ee_last_error_code(), "message",
                                       ee_json_printable(ee_last_error_message()));
    const ee_digest sums = ee_sha256(auditor->sums.text.data, auditor->sums.text.size);
    *out = json_pack("{s:i, s:s, s:o, s:b, s:o, s:O, s:O, s:o}", "format", 1, "release", ee_release,
                     "sums_sha256", ee_json_hex(&sums), "sound", status == EE_OK, "levels",
                     describe_levels(auditor, rebuilt), "checks", auditor->checks, "not_checked",
                     auditor->notes, "findings", findings);
    static const char *const recomputed[] = {
        "verdict",         "grade",           "labels",      "overrides",
        "evidence_sha256", "protocol_sha256", "lock_sha256", "claims",
        "results",         "models",          "study"};
    for (size_t i = 0; auditor->report && i < EE_COUNT(recomputed); i++) {
        EE_TRY(ee_json_set(*out, recomputed[i],
                           json_incref(json_object_get(auditor->report, recomputed[i]))));
    }
    return *out ? EE_OK : ee_fail_memory();
}
