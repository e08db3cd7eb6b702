#include "api/api.h"
#include "cli/cli.h"
#include "studies/studies.h"

static void write_list(ee_buffer *out, const char *heading, const json_t *sentences) {
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        ee_buffer_printf(out, "%s  %s\n", i ? "" : heading,
                         json_string_value(json_array_get(sentences, i)));
    }
}

static void write_self_test(ee_buffer *out, const json_t *outcomes) {
    size_t index;
    json_t *outcome;
    json_array_foreach (outcomes, index, outcome) {
        const char *skipped = ee_json_text(outcome, "skipped", NULL);
        const char *cause = ee_json_text(outcome, "rejected_as", NULL);
        ee_buffer_printf(out, "%s  %-42s ", index ? "" : "Self-test, on copies with:\n",
                         ee_json_text(outcome, "edit", ""));
        if (skipped) {
            ee_buffer_printf(out, "not tried: %s\n", skipped);
        } else {
            ee_buffer_printf(out, "%s%s\n", cause ? "rejected as " : "accepted",
                             cause ? cause : "");
        }
    }
}

static ee_status audit(ee_call *call) {
    ee_audit_options options = {.folder = call->operands[0],
                                .replay = ee_call_flag(call, "replay"),
                                .rerun = ee_call_flag(call, "rerun"),
                                .self_test = ee_call_flag(call, "self-test"),
                                .commitment = ee_call_text(call, "commitment"),
                                .key = ee_call_text(call, "key"),
                                .receipt = ee_call_text(call, "receipt"),
                                .python = call->python,
                                .interpreter = ee_call_text(call, "interpreter"),
                                .progress = ee_cli_progress};
    EE_TRY(ee_call_jobs(&options.jobs, call));
    EE_AUTO(ee_auditor_close) ee_auditor auditor = {&options, ee_studies};
    const ee_status status = ee_audit_document(&call->document, &auditor);
    write_list(&call->text, "Checked:\n", json_object_get(call->document, "checks"));
    write_list(&call->text, "Not checked:\n", json_object_get(call->document, "not_checked"));
    write_self_test(&call->text, json_object_get(call->document, "self_test"));
    EE_TRY(status);
    ee_buffer_printf(&call->text, "\nThe evidence is sound.\nlock_sha256     %s\n",
                     ee_digest_hex(&auditor.custody.lock_digest).text);
    ee_terminal_verdict(&call->text, &auditor.report.page);
    call->verdict = auditor.report.result.claims.verdict;
    return EE_OK;
}

static const ee_option options[] = {
    {"replay", NULL, "also replay worlds that run outside code, in the sandbox"},
    {"rerun", NULL, "also run such agents again, from inputs/"},
    {"interpreter", "PYTHON", "run this in place of any interpreter that the protocol names"},
    {"self-test", NULL, "forge copies, and require each to be rejected"},
    {"commitment", "HEX", "the commitment that was published before the run"},
    {"key", "PUBLIC", "the author's public key, as a file or in hex"},
    {"receipt", "FILE", "save the checks and findings here, outside the folder"},
    EE_OPTION_JOBS,
    {0},
};

const ee_command ee_audit_command = {
    "audit", "DIR", "rebuild a result from its evidence", "audit runs/1 --replay", options, audit,
};
