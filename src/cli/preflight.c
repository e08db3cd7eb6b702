#include "cell/lock.h"
#include "cli/cli.h"
#include "exam/exam.h"
#include "studies/studies.h"

static ee_status preflight(ee_call *call) {
    ee_run_options options = {.protocol = call->operands[0],
                              .out = ee_call_text(call, "out"),
                              .overrides = ee_call_list(call, "set"),
                              .provider = ee_call_text(call, "provider"),
                              .python = call->python,
                              .progress = ee_cli_progress,
                              .warning = ee_cli_warning};
    EE_TRY(ee_call_jobs(&options.jobs, call));
    EE_AUTO(ee_exam_close) ee_exam exam = {&options, ee_studies};
    EE_TRY(ee_exam_prepare(&exam, EE_LOCK_PREFLIGHT));
    EE_TRY(ee_folder_ensure(ee_path_parent(options.out).text));
    EE_TRY(ee_json_save(options.out, exam.custody.lock, EE_WRITE_SYNC));
    call->document = json_pack("{s:o, s:o}", "lock_sha256", ee_json_hex(&exam.custody.lock_digest),
                               "protocol_sha256", ee_json_hex(&exam.protocol->digest));
    ee_buffer_printf(&call->text,
                     "Every world and agent starts. Wrote the lock %s.\nlock_sha256 %s\n",
                     options.out, ee_digest_hex(&exam.custody.lock_digest).text);
    return EE_OK;
}

static const ee_option options[] = {
    {"out", "LOCK", "the lock's file, which must be new", .required = true},
    EE_OPTION_SET,
    EE_OPTION_JOBS,
    {"provider", "FILE", "where the language model is, for arms that call one"},
    {0},
};

const ee_command ee_preflight_command = {
    "preflight",
    "PROTOCOL",
    "freeze a protocol and all that it runs into a lock",
    "preflight protocol.json --out exam.lock",
    options,
    preflight,
};
