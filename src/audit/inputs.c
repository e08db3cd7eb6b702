/* Whether the stored files, memories and starts are the lock's, and users' worlds follow their
 * seeds. */
#include "evidence/inputs.h"
#include "audit/audit.h"
#include "cell/checkpoints.h"
#include "cell/lock.h"
#include "cell/memories.h"
#include "cell/starts.h"
#include "cell/trial.h"

static ee_status check_stored_files(const ee_auditor *auditor) {
    json_t *files = json_object_get(auditor->custody.lock, "files");
    const char *name;
    json_t *entry;
    json_object_foreach (files, name, entry) {
        const ee_path copy = ee_path_of(EE_STORED_FILES "/%s", name);
        if (ee_json_bool(entry, "stored", true) &&
            !ee_json_is(auditor->sums.files, copy.text, ee_json_text(entry, "sha256", "?"))) {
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
        if (!ee_folder_has(auditor->runtime->host.base, name)) {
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
    if (!ee_json_is_digest(((const ee_auditor *)context)->sums.files, name, &digest)) {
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
    if (!count) {
        return EE_OK;
    }
    return ee_audit_say(auditor->checks, "memories: %s%zu were trained again, to the same bytes",
                        count == due ? "all " : "", count);
}

static ee_status check_starts(const ee_auditor *auditor) {
    const bool foreign = ee_starts_are_foreign(auditor->protocol) && !auditor->options->replay &&
                         !auditor->options->rerun;
    json_auto_t *starts = NULL;
    if (foreign || auditor->rules_changed) {
        EE_TRY(ee_starts_load(&starts, auditor->runtime));
    } else {
        EE_TRY(ee_starts_find(&starts, auditor->runtime));
    }
    EE_TRY(ee_lock_compare(auditor->custody.lock, "starts", starts, "starts_mismatch"));
    const char *name;
    json_t *digest;
    json_object_foreach (starts, name, digest) {
        if (!ee_json_is(auditor->sums.files, name, json_string_value(digest))) {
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
