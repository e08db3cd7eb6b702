#include "cell/lock.h"

#include "base/embedded.h"
#include "base/text.h"
#include "cell/calls.h"
#include "cell/checkpoints.h"
#include "cell/memories.h"
#include "cell/providers.h"
#include "cell/rehearsal.h"
#include "cell/starts.h"
#include "cell/trial.h"
#include "evidence/document.h"

enum {
    FORMAT = 2,
    SIZE_LIMIT = 32 << 20,
    MARK_LIMIT = 700000 /* each declared file takes four */
};

static const char *const origins[] = {EE_LOCK_PREFLIGHT, EE_LOCK_RUN, NULL};

static const ee_field lock_fields[] = {
    {"format", EE_FIELD_INT, true, 1, FORMAT},
    {"origin", EE_FIELD_TEXT, true, .choices = origins},
    {"overrides", EE_FIELD_TEXTS, true},
    {"protocol", EE_FIELD_OBJECT, true},
    {"build", EE_FIELD_OBJECT, true},
    {"rules", EE_FIELD_OBJECT, true},
    {"files", EE_FIELD_OBJECT, true},
    {"model", EE_FIELD_OBJECT, true},
    {"memory_files", EE_FIELD_OBJECT, true},
    {"memories", EE_FIELD_OBJECT, true},
    {"environments", EE_FIELD_OBJECT, true},
    {"starts", EE_FIELD_OBJECT, true},
    {"seed_bits", EE_FIELD_OBJECT},
    {0},
};

ee_status ee_lock_load(json_t **out, const char *path) {
    EE_TRY(ee_document_load(out, path, SIZE_LIMIT, MARK_LIMIT));
    if (ee_json_int(*out, "format", FORMAT) > FORMAT) {
        return ee_fail(EE_LACKING, "format_unknown",
                       "%s is of a later format than this release reads; upgrade echoexam", path);
    }
    EE_TRY(ee_json_locate(ee_fields_check(*out, lock_fields, NULL), path, NULL));
    const char *world;
    json_t *bits;
    json_object_foreach (json_object_get(*out, "seed_bits"), world, bits) {
        if (!ee_trial_gives_bits(json_integer_value(bits))) {
            return ee_fail(EE_BAD_INPUT, "out_of_range",
                           "%s has \"seed_bits\" that no preflight writes; make a new lock", path);
        }
    }
    return EE_OK;
}

ee_status ee_lock_check_build(const json_t *lock) {
    const json_t *build = json_object_get(lock, "build");
    const char *release = ee_json_text(build, "release", "?");
    const char *source = ee_json_text(build, "source_sha256", "?");
    const bool same_release = strcmp(release, ee_release) == 0;
    if (same_release && strcmp(source, ee_source_sha256) == 0) {
        return EE_OK;
    }
    return ee_fail(EE_BAD_EVIDENCE, "lock_stale",
                   "build.%s is not as the lock has it: a lock runs only on the build that made "
                   "it, echoexam %.64s (sources %.64s), and this is %s (sources %s); no seal was "
                   "touched, so use that build, or make a new lock and a seal for it",
                   same_release ? "source_sha256" : "release", release, source, ee_release,
                   ee_source_sha256);
}

ee_result_format ee_lock_format(const json_t *lock) {
    return ee_json_int(lock, "format", FORMAT) == 1 ? EE_FORMAT_1 : EE_FORMAT_CURRENT;
}

