#include "api/api.h"
#include "cli/cli.h"

static ee_status preflight(ee_call *call) {
    ee_run_options options = {.protocol = call->operands[0],
                              .out = ee_call_text(call, "out"),
                              .overrides = ee_call_list(call, "set"),
                              .providers = ee_call_list(call, "provider"),
                              .python = call->python,
                              .progress = ee_cli_progress,
                              .warning = ee_cli_warning};
    EE_TRY(ee_call_jobs(&options.jobs, call));
    EE_TRY(ee_preflight_document(&call->document, &options));
    ee_buffer_printf(&call->text,
                     "Every world and agent starts. Wrote the lock %s.\nlock_sha256 %s\n",
                     options.out, ee_json_text(call->document, "lock_sha256", ""));
    return EE_OK;
}

static const ee_option options[] = {
    {"out", "LOCK", "the lock's file, which must be new", .required = true},
    EE_OPTION_SET,
    EE_OPTION_JOBS,
    EE_OPTION_PROVIDER,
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
