#include "cli/cli.h"
#include "exam/exam.h"
#include "studies/studies.h"

static ee_status merge(ee_call *call) {
    const ee_run_options options = {.out = ee_call_text(call, "out"),
                                    .resume = ee_call_flag(call, "resume"),
                                    .seal = ee_call_text(call, "seal"),
                                    .sign = ee_call_text(call, "sign"),
                                    .warning = ee_cli_warning};
    EE_AUTO(ee_exam_close) ee_exam exam = {&options, ee_studies};
    EE_TRY(ee_exam_merge(&exam, call->operands));
    ee_call_report(call, &exam.report);
    return EE_OK;
}

static const ee_option options[] = {
    {"out", "DIR", "the result folder, which must be new", .required = true},
    {"seal", "DIR", "the seal that the shards ran under, which this consumes"},
    {"sign", "KEY", "sign the result with this private key"},
    {"resume", NULL, "go on with a merge that was interrupted"},
    {0},
};

const ee_command ee_merge_command = {
    "merge", "SHARD...", "join finished shards into one result", "merge shards/* --out runs/1",
    options, merge,
};
