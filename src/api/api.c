#include "api/api.h"

#include "audit/self_test.h"
#include "exam/exam.h"
#include "studies/studies.h"

#include <stdlib.h>

struct ee_result {
    ee_verdict verdict;
    ee_buffer json;
};

static ee_status check_receipt_path(const ee_audit_options *options) {
    ee_path folder, receipt;
    EE_TRY(ee_path_absolute(&folder, options->folder));
    EE_TRY(ee_path_absolute(&receipt, options->receipt));
    if (ee_path_within(receipt.text, folder.text)) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "an audit never writes into the result; put the receipt outside it");
    }
    if (ee_path_exists(options->receipt)) {
        return ee_fail(EE_BAD_INPUT, "output_exists",
                       "%s exists; choose a new name for the receipt", options->receipt);
    }
    return EE_OK;
}

ee_status ee_audit_document(json_t **out, ee_auditor *auditor) {
    const ee_audit_options *options = auditor->options;
    if (!options->folder) {
        return ee_fail(EE_BAD_INPUT, "usage", "an audit needs a result folder");
    }
    if (options->receipt) {
        EE_TRY(check_receipt_path(options));
    }
    json_auto_t *self_test = NULL;
    ee_status status = ee_auditor_check(auditor);
    if (status == EE_OK && options->self_test) {
        status = ee_self_test(&self_test, auditor);
    }
    if (status == EE_BAD_INPUT || status == EE_INTERRUPTED) {
        EE_TRY(status);
    }
    EE_TRY(ee_auditor_document(out, auditor, status));
    if (self_test) {
        EE_TRY(ee_json_set(*out, "self_test", json_incref(self_test)));
    }
    if (options->receipt) {
        EE_TRY(ee_json_save(options->receipt, *out, EE_WRITE_SYNC));
    }
    return status;
}

static ee_status wrap(ee_result **out, const json_t *document, const ee_report *report) {
    ee_result *result;
    EE_NEW(result, 1);
    result->verdict = report->result.claims.verdict;
    ee_json_write(&result->json, document, EE_JSON_PRETTY);
    if (result->json.failed) {
        ee_result_free(result);
        return ee_fail_memory();
    }
    *out = result;
    return EE_OK;
}

/* A caller built against an earlier header has a shorter struct, whose missing members are zero. */
static ee_status widen(void *ours, size_t our_size, const void *theirs) {
    const size_t size = theirs ? *(const size_t *)theirs : 0;
    if (size < sizeof size || size > our_size) {
        return ee_fail(
            EE_BAD_INPUT, "usage",
            "set the options' `size` to their sizeof, and use a library as new as the header");
    }
    memcpy(ours, theirs, size);
    return EE_OK;
}

ee_status ee_run(ee_result **out, const ee_run_options *options) {
    ee_run_options whole = {0};
    EE_TRY(widen(&whole, sizeof whole, options));
    EE_AUTO(ee_exam_close) ee_exam exam = {&whole, ee_studies};
    EE_TRY(ee_exam_run(&exam));
    return wrap(out, exam.report.document, &exam.report);
}

ee_status ee_audit(ee_result **out, const ee_audit_options *options) {
    ee_audit_options whole = {0};
    json_auto_t *document = NULL;
    EE_TRY(widen(&whole, sizeof whole, options));
    EE_AUTO(ee_auditor_close) ee_auditor auditor = {&whole, ee_studies};
    EE_TRY(ee_audit_document(&document, &auditor));
    return wrap(out, document, &auditor.report);
}

ee_verdict ee_result_verdict(const ee_result *result) {
    return result->verdict;
}

const char *ee_result_json(const ee_result *result) {
    return result->json.data;
}

void ee_result_free(ee_result *result) {
    if (result) {
        ee_buffer_free(&result->json);
        free(result);
    }
}
