/* Whether the protocol, the lock, the seal, the signature and the inputs belong together. */
#include "audit/audit.h"
#include "base/text.h"
#include "cell/checkpoints.h"
#include "cell/lock.h"
#include "cell/memories.h"
#include "cell/starts.h"
#include "cell/trial.h"
#include "evidence/inputs.h"
#include "evidence/signature.h"
#include "report/contents.h"
#include "report/report.h"

static const char *listed_digest(const ee_auditor *auditor, const char *name) {
    return ee_json_text(auditor->sums.files, name, "");
}

static ee_status check_signature(ee_auditor *auditor) {
    const char *key_name = auditor->options->key;
    ee_digest key;
    if (key_name && ee_key_read_public(&key, key_name) != EE_OK) {
        return ee_fail(EE_BAD_INPUT, "key_unreadable", "%s", ee_last_error_message());
    }
    const char *listed = listed_digest(auditor, EE_SIGNATURE_FILE);
    if (!listed[0]) {
        return key_name ? ee_fail(EE_BAD_EVIDENCE, "signature_missing", "this result is not signed")
                        : EE_OK;
    }
    const ee_buffer *sums = &auditor->sums.text;
    const ee_phrase own_line = ee_phrase_of("%s  " EE_SIGNATURE_FILE "\n", listed);
    const size_t signed_size = sums->size - strlen(own_line.text);
    if (strcmp(sums->data + signed_size, own_line.text) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "signature_invalid",
                       EE_SUMS " lists files after the signature");
    }
    json_auto_t *signature = NULL;
    const ee_digest digest = ee_signed_digest(sums->data, signed_size);
    EE_TRY(ee_json_load(&signature, ee_path_join(auditor->options->folder, EE_SIGNATURE_FILE).text,
                        1 << 16));
    EE_TRY(ee_signature_verify(signature, &digest, key_name ? &key : NULL));
    const char *signer = ee_json_text(signature, "public_key", "");
    return key_name ? ee_audit_say(auditor->checks, "signature: made with the key %s", signer)
                    : ee_audit_say(
                          auditor->notes,
                          "who signed: the signature fits the key %s; give the author's with --key",
                          signer);
}

static ee_status check_commitment(const ee_auditor *auditor) {
    const char *given = auditor->options->commitment;
    const char *stored = ee_json_text(auditor->custody.seal, "commitment", NULL);
    ee_digest published;
    if (!given) {
        return stored ? ee_audit_say(auditor->notes,
                                     "that the commitment %s was published beforehand; give it "
                                     "with --commitment",
                                     stored)
                      : EE_OK;
    }
    if (!ee_hex_decode(&published, sizeof published, given)) {
        return ee_fail(EE_BAD_INPUT, "usage", "--commitment takes 64 hex digits");
    }
    if (!stored || strcmp(stored, ee_digest_hex(&published).text) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "commitment_mismatch", "%s",
                       stored ? "the result's protocol, lock and secret give another commitment, "
                                "so it is not the exam that was committed to"
                              : "this result was not run under a seal");
    }
    return ee_audit_say(auditor->checks,
                        "commitment: the protocol, the lock and the secret give the published one");
}

/* Only the reader knows what was picked, and when. */
static ee_status say_mix_in(const ee_auditor *auditor) {
    const char *mix_in = ee_json_text(auditor->custody.seal, "mix_in", NULL);
    if (!mix_in || !mix_in[0]) {
        return mix_in ? ee_audit_say(auditor->notes, "that the author did not know the seeds: the "
                                                     "run had no mix-in")
                      : EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_text_printable(&text, mix_in, strlen(mix_in), false);
    return ee_audit_say(auditor->notes,
                        "that someone else picked the mix-in after the commitment was published; "
                        "it is: %s",
                        ee_buffer_string(&text));
}

/* Format 1 is judged by laxer rules, which a result of today may not borrow. */
static ee_status check_format(const ee_auditor *auditor) {
    if (auditor->protocol->format != EE_FORMAT_1) {
        return EE_OK;
    }
    if (!ee_audit_other_build(auditor)) {
        return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                       "the lock's build does not write format 1");
    }
    if (!auditor->custody.seal) {
        return EE_OK;
    }
    return ee_audit_say(auditor->notes, "that no arm was named for its luck: in a result of format "
                                        "1 the agents' seeds take nothing from the seal");
}

