/* The order of a run's steps. Each is placed so that a kill right after it can be resumed. */
#include "exam/exam.h"
#include "load/load.h"

#include "base/clock.h"
#include "cell/lock.h"
#include "cell/study.h"
#include "evidence/inputs.h"
#include "evidence/signature.h"
#include "evidence/sums.h"
#include "exam/folder.h"
#include "result/stop.h"

void ee_exam_close(ee_exam *exam) {
    ee_report_free(&exam->report);
    if (exam->holds_folder) {
        ee_close(&exam->marker);
    }
    ee_seal_close(&exam->seal);
    ee_runtime_close(&exam->runtime);
    ee_protocol_free(&exam->protocol);
    ee_custody_free(&exam->custody);
    json_decref(exam->limits);
}

static ee_status usage(const char *message) {
    return ee_fail(EE_BAD_INPUT, "usage", "%s", message);
}

static ee_status load_protocol(ee_exam *exam, const json_t *lock) {
    json_auto_t *overrides = NULL;
    EE_TRY(ee_overrides_list(&overrides, exam->options->overrides));
    const json_t *frozen = json_object_get(lock, "overrides");
    const ee_protocol_source source = {exam->options->protocol,
                                       frozen && !json_array_size(overrides) ? frozen : overrides,
                                       exam->studies, .document = exam->options->document};
    return ee_protocol_load(&exam->protocol, &source);
}

static ee_status check_shards(const ee_exam *exam) {
    if (exam->options->shard_count && exam->protocol->study) {
        return usage("a study's stages depend on one another, so it cannot be split into shards");
    }
    if (exam->options->shard_count && exam->protocol->stops_early) {
        return usage("with \"stop_early\" each block decides whether the next is played, so the "
                     "run cannot be split into shards");
    }
    return EE_OK;
}

static ee_status check_options(const ee_exam *exam) {
    const ee_run_options *options = exam->options;
    if (exam->protocol->sealed && !(options->seal && options->lock)) {
        return ee_fail(
            EE_BAD_INPUT, "seal_missing",
            "the seeds are \"sealed\", so the run needs --lock and --seal; make them with "
            "`echoexam preflight` and `echoexam seal new`");
    }
    if (options->seal && !exam->protocol->sealed) {
        return usage("a seal would hold nothing out, since the seeds are public; set \"seeds\": "
                     "\"sealed\" before preflight");
    }
    if (options->mix_in && !options->seal) {
        return usage("--mix-in needs --seal");
    }
    if (options->shard_count &&
        (options->shard > options->shard_count || options->shard_count > EE_CELL_LIMIT)) {
        return usage("--shard I/N takes I from 0 to N - 1, or from 1 to N");
    }
    json_auto_t *signature = NULL;
    return options->sign ? ee_sign(&signature, options->sign, &exam->protocol->digest) : EE_OK;
}

ee_status ee_exam_prepare(ee_exam *exam, const char *origin) {
    const ee_run_options *options = exam->options;
    const bool is_run = strcmp(origin, EE_LOCK_RUN) == 0;
    const ee_path stored_lock = ee_path_join(options->out ? options->out : "", EE_LOCK_FILE);
    const char *lock_path = options->lock;
    if (!lock_path && options->resume && ee_path_exists(stored_lock.text)) {
        lock_path = stored_lock.text;
    }
    json_auto_t *earlier = NULL;
    exam->started_at = ee_seconds();
    if (lock_path) {
        EE_TRY(ee_lock_load(&earlier, lock_path));
        EE_TRY(ee_lock_check_build(earlier));
    }
    EE_TRY(load_protocol(exam, earlier));
    EE_TRY(check_shards(exam));
    if (is_run) {
        EE_TRY(check_options(exam));
    }
    if (options->out) {
        EE_TRY(ee_folder_check(options));
    }
    EE_TRY(ee_runtime_open(&exam->runtime, exam->protocol,
                           &(ee_runtime_options){.folder = options->out,
                                                 .python = options->python,
                                                 .jobs = options->jobs,
                                                 .progress = options->progress,
                                                 .user = options->user,
                                                 .provider = options->provider,
                                                 .providers = options->providers,
                                                 .warning = options->warning}));
    EE_TRY(ee_runtime_hide(exam->runtime, options->lock));
    EE_TRY(ee_runtime_hide(exam->runtime, options->seal));
    EE_TRY(ee_runtime_hide(exam->runtime, options->sign));
    EE_TRY(ee_inputs_stamp(&exam->stamp, exam->protocol->inputs, &exam->runtime->host));
    json_t *lock = NULL;
    EE_TRY(ee_lock_make(&lock, &exam->limits, exam->runtime, origin, earlier));
    return ee_custody_set_lock(&exam->custody, lock);
}

