#include "base/text.h"
#include "cli/cli.h"
#include "exam/forecast.h"
#include "exam/slurm.h"
#include "studies/studies.h"

static ee_status read_shard(ee_run_options *options, const char *text) {
    const ee_phrase index = ee_phrase_of("%.*s", (int)strcspn(text, "/"), text);
    const char *slash = strchr(text, '/');
    uint64_t shard, count;
    if (!slash || !ee_parse_u64(&shard, index.text) || !ee_parse_u64(&count, slash + 1) ||
        count < 1 || count > EE_CELL_LIMIT || shard > count) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "--shard takes I/N, with I from 0 to N - 1 or from 1 to N");
    }
    options->shard = (uint32_t)shard;
    options->shard_count = (uint32_t)count;
    return EE_OK;
}

static ee_status submit(ee_call *call, ee_run_options *options) {
    uint64_t shards = 0;
    EE_TRY(ee_call_number(&shards, call, "slurm", 1, EE_CELL_LIMIT));
    if (options->shard_count) {
        return ee_fail(EE_BAD_INPUT, "usage", "--slurm makes the shards itself; leave out --shard");
    }
    options->shard_count = (uint32_t)shards;
    EE_AUTO(ee_exam_close) ee_exam exam = {options, ee_studies};
    EE_TRY(ee_slurm_submit(&call->document, &exam, ee_call_list(call, "sbatch")));
    ee_buffer_printf(
        &call->text,
        "Submitted the job array %s and the merge job %s, which writes %s.\nShards and logs: %s\n",
        ee_json_text(call->document, "array_job", ""),
        ee_json_text(call->document, "merge_job", ""), options->out,
        ee_json_text(call->document, "shards", ""));
    return EE_OK;
}

ee_phrase ee_cli_duration(double seconds) {
    if (seconds < 100) {
        return ee_phrase_of("%.1f seconds", seconds);
    }
    return seconds < 6000 ? ee_phrase_of("%.0f minutes", seconds / 60)
                          : ee_phrase_of("%.1f hours", seconds / 3600);
}

static void write_forecast(ee_buffer *out, const json_t *forecast) {
    const double seconds = ee_json_real(forecast, "seconds", 0);
    ee_buffer_printf(out, "%.0f episodes in %.0f cells.\nWith %.0f job(s) they take about ",
                     ee_json_real(forecast, "episodes", 0), ee_json_real(forecast, "cells", 0),
                     ee_json_real(forecast, "jobs", 0));
    ee_buffer_text(out, ee_cli_duration(seconds).text);
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(forecast, "not_timed"), index, item) {
        ee_buffer_printf(out, "%s%s", index ? " and " : ", without ", json_string_value(item));
    }
    ee_buffer_text(out, ".\n");
    json_array_foreach (json_object_get(forecast, "tests"), index, item) {
        if (index == 0) {
            ee_buffer_printf(out,
                             "The smallest p-values that the design can reach, for alpha %g:\n",
                             ee_json_real(forecast, "alpha", 0));
        }
        const char *claim = ee_json_text(item, "claim", "");
        ee_buffer_printf(out, "  %-9.3g ", ee_json_real(item, "smallest_p_value", 1));
        ee_text_printable(out, claim, strlen(claim), false);
        ee_buffer_printf(out, ": %s of %s against %s, by %s\n", ee_json_text(item, "metric", ""),
                         ee_json_text(item, "arm", ""), ee_json_text(item, "than", "a number"),
                         ee_json_text(item, "unit", ""));
    }
    ee_buffer_text(out, "Nothing was written.\n");
}

static ee_status forecast(ee_call *call, const ee_run_options *options) {
    EE_AUTO(ee_exam_close) ee_exam exam = {options, ee_studies};
    EE_TRY(ee_exam_forecast(&call->document, &exam));
    write_forecast(&call->text, call->document);
    return EE_OK;
}

static ee_status run(ee_call *call) {
    ee_run_options options = {.protocol = call->operands[0],
                              .out = ee_call_text(call, "out"),
                              .overrides = ee_call_list(call, "set"),
                              .resume = ee_call_flag(call, "resume"),
                              .lock = ee_call_text(call, "lock"),
                              .seal = ee_call_text(call, "seal"),
                              .mix_in = ee_call_text(call, "mix-in"),
                              .sign = ee_call_text(call, "sign"),
                              .providers = ee_call_list(call, "provider"),
                              .python = call->python,
                              .progress = ee_cli_progress,
                              .warning = ee_cli_warning};
    EE_TRY(ee_call_jobs(&options.jobs, call));
    if (ee_call_flag(call, "shard")) {
        EE_TRY(read_shard(&options, ee_call_text(call, "shard")));
    }
    if (ee_call_flag(call, "dry-run")) {
        return forecast(call, &options);
    }
    if (ee_call_flag(call, "slurm")) {
        return submit(call, &options);
    }
    if (ee_call_flag(call, "sbatch") || (options.sign && options.shard_count)) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "--sbatch goes with --slurm, and shards are signed by `merge --sign`");
    }
    EE_AUTO(ee_exam_close) ee_exam exam = {&options, ee_studies};
    EE_TRY(ee_exam_run(&exam));
    if (options.shard_count) {
        call->document = json_incref(exam.report.document);
        ee_buffer_printf(&call->text,
                         "Shard %s is finished. Join all shards with `echoexam merge`.\n",
                         ee_call_text(call, "shard"));
    } else {
        ee_call_report(call, &exam.report);
    }
    return EE_OK;
}

static const ee_option options[] = {
    {"out", "DIR", "the result folder, which must be new", .required = true},
    EE_OPTION_SET,
    EE_OPTION_JOBS,
    EE_OPTION_PROVIDER,
    {"dry-run", NULL, "only give the episodes, the time and the smallest p-values", .waives = true},
    {"resume", NULL, "go on with the run in DIR, or start it"},
    {"lock", "FILE", "refuse any change since this preflight"},
    {"seal", "DIR", "open this seal for the seeds"},
    {"mix-in", "TEXT", "what someone else picked after the commitment was published"},
    {"sign", "KEY", "sign the result with this private key"},
    {"shard", "I/N", "play one of N parts, for `merge`"},
    {"slurm", "N", "submit N shards as a job array, and a job that merges them"},
    {"sbatch", "OPTION", "pass this on to sbatch, as in --sbatch=--time=60", .repeats = true},
    {0},
};

const ee_command ee_run_command = {
    "run",   "PROTOCOL", "play a protocol and write a result folder", "run memoria-x --out runs/1",
    options, run,
};
