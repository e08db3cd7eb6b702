#include "audit/self_test.h"

#include "base/text.h"
#include "cell/starts.h"
#include "protocol/imported.h"
#include "report/contents.h"
#include "report/report.h"

ee_status ee_forge_json(ee_forger *forger, const char *name,
                        ee_status (*change)(ee_forger *forger, json_t *document)) {
    const ee_path path = ee_path_join(forger->folder, name);
    json_auto_t *document = NULL;
    EE_TRY(ee_json_load(&document, path.text, EE_REPORT_SIZE_LIMIT));
    EE_TRY(change(forger, document));
    return ee_json_save(path.text, document, EE_WRITE_REPLACE);
}

static ee_status change_as_study(ee_forger *forger, json_t *document) {
    ee_study_forgery row = *forger->of_study;
    EE_TRY(row.change(&row, document));
    forger->expected = row.expected;
    forger->skipped = row.skipped;
    return EE_OK;
}

static ee_status forge_study(ee_forger *forger) {
    const ee_study_forgery *row = forger->of_study;
    const ee_path path = ee_path_join(forger->folder, row->file);
    forger->skipped = ee_path_exists(path.text) ? NULL : row->if_absent;
    return row->change ? ee_forge_json(forger, row->file, change_as_study)
                       : ee_tree_remove(path.text);
}

ee_status ee_forge_derived(ee_forger *forger) {
    const ee_runtime *clean = forger->clean->runtime;
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_AUTO(ee_custody_free) ee_custody custody = {0};
    EE_AUTO(ee_runtime_close) ee_runtime *runtime = NULL;
    json_auto_t *starts = NULL;
    EE_AUTO(ee_report_free) ee_report report = {0};
    EE_TRY(ee_custody_load_protocol(&protocol, forger->folder, forger->clean->studies));
    EE_TRY(ee_custody_load(&custody, forger->folder));
    EE_TRY(ee_runtime_open(&runtime, protocol,
                           &(ee_runtime_options){.folder = forger->folder,
                                                 .base = clean->host.base,
                                                 .python = clean->host.python}));
    runtime->host.stranger = true;
    runtime->host.stand_in = clean->host.stand_in;
    runtime->seeds = clean->seeds;
    runtime->seeds.protocol = protocol;
    if (custody.seal) {
        EE_TRY(ee_custody_reveal(&custody, &runtime->seeds));
        EE_TRY(ee_json_save(ee_path_join(forger->folder, EE_SEAL_FILE).text, custody.seal,
                            EE_WRITE_REPLACE));
    }
    EE_TRY(ee_starts_load(&starts, runtime));
    protocol->blocks = protocol->stops_early ? clean->protocol->blocks : protocol->blocks;
    return ee_report_write(&report, runtime, &custody);
}

static ee_status compare_digests(const json_t *clean, const json_t *copy) {
    static const char *const digests[][2] = {{"protocol_sha256", EE_PROTOCOL_DIFFERS},
                                             {"lock_sha256", EE_LOCK_DIFFERS},
                                             {"evidence_sha256", EE_EVIDENCE_DIFFERS}};
    for (size_t i = 0; i < EE_COUNT(digests); i++) {
        if (!json_equal(json_object_get(clean, digests[i][0]),
                        json_object_get(copy, digests[i][0]))) {
            return ee_fail(EE_BAD_EVIDENCE, digests[i][1], "its %s is not the clean copy's",
                           digests[i][0]);
        }
    }
    return EE_OK;
}

/* The key and the commitment would reject every edit alike, so the copy is audited without them. */
static ee_status audit_copy(const ee_forger *forger) {
    ee_audit_options options = *forger->clean->options;
    options.folder = forger->folder;
    options.key = options.commitment = NULL;
    EE_AUTO(ee_auditor_close)
    ee_auditor auditor = {&options, forger->clean->studies, .forged = true};
    EE_TRY(ee_auditor_check(&auditor));
    return compare_digests(forger->clean->report.document, auditor.report.document);
}

static ee_status try_forgery(json_t *outcomes, const ee_auditor *clean, const char *copy,
                             const ee_forgery *forgery, const ee_study_forgery *of_study) {
    ee_forger forger = {clean, copy, forgery->expected, .of_study = of_study};
    EE_TRY(ee_tree_remove(copy));
    EE_TRY(ee_sums_copy(&clean->sums, copy, clean->options->folder));
    if (forgery->change) {
        EE_TRY(ee_forge_json(&forger, forgery->file, forgery->change));
    }
    if (forgery->edit) {
        EE_TRY(forgery->edit(&forger));
    }
    if (forger.skipped) {
        return ee_json_push(
            outcomes, json_pack("{s:s, s:s}", "edit", forgery->name, "skipped", forger.skipped));
    }
    EE_TRY(ee_contents_list(&(ee_contents){copy}));
    const ee_status status = audit_copy(&forger);
    if (status != EE_BAD_EVIDENCE) {
        EE_TRY(status);
    }
    const char *found = status == EE_OK ? "nothing" : ee_last_error_code();
    const bool moved_stop =
        (forgery->edit || forgery->change) && strcmp(found, EE_STOP_MISMATCH) == 0;
    if (!moved_stop &&
        !strstr(ee_phrase_of(" %s ", forger.expected).text, ee_phrase_of(" %s ", found).text)) {
        return ee_fail(EE_BAD_EVIDENCE, "self_test_failed",
                       "a copy with %s was rejected as %s, where %s was due%s%s", forgery->name,
                       found, forger.expected, status == EE_OK ? "" : ": ",
                       status == EE_OK ? "" : ee_last_error_message());
    }
    return ee_json_push(outcomes, json_pack("{s:s, s:s?}", "edit", forgery->name, "rejected_as",
                                            status == EE_OK ? NULL : found));
}

static ee_status try_all(json_t *outcomes, const ee_auditor *clean, const char *copy) {
    const ee_study *study = clean->protocol->study;
    const bool calls = clean->report.result.ledgers.model_count;
    const ee_forgery *const tables[] = {ee_forgeries, calls ? ee_receipt_forgeries : NULL,
                                        ee_imported_count(clean->protocol) ? ee_score_forgeries
                                                                           : NULL};
    EE_TRY(try_forgery(outcomes, clean, copy, &(ee_forgery){"no change", "nothing", NULL}, NULL));
    for (size_t i = 0; i < EE_COUNT(tables); i++) {
        for (const ee_forgery *forgery = tables[i]; forgery && forgery->name; forgery++) {
            EE_TRY(try_forgery(outcomes, clean, copy, forgery, NULL));
        }
    }
    for (const ee_study_forgery *row = study ? study->forgeries : NULL; row && row->name; row++) {
        EE_TRY(try_forgery(outcomes, clean, copy,
                           &(ee_forgery){row->name, row->expected, forge_study}, row));
    }
    return EE_OK;
}

ee_status ee_self_test(json_t **out, const ee_auditor *clean) {
    ee_path scratch;
    EE_TRY(ee_folder_temporary(&scratch));
    *out = json_array();
    const ee_status status = try_all(*out, clean, ee_path_join(scratch.text, "copy").text);
    EE_TRY(ee_tree_remove(scratch.text));
    return status;
}