/* What run.json says of the options. A resume must give the same. */
static ee_status describe_terms(json_t **out, const ee_run_options *options) {
    const json_int_t count = options->shard_count;
    ee_seal_facts seal;
    if (options->seal) {
        EE_TRY(ee_seal_read(&seal, options->seal));
    }
    *out = json_pack(
        "{s:o*, s:o*, s:s*, s:o*}", "shard",
        count ? json_pack("{s:I, s:I}", "index", options->shard % count, "count", count) : NULL,
        "commitment", options->seal ? ee_json_hex(&seal.commitment) : NULL, "mix_in",
        options->mix_in, "sign", options->sign ? json_true() : NULL);
    return *out ? EE_OK : usage("--mix-in takes UTF-8 text");
}

static ee_status begin(ee_exam *exam, json_t *terms) {
    ee_digest id;
    EE_TRY(ee_random_secret(&id, sizeof id));
    exam->custody.run =
        json_pack("{s:i, s:o, s:i, s:i, s:O}", "format", 1, "run_id", ee_json_hex(&id), "seconds",
                  0, "interruptions", 0, "limits", exam->limits);
    EE_TRY(ee_json_merge(exam->custody.run, json_incref(terms)));
    return ee_folder_store_inputs(exam);
}

/* This frees the lock from which the runtime has borrowed the seeds' widths. */
static ee_status load_custody(ee_exam *exam) {
    EE_TRY(ee_custody_load(&exam->custody, exam->options->out));
    exam->runtime->seeds.bits = json_object_get(exam->custody.lock, "seed_bits");
    return EE_OK;
}

static ee_status load_earlier(ee_exam *exam, const json_t *terms) {
    const ee_digest lock_now = exam->custody.lock_digest;
    EE_TRY(load_custody(exam));
    if (!ee_digest_equal(&lock_now, &exam->custody.lock_digest)) {
        return ee_fail(EE_BAD_EVIDENCE, "lock_stale",
                       "the run in %s was started under another lock; resume it with that one",
                       exam->options->out);
    }
    static const char *const keys[][2] = {
        {"shard", "--shard"}, {"commitment", "--seal"}, {"mix_in", "--mix-in"}};
    for (size_t i = 0; i < EE_COUNT(keys); i++) {
        const json_t *before = json_object_get(exam->custody.run, keys[i][0]);
        const json_t *now = json_object_get(terms, keys[i][0]);
        if ((before || now) && !json_equal(before, now)) {
            return ee_fail(EE_BAD_INPUT, "usage",
                           "a resume needs the same %s as the run in %s was started with",
                           keys[i][1], exam->options->out);
        }
    }
    return EE_OK;
}

static ee_status take_up(ee_exam *exam, const json_t *terms) {
    EE_TRY(load_earlier(exam, terms));
    json_t *run = exam->custody.run;
    if (ee_json_bool(run, "sign", false) && !exam->options->sign) {
        return usage("the run was started with --sign, and is signed when it ends; give the key");
    }
    EE_TRY(
        ee_json_set(run, "interruptions", json_integer(ee_json_int(run, "interruptions", 0) + 1)));
    /* The inputs' copies are not synced until the end, so a power cut may have lost them. */
    return ee_folder_store_inputs(exam);
}

