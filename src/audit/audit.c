#include "audit/audit.h"

#include "base/embedded.h"
#include "evidence/inputs.h"
#include "evidence/receipts.h"

#include <stdarg.h>

void ee_auditor_close(ee_auditor *auditor) {
    ee_report_free(&auditor->report);
    ee_runtime_close(&auditor->runtime);
    ee_protocol_free(&auditor->protocol);
    ee_custody_free(&auditor->custody);
    ee_sums_free(&auditor->sums);
    json_decref(auditor->checks);
    json_decref(auditor->notes);
}

ee_status ee_audit_say(json_t *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *sentence = json_vsprintf(format, arguments);
    va_end(arguments);
    return ee_json_push(list, sentence);
}

/* The chains themselves were checked when the report was rebuilt. */
static ee_status say_receipts(const ee_auditor *auditor) {
    const long long count = (long long)auditor->report.result.ledgers.receipts;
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
    EE_TRY(ee_audit_stop(auditor));
    EE_TRY(ee_audit_layout(auditor));
    EE_TRY(ee_audit_inputs(auditor));
    if (!auditor->figures_only) {
        EE_TRY(ee_audit_replay(auditor));
    }
    EE_TRY(ee_audit_figures(auditor));
    const ee_study *study = auditor->protocol->study;
    if (study) {
        EE_TRY(ee_audit_say(auditor->checks, "study: %s", study->audited));
    }
    EE_TRY(say_receipts(auditor));
    if (ee_folder_has(folder, "logs")) {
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
    if (ee_folder_has(folder, EE_UNFINISHED)) {
        return ee_fail(EE_BAD_EVIDENCE, "run_unfinished",
                       "the run in %s has not finished; go on with it with --resume", folder);
    }
    if (!ee_folder_has(folder, EE_SUMS) && !ee_folder_has(folder, EE_LOCK_FILE)) {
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
    const bool callers =
        ee_cause_of(status) == EE_CAUSE_USAGE || ee_cause_of(status) == EE_CAUSE_KEY_UNREADABLE;
    EE_TRY(status == EE_BAD_INPUT && !callers ? EE_BAD_EVIDENCE : status);
    if (auditor->rules_changed && !auditor->figures_only) {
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
    const bool rebuilt = status == EE_OK || ee_cause_of(status) == EE_CAUSE_RULES_CHANGED ||
                         ee_cause_of(status) == EE_CAUSE_SELF_TEST_FAILED;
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
        "verdict",         "grade",       "labels",  "overrides", "evidence_sha256",
        "protocol_sha256", "lock_sha256", "seal",    "claims",    "results",
        "models",          "study",       "warnings"};
    for (size_t i = 0; auditor->report.document && i < EE_COUNT(recomputed); i++) {
        EE_TRY(ee_json_set(*out, recomputed[i],
                           json_incref(json_object_get(auditor->report.document, recomputed[i]))));
    }
    return *out ? EE_OK : ee_fail_memory();
}