ee_status ee_lock_compare(const json_t *lock, const char *key, const json_t *now,
                          const char *code) {
    const json_t *locked = json_object_get(lock, key);
    if (json_equal(locked, now)) {
        return EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer place = {0};
    ee_buffer_text(&place, key);
    ee_json_difference(&place, locked, now);
    return ee_fail(EE_BAD_EVIDENCE, code, "%s is not as the lock has it", ee_buffer_string(&place));
}

static ee_status require_unchanged(const json_t *lock, const char *key, const json_t *now) {
    const ee_status status = ee_lock_compare(lock, key, now, "lock_stale");
    if (status != EE_OK) {
        ee_error_append("; undo that change, or make a new lock and a new result");
    }
    return status;
}

ee_status ee_lock_protocol(json_t **out, const ee_protocol *protocol) {
    /* The parts serve only to say which one changed. */
    json_auto_t *parts = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (protocol->document, key, value) {
        ee_digest digest;
        EE_TRY(ee_json_digest(&digest, value, 0));
        EE_TRY(ee_json_set(parts, key, json_stringn(ee_digest_hex(&digest).text, 16)));
    }
    *out = json_pack("{s:O, s:o}", "parts", parts, "sha256", ee_json_hex(&protocol->digest));
    return *out ? EE_OK : ee_fail_memory();
}

static ee_status add_world_rules(json_t *rules, const ee_named_world *world) {
    const ee_world_kind *kind = world->kind;
    const char *name = kind->id_at ? ee_json_text(world->entry, kind->key, "") : kind->key;
    return ee_json_set(rules, ee_phrase_of("world %s", name).text, json_integer(kind->rules));
}

static ee_phrase name_agent_rules(const ee_agent_kind *kind) {
    return ee_phrase_of("agent %s", kind->id ? kind->id : kind->key);
}

bool ee_lock_is_outdated(const json_t *lock, const ee_agent_kind *kind) {
    return ee_json_int(json_object_get(lock, "rules"), name_agent_rules(kind).text, kind->rules) <
           kind->rules;
}

static ee_status add_player_rules(json_t *rules, const ee_player *player,
                                  const ee_training_worlds *worlds) {
    for (size_t i = 0; i < worlds->count; i++) {
        EE_TRY(add_world_rules(rules, &worlds->items[i].world));
    }
    const ee_agent_kind *kind = player->kind;
    return ee_json_set(rules, name_agent_rules(kind).text, json_integer(kind->rules));
}

ee_status ee_lock_rules(json_t **out, const ee_protocol *protocol) {
    *out = json_object();
    for (size_t i = 0; i < protocol->world_count; i++) {
        EE_TRY(add_world_rules(*out, &protocol->worlds[i]));
    }
    for (size_t i = 0; i < protocol->training_count; i++) {
        EE_TRY(
            add_player_rules(*out, &protocol->trainings[i].player, &protocol->trainings[i].worlds));
    }
    for (size_t i = 0; i < protocol->player_count; i++) {
        EE_TRY(add_player_rules(*out, &protocol->players[i], &protocol->players[i].trained_on));
    }
    const ee_study *study = protocol->study;
    return study ? ee_json_set(*out, ee_phrase_of("study %s", study->name).text,
                               json_integer(study->rules))
                 : EE_OK;
}

static ee_status find_overrides(json_t **out, ee_runtime *runtime) {
    *out = json_incref(runtime->protocol->overrides);
    return EE_OK;
}

static ee_status find_protocol(json_t **out, ee_runtime *runtime) {
    return ee_lock_protocol(out, runtime->protocol);
}

static ee_status find_build(json_t **out, ee_runtime *runtime) {
    (void)runtime;
    *out = json_pack("{s:s, s:s}", "release", ee_release, "source_sha256", ee_source_sha256);
    return EE_OK;
}

static ee_status find_rules(json_t **out, ee_runtime *runtime) {
    return ee_lock_rules(out, runtime->protocol);
}

static ee_status find_files(json_t **out, ee_runtime *runtime) {
    return ee_checkpoints_hash_with_inputs(out, runtime);
}

static ee_status add_member(json_t *lock, const json_t *earlier, const char *key, json_t *value) {
    EE_TRY(ee_json_set(lock, key, json_incref(value)));
    return earlier ? require_unchanged(earlier, key, value) : EE_OK;
}

static ee_status find_starts_task(void *context, size_t index, size_t worker) {
    (void)index;
    (void)worker;
    void **arguments = context;
    return ee_starts_find(arguments[0], arguments[1]);
}

/* It can take minutes, so it runs where it can be told to stop. */
static ee_status find_starts(json_t **out, ee_runtime *runtime) {
    return ee_pool_run(&runtime->pool, 1, find_starts_task, (void *[]){out, runtime});
}

ee_status ee_lock_make(json_t **out, json_t **limits, ee_runtime *runtime, const char *origin,
                       const json_t *earlier) {
    static const struct {
        const char *key;
        ee_status (*find)(json_t **out, ee_runtime *runtime);
    } members[] = {
        {"overrides", find_overrides},
        {"protocol", find_protocol},
        {"build", find_build},
        {"rules", find_rules},
        {"files", find_files},
        {"model", ee_providers_connect},
        {"memory_files", ee_memories_load},
        {"memories", ee_memories_train},
        {"starts", find_starts},
    };
    json_auto_t *lock = json_pack("{s:i, s:s}", "format", FORMAT, "origin", origin);
    for (size_t i = 0; i < EE_COUNT(members); i++) {
        json_auto_t *value = NULL;
        EE_TRY(members[i].find(&value, runtime));
        EE_TRY(add_member(lock, earlier, members[i].key, value));
    }
    /* What a lock vouches for has had its thorough rehearsal. */
    const bool ahead = !earlier && strcmp(origin, EE_LOCK_PREFLIGHT) == 0;
    EE_AUTO(ee_rehearsal_free) ee_rehearsal found = {0};
    runtime->seeds.bits = json_object_get(earlier, "seed_bits");
    EE_TRY(ee_rehearse(&found, runtime, ahead ? EE_REHEARSE_PAIRS : EE_REHEARSE_TRIALS));
    EE_TRY(add_member(lock, earlier, "environments", found.environments));
    if (json_object_size(found.seed_bits) || runtime->seeds.bits) {
        EE_TRY(add_member(lock, earlier, "seed_bits", found.seed_bits));
    }
    *limits = json_incref(found.limits);
    *out = json_incref(earlier ? (json_t *)earlier : lock);
    runtime->seeds.bits = json_object_get(*out, "seed_bits");
    return EE_OK;
}

ee_status ee_lock_recheck(const json_t *lock, ee_runtime *runtime, bool environments) {
    json_auto_t *files = NULL;
    EE_TRY(find_files(&files, runtime));
    EE_TRY(require_unchanged(lock, "files", files));
    if (!environments) {
        return EE_OK;
    }
    /* What was found at the start must not answer for now. */
    json_object_clear(runtime->memo.answers);
    EE_AUTO(ee_rehearsal_free) ee_rehearsal now = {0};
    EE_TRY(ee_rehearse(&now, runtime, EE_REHEARSE_STARTS));
    return require_unchanged(lock, "environments", now.environments);
}