ee_status ee_exam_open_seal(ee_exam *exam, uint32_t shard_count) {
    const char *mix_in =
        exam->custody.run ? ee_json_text(exam->custody.run, "mix_in", NULL) : exam->options->mix_in;
    const ee_phrase id = shard_count
                             ? ee_phrase_of("%u shards", shard_count)
                             : ee_phrase_of("%s", ee_json_text(exam->custody.run, "run_id", ""));
    const ee_seal_opening opening = {.terms = {exam->protocol->digest, exam->custody.lock_digest},
                                     .run_id = id.text,
                                     .mix_in = mix_in,
                                     .shard = shard_count > 0};
    EE_TRY(ee_seal_open(&exam->seal, exam->options->seal, &opening));
    exam->runtime->seeds.has_secret = true;
    exam->runtime->seeds.secret = exam->seal.secret;
    exam->runtime->seeds.mix_in = mix_in;
    return EE_OK;
}

static ee_status unseal(ee_exam *exam, bool began) {
    const uint32_t shards = exam->options->shard_count;
    ee_status status = ee_exam_open_seal(exam, shards);
    if (exam->custody.seal &&
        (status == EE_OK || ee_cause_of(status) == EE_CAUSE_SEAL_ALREADY_CONSUMED)) {
        return ee_custody_lend_secret(&exam->custody, &exam->runtime->seeds);
    }
    if (status == EE_OK && shards) {
        status = ee_seal_take_shard(&exam->seal, exam->options->shard % shards,
                                    ee_json_text(exam->custody.run, "run_id", ""));
    }
    if (status != EE_OK && began && !exam->runtime->seeds.has_secret) {
        const ee_error refusal = *ee_last_error();
        ee_tree_remove(exam->options->out);
        *ee_last_error() = refusal;
    }
    return status;
}

typedef struct conducted_study {
    ee_study_service service;
    ee_exam *exam;
} conducted_study;

static ee_status play_block(ee_study_context *context, size_t block) {
    return ee_exam_play(((conducted_study *)context)->exam, block, 1);
}

static ee_status run_protocol(ee_digest *evidence, const char *protocol, const char *folder) {
    const ee_run_options options = {sizeof options, protocol, folder};
    EE_AUTO(ee_exam_close) ee_exam exam = {&options};
    EE_TRY(ee_exam_run(&exam));
    *evidence = exam.report.result.evidence;
    return EE_OK;
}

static ee_status conduct_study(ee_exam *exam) {
    conducted_study study = {.exam = exam};
    EE_TRY(ee_study_service_open(&study.service, exam->runtime, exam->custody.lock));
    study.service.context.play = play_block;
    study.service.context.run = run_protocol;
    const ee_status status = exam->protocol->study->conduct(&study.service.context);
    ee_study_service_close(&study.service);
    return status;
}

static ee_status play_all(ee_exam *exam) {
    const ee_protocol *protocol = exam->protocol;
    const size_t shards = exam->options->shard_count ? exam->options->shard_count : 1;
    const size_t cells =
        (ee_cell_count(protocol) + shards - 1 - exam->options->shard % shards) / shards;
    exam->runtime->pool.episodes_due = cells * protocol->episodes;
    if (protocol->study) {
        EE_TRY(conduct_study(exam));
    } else if (protocol->stops_early) {
        EE_TRY(ee_exam_play_to_stop(exam));
    } else {
        EE_TRY(ee_exam_play(exam, 0, protocol->blocks));
    }
    const char *origin = ee_json_text(exam->custody.lock, "origin", "");
    return ee_lock_recheck(exam->custody.lock, exam->runtime,
                           strcmp(origin, EE_LOCK_PREFLIGHT) == 0);
}

static ee_status describe_shard(ee_exam *exam) {
    exam->report.document = json_pack(
        "{s:O, s:s}", "shard", json_object_get(exam->custody.run, "shard"), "verdict", "none");
    return exam->report.document ? EE_OK : ee_fail_memory();
}