/* An agent's earlier rules only keep it from being rerun: a replay needs the world's alone. */
static ee_status check_rules(ee_auditor *auditor) {
    json_auto_t *rules = NULL;
    EE_TRY(ee_lock_rules(&rules, auditor->protocol));
    const json_t *locked = json_object_get(auditor->custody.lock, "rules");
    const char *release =
        ee_json_text(json_object_get(auditor->custody.lock, "build"), "release", "?");
    const char *name;
    json_t *now;
    json_object_foreach (rules, name, now) {
        const int64_t then = ee_json_int(locked, name, 0);
        if (then < 1 || (then != json_integer_value(now) && !ee_audit_other_build(auditor))) {
            return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                           "the lock does not give its build's rules for the %s", name);
        }
        if (then < json_integer_value(now) && strncmp(name, "agent ", strlen("agent ")) == 0) {
            EE_TRY(ee_audit_say(
                auditor->notes,
                "the choices and any training of the %s, which could not be rerun: it had rules "
                "%lld in this result and has rules %lld now; audit it with release %s",
                name, (long long)then, json_integer_value(now), release));
        } else if (then != json_integer_value(now)) {
            ee_error_set(
                "rules_changed",
                "the hashes and figures hold, but nothing was replayed: the %s had rules %lld in "
                "this result and has rules %lld now; audit it with release %s",
                name, (long long)then, json_integer_value(now), release);
            auditor->rules_error = *ee_last_error();
            auditor->rules_changed = true;
        }
    }
    return EE_OK;
}

ee_status ee_audit_custody(ee_auditor *auditor) {
    const ee_audit_options *options = auditor->options;
    ee_custody *custody = &auditor->custody;
    EE_TRY(check_signature(auditor));
    EE_TRY(ee_custody_load(custody, options->folder));
    if (json_object_get(custody->run, "shard")) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "%s is one shard; join all with `echoexam merge`, and audit that",
                       options->folder);
    }
    if (strcmp(ee_digest_hex(&custody->lock_digest).text, listed_digest(auditor, EE_LOCK_FILE)) !=
        0) {
        return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                       EE_LOCK_FILE " is not in the form in which a run writes it");
    }
    EE_TRY(ee_custody_load_protocol(&auditor->protocol, options->folder, auditor->studies));
    json_auto_t *protocol = NULL;
    EE_TRY(ee_lock_protocol(&protocol, auditor->protocol));
    EE_TRY(ee_lock_compare(custody->lock, "protocol", protocol, "protocol_mismatch"));
    EE_TRY(ee_sums_clean_inputs(&auditor->base, &auditor->sums, options->folder));
    EE_TRY(
        ee_runtime_open(&auditor->runtime, auditor->protocol,
                        &(ee_runtime_options){options->folder, auditor->base.text, options->python,
                                              options->jobs, options->progress, options->user}));
    auditor->runtime->seeds.bits = json_object_get(custody->lock, "seed_bits");
    auditor->runtime->host.stranger = true;
    auditor->runtime->host.stand_in = options->interpreter;
    EE_TRY(ee_custody_lend_secret(custody, &auditor->runtime->seeds));
    EE_TRY(check_commitment(auditor));
    EE_TRY(say_mix_in(auditor));
    EE_TRY(check_format(auditor));
    return check_rules(auditor);
}

