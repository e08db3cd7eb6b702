/* Making the derived files again, and comparing them with the stored ones. */
#include "audit/audit.h"
#include "base/embedded.h"
#include "base/text.h"
#include "evidence/document.h"
#include "protocol/imported.h"
#include "report/report.h"

#include <unistd.h>

enum {
    /* What another build's report may hold beyond ours. */
    SPARE_SIZE = 1 << 20,
    SPARE_MARKS = 100000,
    HEADER_LIMIT = 256 * EE_COLUMN_LIMIT
};

bool ee_audit_other_build(const ee_auditor *auditor) {
    const json_t *build = json_object_get(auditor->custody.lock, "build");
    return !ee_json_is(build, "source_sha256", ee_source_sha256);
}

static bool is_among(const char *key, const char *const *keys) {
    while (*keys && strcmp(*keys, key) != 0) {
        keys++;
    }
    return *keys;
}

/* Takes out of both reports what two builds may write differently: sentences, and members that
 * only one of them knows. What every release has written, and every figure that both have, stays.
 */
static void keep_shared(json_t *ours, json_t *theirs) {
    static const char *const wording[] = {"limitations", "warnings", "reason",
                                          "detail",      "shows",    NULL};
    static const char *const always[] = {
        "format",          "verdict",     "grade",  "labels", "overrides", "evidence_sha256",
        "protocol_sha256", "lock_sha256", "seal",   "claims", "holds",     "requirements",
        "p_value",         "results",     "totals", NULL};
    for (size_t i = 0; i < json_array_size(ours); i++) {
        keep_shared(json_array_get(ours, i), json_array_get(theirs, i));
    }
    if (!json_is_object(ours) || !json_is_object(theirs)) {
        return;
    }
    json_t *const sides[] = {ours, theirs};
    const char *key;
    json_t *value;
    void *next;
    for (size_t side = 0; side < 2; side++) {
        json_object_foreach_safe (sides[side], next, key, value) {
            if (is_among(key, wording) ||
                (!json_object_get(sides[!side], key) && !is_among(key, always))) {
                json_object_del(sides[side], key);
            }
        }
    }
    json_object_foreach (ours, key, value) {
        keep_shared(value, json_object_get(theirs, key));
    }
}

static ee_status fail_report(const json_t *rebuilt, const json_t *stored) {
    EE_AUTO(ee_buffer_free) ee_buffer place = {0};
    ee_json_difference(&place, rebuilt, stored);
    const char *where = place.size ? place.data : "its spacing or order";
    const char *code = "report_mismatch";
    if (strcmp(where, "verdict") == 0) {
        code = "verdict_mismatch";
    } else if (strcmp(where, "grade") == 0) {
        code = "grade_mismatch";
    } else if (ee_starts_with(where, "claims")) {
        code = "claim_mismatch";
    }
    return ee_fail(EE_BAD_EVIDENCE, code,
                   EE_REPORT_FILE " differs in %s from what the evidence gives", where);
}

static ee_status compare_report(const ee_auditor *auditor) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, auditor->report.document, EE_JSON_PRETTY);
    EE_TRY(ee_buffer_status(&text));
    const ee_digest digest = ee_sha256(text.data, text.size);
    if (ee_json_is_digest(auditor->sums.files, EE_REPORT_FILE, &digest)) {
        return EE_OK;
    }
    json_auto_t *stored = NULL;
    EE_TRY(ee_document_load(&stored, ee_path_join(auditor->options->folder, EE_REPORT_FILE).text,
                            2 * text.size + SPARE_SIZE, text.size / 4 + SPARE_MARKS));
    if (!ee_audit_other_build(auditor)) {
        return fail_report(auditor->report.document, stored);
    }
    json_auto_t *rebuilt = json_deep_copy(auditor->report.document);
    keep_shared(rebuilt, stored);
    if (!json_equal(rebuilt, stored)) {
        EE_TRY(fail_report(rebuilt, stored));
    }
    return ee_audit_say(auditor->notes,
                        "the wording of " EE_REPORT_FILE " and the members that this build does "
                        "not write, beyond their hash: another build made it");
}

/* Which build drew the page is the lock's word, not the page's own. */
static ee_status compare_page(const ee_auditor *auditor) {
    EE_AUTO(ee_buffer_free) ee_buffer page = {0};
    EE_TRY(ee_report_html(&page, &auditor->report));
    const ee_digest digest = ee_sha256(page.data, page.size);
    if (ee_json_is_digest(auditor->sums.files, EE_PAGE_FILE, &digest)) {
        return ee_audit_say(auditor->checks,
                            "page: " EE_PAGE_FILE " was drawn again, and is the same to the byte");
    }
    if (auditor->rules_changed || ee_audit_other_build(auditor)) {
        return ee_audit_say(auditor->notes,
                            "what " EE_PAGE_FILE " says: another version drew it, so only its "
                            "hash was checked; `echoexam report` draws it afresh");
    }
    return ee_fail(EE_BAD_EVIDENCE, "page_mismatch",
                   EE_PAGE_FILE " is not the page that the evidence gives");
}

/* Another build's CSV may lack the column "scripted"; its report must still have the label. */
static ee_status find_unmarked(bool *out, const ee_auditor *auditor) {
    if (!ee_audit_other_build(auditor)) {
        return EE_OK;
    }
    int file;
    char header[HEADER_LIMIT];
    EE_TRY(ee_file_open(&file, ee_path_join(auditor->options->folder, EE_CSV_FILE).text));
    const ssize_t size = read(file, header, sizeof header - 1);
    close(file);
    header[size > 0 ? size : 0] = '\0';
    header[strcspn(header, "\n")] = '\0';
    *out = !strstr(header, ",scripted,");
    return EE_OK;
}

static const char *name_sources(const ee_protocol *protocol) {
    if (!ee_plays_any(protocol)) {
        return "stored copy of the scores";
    }
    return ee_imported_count(protocol) ? "traces and the stored copy of the scores" : "traces";
}

ee_status ee_audit_figures(ee_auditor *auditor) {
    ee_counting_hasher csv = {.size = 0};
    ee_csv_sink sink = {ee_hash_chunk, &csv};
    EE_TRY(find_unmarked(&sink.unmarked, auditor));
    ee_hash_start(&csv.hasher);
    EE_TRY(ee_report_make(&auditor->report, auditor->runtime, &auditor->custody, &sink,
                          auditor->rules_changed ? EE_FILM_NONE : auditor->filming));
    const ee_digest digest = ee_hash_finish(&csv.hasher);
    struct stat facts;
    if (!ee_json_is_digest(auditor->sums.files, EE_CSV_FILE, &digest) ||
        stat(ee_path_join(auditor->options->folder, EE_CSV_FILE).text, &facts) != 0 ||
        (uint64_t)facts.st_size != csv.size) {
        return ee_fail(EE_BAD_EVIDENCE, "csv_mismatch", EE_CSV_FILE " is not what the traces give");
    }
    EE_TRY(compare_report(auditor));
    EE_TRY(ee_audit_say(auditor->checks,
                        "figures: the CSV, the claims and the verdict were rebuilt from the %s",
                        name_sources(auditor->protocol)));
    return auditor->figures_only || auditor->filming != EE_FILM_BUILT_IN ? EE_OK
                                                                         : compare_page(auditor);
}
