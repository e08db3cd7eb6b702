#include "exam/slurm.h"

#include "base/clock.h"
#include "base/text.h"
#include "cell/lock.h"
#include "process/child.h"

/* Inside single quotes the shell gives no character a meaning but the quote itself. Nothing of the
 * user's stands before the script's first command, where sbatch would read #SBATCH lines. */
static void add_word(ee_buffer *script, const char *word) {
    ee_buffer_text(script, " '");
    for (; *word; word++) {
        ee_buffer_add(script, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    ee_buffer_text(script, "'");
}

static void add_option(ee_buffer *script, const char *name, const char *value) {
    if (value) {
        ee_buffer_printf(script, " --%s", name);
        add_word(script, value);
    }
}

/* Both jobs run from where the user stands, so that relative paths keep their meaning. */
static ee_status begin_script(ee_buffer *script, const ee_run_options *options,
                              const char *command) {
    ee_path here, program;
    EE_TRY(ee_path_absolute(&here, "."));
    EE_TRY(ee_path_absolute(&program, "/proc/self/exe"));
    ee_buffer_text(script, "#!/bin/sh\nset -e\ncd");
    add_word(script, here.text);
    if (options->python) {
        ee_buffer_text(script, "\nexport");
        add_word(script, ee_path_of("ECHOEXAM_PYTHON=%s", options->python).text);
    }
    ee_buffer_text(script, "\nexec");
    add_word(script, program.text);
    ee_buffer_printf(script, " %s --resume", command);
    add_option(script, "seal", options->seal);
    return EE_OK;
}

static ee_status save_script(ee_buffer *script, const char *shards, const char *name) {
    ee_buffer_text(script, "\n");
    EE_TRY(ee_buffer_status(script));
    return ee_file_write(ee_path_join(shards, name).text, script->data, script->size,
                         EE_WRITE_REPLACE);
}

static ee_status write_scripts(const ee_run_options *options, const char *shards) {
    EE_AUTO(ee_buffer_free) ee_buffer shard = {0};
    EE_TRY(begin_script(&shard, options, "run"));
    add_option(&shard, "lock", ee_path_join(shards, EE_LOCK_FILE).text);
    add_option(&shard, "mix-in", options->mix_in);
    add_option(&shard, "provider", options->provider);
    for (const char *const *one = options->providers; one && *one; one++) {
        add_option(&shard, "provider", *one);
    }
    ee_buffer_printf(&shard, options->jobs ? " --jobs %u" : "", options->jobs);
    ee_buffer_printf(&shard, " --shard \"$SLURM_ARRAY_TASK_ID/%u\"", options->shard_count);
    add_option(&shard, "out", shards);
    ee_buffer_text(&shard, "\"/$SLURM_ARRAY_TASK_ID\" --");
    add_word(&shard, options->protocol);
    EE_TRY(save_script(&shard, shards, "shard.sh"));

    EE_AUTO(ee_buffer_free) ee_buffer merge = {0};
    EE_TRY(begin_script(&merge, options, "merge"));
    add_option(&merge, "out", options->out);
    add_option(&merge, "sign", options->sign);
    add_word(&merge, shards);
    ee_buffer_text(&merge, "/[0-9]*");
    return save_script(&merge, shards, "merge.sh");
}

typedef struct job {
    const char *script;
    const char *name, *log; /* the user's options come after these, and so win */
    ee_phrase structure;    /* and before this, which must stand */
} job;

/* Slurm reads a log's whole path as a pattern, in which % starts a field. */
static void write_log_option(ee_buffer *out, const char *shards, const char *pattern) {
    ee_buffer_text(out, "--output=");
    for (; *shards; shards++) {
        ee_buffer_printf(out, *shards == '%' ? "%c%%" : "%c", *shards);
    }
    ee_buffer_printf(out, "/%s", pattern);
}

static ee_status submit(ee_buffer *id, const job *what, const char *shards,
                        const char *const *sbatch_options) {
    size_t count = 0;
    while (sbatch_options[count]) {
        count++;
    }
    const ee_path folder = ee_path_of("--chdir=%s", shards);
    const ee_path script = ee_path_join(shards, what->script);
    EE_AUTO(ee_buffer_free) ee_buffer log = {0};
    write_log_option(&log, shards, what->log);
    EE_TRY(ee_buffer_status(&log));
    const char *const front[] = {"sbatch",    "--requeue", "--open-mode=append",
                                 folder.text, what->name,  log.data};
    const char *const back[] = {"--parsable", what->structure.text, script.text, NULL};
    EE_AUTO_FREE const char **command = NULL;
    EE_NEW(command, EE_COUNT(front) + count + EE_COUNT(back));
    memcpy(command, front, sizeof front);
    memcpy(command + EE_COUNT(front), sbatch_options, count * sizeof(const char *));
    memcpy(command + EE_COUNT(front) + count, back, sizeof back);
    EE_AUTO(ee_child_close) ee_child *child = NULL;
    EE_TRY(ee_child_start(&child, command, NULL));
    /* With --wait among the user's options, sbatch lasts as long as the job. */
    if (ee_child_finish(child, id, 4096, ee_seconds() + 1e8) != EE_OK || !id->size) {
        return ee_fail(EE_LACKING, "sbatch_failed",
                       "sbatch did not take %s; mend the cause, and add --resume: %s", what->script,
                       ee_last_error_message());
    }
    ee_buffer_resize(id, strspn(id->data, "0123456789"));
    return EE_OK;
}

static ee_status prepare(ee_exam *exam, const char *shards) {
    const ee_run_options *options = exam->options;
    ee_path found;
    if (!ee_program_find(&found, "sbatch")) {
        return ee_fail(EE_LACKING, "slurm_missing",
                       "sbatch is not on PATH; run this on a cluster's login node, or use --shard");
    }
    if (strchr(shards, '\\')) {
        return ee_fail(
            EE_BAD_INPUT, "usage",
            "Slurm cannot write a log below %s; choose an --out with no backslash in its path",
            shards);
    }
    if (!options->resume && ee_path_exists(shards)) {
        return ee_fail(EE_BAD_INPUT, "output_exists",
                       "%s exists; choose a new --out, or add --resume to submit its shards again",
                       shards);
    }
    EE_TRY(ee_exam_prepare(exam, EE_LOCK_RUN));
    const ee_path lock = ee_path_join(shards, EE_LOCK_FILE);
    ee_digest stored = exam->custody.lock_digest;
    if (ee_path_exists(lock.text)) {
        EE_TRY(ee_file_digest(&stored, NULL, lock.text));
    }
    if (!ee_digest_equal(&stored, &exam->custody.lock_digest)) {
        return ee_fail(EE_BAD_EVIDENCE, "lock_stale",
                       "the shards in %s were started under another lock, or another --set",
                       shards);
    }
    if (options->seal) {
        const ee_phrase id = ee_phrase_of("%u shards", options->shard_count);
        EE_TRY(ee_seal_check(options->seal,
                             &(ee_seal_opening){{exam->protocol->digest, exam->custody.lock_digest},
                                                id.text,
                                                options->mix_in,
                                                .shard = true}));
    }
    EE_TRY(ee_folder_ensure(shards));
    return ee_json_save(lock.text, exam->custody.lock, EE_WRITE_REPLACE | EE_WRITE_SYNC);
}

ee_status ee_slurm_submit(json_t **out, ee_exam *exam, const char *const *sbatch_options) {
    const ee_run_options *options = exam->options;
    ee_path result;
    EE_TRY(ee_path_absolute(&result, options->out));
    const ee_path shards = ee_path_of("%s.shards", result.text);
    EE_TRY(prepare(exam, shards.text));
    EE_TRY(write_scripts(options, shards.text));
    EE_AUTO(ee_buffer_free) ee_buffer array_id = {0};
    EE_AUTO(ee_buffer_free) ee_buffer merge_id = {0};
    const job array = {"shard.sh", "--job-name=echoexam", "shard-%a.log",
                       ee_phrase_of("--array=0-%u", options->shard_count - 1)};
    EE_TRY(submit(&array_id, &array, shards.text, sbatch_options));
    /* After any end, not only a good one: the merge then says which shard is unfinished, where a
     * job that waited for success would stay in the queue for ever. */
    const job merge = {"merge.sh", "--job-name=echoexam-merge", "merge.log",
                       ee_phrase_of("--dependency=afterany:%s", array_id.data)};
    const ee_status status = submit(&merge_id, &merge, shards.text, sbatch_options);
    if (status != EE_OK) {
        ee_error_append("\nThe array %s stays submitted. When it has ended, `sh %s/merge.sh` "
                        "merges it with no job",
                        array_id.data, shards.text);
        return status;
    }
    /* Only now is the seal bound to this run. The jobs may have come first, or even have ended. */
    if (options->seal) {
        ee_exam_open_seal(exam, options->shard_count);
    }
    return ee_json_give(out, json_pack("{s:s, s:s, s:o}", "array_job", array_id.data, "merge_job",
                                       merge_id.data, "shards", ee_json_printable(shards.text)));
}