static ee_status check_stored_files(const ee_auditor *auditor) {
    json_t *files = json_object_get(auditor->custody.lock, "files");
    const char *name;
    json_t *entry;
    json_object_foreach (files, name, entry) {
        const char *copy = listed_digest(auditor, ee_path_of(EE_STORED_FILES "/%s", name).text);
        if (ee_json_bool(entry, "stored", true) &&
            strcmp(copy, ee_json_text(entry, "sha256", "?")) != 0) {
            return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                           "the copy of %s is missing, or not the file that the lock names", name);
        }
    }
    const size_t front = strlen(EE_STORED_FILES "/");
    json_object_foreach (auditor->sums.files, name, entry) {
        if (strncmp(name, EE_STORED_FILES "/", front) == 0 &&
            !ee_json_bool(json_object_get(files, name + front), "stored", false)) {
            return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch", "the lock does not name %s", name);
        }
    }
    return EE_OK;
}

static ee_status refuse_absent(void) {
    const ee_error cause = *ee_last_error();
    return ee_fail(EE_LACKING, "input_missing",
                   "the result keeps an input only by its hash, so this audit cannot run it: %s",
                   cause.message);
}

/* What the result keeps only by its hash must be on this machine, and the same, before it is shown
 * to a stranger's code. */
static ee_status check_outside_files(const ee_auditor *auditor, const json_t *inputs) {
    const json_t *locked = json_object_get(auditor->custody.lock, "files");
    json_auto_t *found = NULL;
    if (ee_inputs_hash(&found, inputs, &auditor->runtime->host) != EE_OK) {
        return refuse_absent();
    }
    const char *name;
    json_t *entry;
    json_object_foreach (found, name, entry) {
        if (!json_equal(json_object_get(entry, "sha256"),
                        json_object_get(json_object_get(locked, name), "sha256"))) {
            return ee_fail(EE_LACKING, "input_missing",
                           "%s on this machine is not the one that the lock names", name);
        }
    }
    return EE_OK;
}

/* A checkpoint's statistics are found by looking, so a lost file would go unnoticed. */
static ee_status check_all_files(const ee_auditor *auditor) {
    json_auto_t *inputs = NULL;
    if (ee_checkpoints_with_inputs(&inputs, auditor->runtime) != EE_OK) {
        return refuse_absent();
    }
    const char *name;
    json_t *entry;
    json_object_foreach (json_object_get(auditor->custody.lock, "files"), name, entry) {
        if (!ee_path_exists(ee_path_join(auditor->runtime->host.base, name).text)) {
            EE_TRY(ee_json_push(inputs, json_string(name)));
        }
    }
    return check_outside_files(auditor, inputs);
}

static ee_status check_needed_files(const ee_auditor *auditor) {
    const ee_protocol *protocol = auditor->protocol;
    const ee_audit_options *options = auditor->options;
    if (options->rerun) {
        return check_all_files(auditor);
    }
    json_auto_t *needed = json_array();
    for (size_t i = 0; i < protocol->world_count; i++) {
        const ee_named_world *world = &protocol->worlds[i];
        json_array_extend(needed,
                          options->replay || !world->kind->foreign ? world->facts.inputs : NULL);
    }
    for (size_t i = 0; i < protocol->player_count; i++) {
        json_array_extend(
            needed, protocol->players[i].kind->foreign ? NULL : protocol->players[i].facts.inputs);
    }
    return check_outside_files(auditor, needed);
}

static ee_status compare_memory(const void *context, const char *name, const ee_buffer *bytes) {
    const ee_digest digest = ee_sha256(bytes->data, bytes->size);
    if (strcmp(ee_digest_hex(&digest).text, listed_digest(context, name)) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "memory_mismatch",
                       "%s is not the memory that its training gives", name);
    }
    return EE_OK;
}

