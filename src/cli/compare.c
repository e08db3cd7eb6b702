#include "cli/cli.h"
#include "exam/exam.h"
#include "load/comparison.h"
#include "studies/studies.h"

static ee_status read_columns(json_t *out, const char *const *words) {
    for (; words && *words; words++) {
        const char *sign = strchr(*words, '=');
        if (!sign ||
            json_object_setn_new(out, *words, (size_t)(sign - *words), json_string(sign + 1))) {
            return ee_fail(EE_BAD_INPUT, "usage",
                           "--column takes a column and its heading, as in return=eval/reward");
        }
    }
    return EE_OK;
}

static ee_status compare(ee_call *call) {
    json_auto_t *columns = json_object();
    json_auto_t *protocol = NULL;
    EE_TRY(read_columns(columns, ee_call_list(call, "column")));
    EE_TRY(ee_comparison_protocol(&protocol, &(ee_comparison){.scores = call->operands[0],
                                                              .arm = ee_call_text(call, "arm"),
                                                              .than = ee_call_text(call, "than"),
                                                              .scale = ee_call_text(call, "scale"),
                                                              .columns = columns}));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, protocol, 0);
    EE_TRY(ee_buffer_status(&text));
    const ee_path folder = ee_path_parent(call->operands[0]);
    ee_run_options options = {.protocol = folder.text,
                              .document = text.data,
                              .out = ee_call_text(call, "out"),
                              .overrides = ee_call_list(call, "set"),
                              .sign = ee_call_text(call, "sign"),
                              .progress = ee_cli_progress,
                              .warning = ee_cli_warning};
    EE_TRY(ee_call_jobs(&options.jobs, call));
    EE_AUTO(ee_exam_close) ee_exam exam = {&options, ee_studies};
    EE_TRY(ee_exam_run(&exam));
    ee_call_report(call, &exam.report);
    return EE_OK;
}

static const ee_option options[] = {
    {"arm", "NAME", "the arm that is claimed to be better", .required = true},
    {"than", "NAME", "the arm that it is compared with", .required = true},
    {"out", "DIR", "the result folder, which must be new", .required = true},
    {"scale", "FILE", "the scores that count as 0 and 1, in the columns world, zero and one"},
    {"column", "COLUMN=HEADING", "the file's heading for arm, world, replicate, episode or return",
     .repeats = true},
    EE_OPTION_SET,
    EE_OPTION_JOBS,
    {"sign", "KEY", "sign the result with this private key"},
    {0},
};

const ee_command ee_compare_command = {
    "compare",
    "SCORES",
    "test two arms of a CSV file of scores, and write a result folder",
    "compare scores.csv --arm ppo --than a2c --out runs/1",
    options,
    compare,
};