ee_status ee_exam_finish(ee_exam *exam) {
    EE_TRY(ee_folder_add_time(exam));
    if (exam->options->shard_count) {
        EE_TRY(ee_folder_release(exam, NULL));
        return describe_shard(exam);
    }
    /* From here on the folder has the secret itself, so a resume does without the seal. */
    if (exam->seal.held) {
        if (!exam->custody.seal) {
            EE_TRY(ee_custody_reveal(&exam->custody, &exam->runtime->seeds));
        }
        EE_TRY(ee_json_save(ee_path_join(exam->options->out, EE_SEAL_FILE).text, exam->custody.seal,
                            EE_WRITE_REPLACE | EE_WRITE_SYNC));
        EE_TRY(ee_seal_consume(&exam->seal));
    }
    EE_TRY(ee_report_write(&exam->report, exam->runtime, &exam->custody));
    return ee_folder_release(exam, exam->options->sign);
}

ee_status ee_exam_recall(ee_exam *exam) {
    const char *folder = exam->options->out;
    EE_AUTO(ee_sums_free) ee_sums sums = {.lenient = true};
    EE_TRY(ee_sums_check(&sums, folder, UINT64_MAX));
    EE_TRY(ee_folder_warn_strays(&exam->runtime->warnings, folder, sums.passed_over));
    ee_pool_show_warnings(&exam->runtime->pool);
    if (exam->options->sign && !json_object_get(sums.files, EE_SIGNATURE_FILE)) {
        return usage("that result was finished unsigned, and a finished result is never changed");
    }
    EE_TRY(load_custody(exam));
    EE_TRY(ee_custody_lend_secret(&exam->custody, &exam->runtime->seeds));
    EE_TRY(ee_stop_find(exam->protocol, exam->runtime, NULL, NULL));
    return ee_report_make(&exam->report, exam->runtime, &exam->custody, &(ee_csv_sink){0},
                          EE_FILM_BUILT_IN);
}

static ee_status play_and_finish(ee_exam *exam) {
    if (exam->custody.seal) {
        EE_TRY(ee_stop_find(exam->protocol, exam->runtime, NULL, NULL));
    } else {
        EE_TRY(play_all(exam));
    }
    return ee_exam_finish(exam);
}

static void advise_after(ee_cause cause) {
    if (cause != EE_CAUSE_WORLD_CRASHED && cause != EE_CAUSE_BACKEND_CRASHED) {
        ee_error_append(
            "; finished episodes are kept, so go on with the same command and --resume");
        return;
    }
    ee_error_append(
        "\nAn episode depends on its seed and actions alone, so this will recur at the same step, "
        "and --resume helps only if the cause lay outside the world. Start a new run with the "
        "world mended, or, for a Gymnasium or ARC world that raised, with \"on_error\": \"fail\" "
        "in its entry, which counts such an episode against the claim");
}

ee_status ee_exam_run(ee_exam *exam) {
    const ee_run_options *options = exam->options;
    if (!options->protocol || !options->out || !options->out[0]) {
        return usage("a run needs a protocol and a new folder for its result");
    }
    json_auto_t *terms = NULL;
    EE_TRY(describe_terms(&terms, options));
    EE_TRY(ee_exam_prepare(exam, EE_LOCK_RUN));
    if (options->resume && ee_folder_is_finished(options->out)) {
        EE_TRY(load_earlier(exam, terms));
        return options->shard_count ? describe_shard(exam) : ee_exam_recall(exam);
    }
    EE_TRY(ee_folder_hold(exam));
    const bool began = !ee_folder_has(options->out, EE_RUN_FILE);
    if (began) {
        EE_TRY(begin(exam, terms));
    } else {
        EE_TRY(take_up(exam, terms));
    }
    if (options->seal) {
        EE_TRY(unseal(exam, began));
    }
    const ee_status status = play_and_finish(exam);
    if (status == EE_INTERRUPTED || status == EE_LACKING) {
        const ee_error cause = *ee_last_error();
        ee_folder_add_time(exam);
        *ee_last_error() = cause;
        advise_after(ee_cause_of(status));
    }
    return status;
}