static ee_status check_memories(const ee_auditor *auditor) {
    json_auto_t *loaded = NULL;
    json_auto_t *trained = NULL;
    EE_TRY(ee_memories_load(&loaded, auditor->runtime));
    EE_TRY(ee_lock_compare(auditor->custody.lock, "memory_files", loaded, "memory_mismatch"));
    EE_TRY(ee_memories_retrain(&trained, auditor->runtime, auditor->custody.lock));
    EE_TRY(ee_lock_compare(auditor->custody.lock, "memories", trained, "memory_mismatch"));
    EE_TRY(ee_memories_each(auditor->runtime, compare_memory, auditor));
    const size_t due = auditor->protocol->training_count * auditor->protocol->planned_blocks;
    size_t count = 0;
    for (size_t i = 0; i < due; i++) {
        count += auditor->runtime->trained[i] != NULL;
    }
    return count ? ee_audit_say(auditor->checks,
                                "memories: %s%zu were trained again, to the same bytes",
                                count == due ? "all " : "", count)
                 : EE_OK;
}

static ee_status check_starts(const ee_auditor *auditor) {
    const bool foreign = ee_starts_are_foreign(auditor->protocol) && !auditor->options->replay &&
                         !auditor->options->rerun;
    json_auto_t *starts = NULL;
    EE_TRY((foreign || auditor->rules_changed ? ee_starts_load : ee_starts_find)(&starts,
                                                                                 auditor->runtime));
    EE_TRY(ee_lock_compare(auditor->custody.lock, "starts", starts, "starts_mismatch"));
    const char *name;
    json_t *digest;
    json_object_foreach (starts, name, digest) {
        if (strcmp(json_string_value(digest), listed_digest(auditor, name)) != 0) {
            return ee_fail(EE_BAD_EVIDENCE, "starts_mismatch", "%s is not what the lock names",
                           name);
        }
    }
    return foreign
               ? ee_audit_say(
                     auditor->notes,
                     "that the stored training starts are those of \"trained_on\"; add --replay")
               : EE_OK;
}

static ee_status try_world(void *context, size_t index, size_t worker) {
    (void)worker;
    ee_auditor *auditor = context;
    const ee_named_world *world = &auditor->protocol->worlds[index];
    ee_trial trial = {(int)ee_json_int(auditor->runtime->seeds.bits, world->name, 64)};
    EE_AUTO(ee_loop_close) ee_loop loop = {0};
    /* A world that fails here is the replay's to report. */
    if (ee_trial_applies(world) && ee_trial_open(&loop, auditor->runtime, world) == EE_OK &&
        ee_trial_play(&trial, &loop) == EE_OK) {
        auditor->unseeded[index] = trial.fault == EE_WORLD_KEEPS_STATE ||
                                   trial.fault == EE_WORLD_REPEATS ||
                                   trial.fault == EE_WORLD_UNSEEDED;
    }
    return ee_pool_check_stop(&auditor->runtime->pool);
}

/* A replay plays each cell in its recorded order, so it would match even where seeds decide
 * nothing. The run's own warning is only its word. */
static ee_status try_worlds(ee_auditor *auditor) {
    const ee_protocol *protocol = auditor->protocol;
    EE_TRY(ee_pool_run(&auditor->runtime->pool, protocol->world_count, try_world, auditor));
    for (size_t i = 0; i < protocol->world_count; i++) {
        if (auditor->unseeded[i]) {
            auditor->in_order_only = true;
            EE_TRY(ee_audit_say(auditor->notes,
                                "that the episodes of the world %s follow from their seeds: in a "
                                "trial it ignored its seed or kept state from earlier episodes, "
                                "so a replay shows only that they come again in the same order",
                                protocol->worlds[i].name));
        }
    }
    return EE_OK;
}

ee_status ee_audit_inputs(ee_auditor *auditor) {
    EE_TRY(check_stored_files(auditor));
    if (!auditor->rules_changed) {
        EE_TRY(check_needed_files(auditor));
        EE_TRY(check_memories(auditor));
        if ((auditor->options->replay || auditor->options->rerun) && !auditor->forged) {
            EE_TRY(try_worlds(auditor));
        }
    }
    return check_starts(auditor);
}
