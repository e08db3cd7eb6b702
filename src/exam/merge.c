/* Joining shards into one result. */
#include "base/clock.h"
#include "base/litter.h"
#include "base/text.h"
#include "cell/calls.h"
#include "cell/starts.h"
#include "evidence/signature.h"
#include "exam/folder.h"
#include "report/contents.h"

#include <stdlib.h>

typedef struct merging {
    ee_exam *exam;
    size_t count;
    const char **folders;         /* by the shard's number */
    json_t *listed;               /* each folder's files, as ee_sums has them */
    ee_warnings warnings, strays; /* the shards' own, which the result keeps; and ours */
    bool keyless;                 /* some shard's receipts came without their key */
} merging;

static void free_merging(merging *self) {
    free(self->folders);
    json_decref(self->listed);
    ee_warnings_free(&self->warnings);
    ee_warnings_free(&self->strays);
}

static ee_status refuse(const char *code, const char *folder, const char *why) {
    return ee_fail(EE_BAD_EVIDENCE, code, "%s %s", folder, why);
}

static ee_status load_shard(ee_custody *out, merging *self, const char *folder) {
    if (!ee_path_exists(folder)) {
        return refuse("shard_missing", folder, "does not exist; run that shard, or check the path");
    }
    if (ee_folder_has(folder, EE_UNFINISHED)) {
        return refuse("shard_unfinished", folder, "is not finished; wait for it, or --resume it");
    }
    EE_AUTO(ee_sums_free) ee_sums sums = {.lenient = true};
    EE_TRY(ee_sums_check(&sums, folder, UINT64_MAX));
    EE_TRY(ee_folder_warn_strays(&self->strays, folder, sums.passed_over));
    if (json_object_set_nocheck(self->listed, folder, sums.files) != 0) {
        return ee_fail_memory();
    }
    EE_TRY(ee_custody_load(out, folder));
    return json_object_get(out->run, "shard")
               ? EE_OK
               : refuse("shard_foreign", folder, "is a whole result, not a shard");
}

static ee_status add_up(json_t *total, const json_t *run, const char *key) {
    return ee_json_set(total, key,
                       ee_json_number(ee_json_real(total, key, 0) + ee_json_real(run, key, 0)));
}

static bool differ(const json_t *a, const json_t *b, const char *key) {
    return strcmp(ee_json_text(a, key, ""), ee_json_text(b, key, "")) != 0;
}

static ee_status admit(merging *self, const char *folder) {
    ee_custody *merged = &self->exam->custody;
    EE_AUTO(ee_custody_free) ee_custody shard = {0};
    EE_TRY(load_shard(&shard, self, folder));
    const json_t *place = json_object_get(shard.run, "shard");
    const size_t count = (size_t)ee_json_int(place, "count", 1);
    const size_t index = (size_t)ee_json_int(place, "index", 0) % count;
    if (!self->folders) {
        self->count = count;
        EE_NEW(self->folders, count);
        EE_TRY(ee_custody_set_lock(merged, json_incref(shard.lock)));
        merged->run = json_copy(shard.run);
        json_object_del(merged->run, "shard");
    } else if (count != self->count || !ee_digest_equal(&shard.lock_digest, &merged->lock_digest) ||
               differ(shard.run, merged->run, "commitment") ||
               differ(shard.run, merged->run, "mix_in")) {
        return refuse(
            "shard_foreign", folder,
            "belongs to another run than the first shard: its protocol, lock, seal, mix-in or "
            "count of shards differs");
    } else {
        EE_TRY(add_up(merged->run, shard.run, "seconds"));
        EE_TRY(add_up(merged->run, shard.run, "interruptions"));
    }
    if (self->folders[index]) {
        return ee_fail(EE_BAD_EVIDENCE, "shard_repeated",
                       "%s and %s are the same shard; name each once", self->folders[index],
                       folder);
    }
    self->folders[index] = folder;
    EE_TRY(ee_warnings_adopt(&self->warnings, json_object_get(shard.run, "warnings")));
    ee_digest key;
    bool has_key = false;
    EE_TRY(ee_receipts_key_find(&key, &has_key, folder));
    self->keyless |= !has_key && ee_folder_has(folder, "receipts");
    return EE_OK;
}

typedef struct copying {
    const ee_exam *exam;
    const char *to, *from;
    size_t index, count;
    bool keyless;
} copying;

static ee_status add_receipt(void *writer, const json_t *body) {
    return ee_receipts_add(writer, body);
}

/* Each shard has a key of its own. What that vouches for, the result's key now does. */
static ee_status copy_chain(const copying *job, const char *name) {
    ee_calls from = {0};
    ee_calls to = {0};

    EE_AUTO(ee_receipts_close) ee_receipts writer = {0};
    EE_TRY(ee_receipts_key_ensure(&to.key, job->to));
    EE_TRY(ee_calls_locate(&from, job->from, name));
    EE_TRY(ee_calls_locate(&to, job->to, name));
    EE_TRY(ee_tree_remove(to.path.text));
    EE_TRY(ee_receipts_open(&writer, &to.chain));
    return ee_receipts_read(NULL, &from.chain, add_receipt, &writer);
}

/* A file in a folder of cells' files, such as traces/, is named after its cell. All other files are
 * the same in every shard. */
static ee_status copy_file(void *context, const char *name, const struct stat *facts) {
    (void)facts;
    const copying *job = context;
    if (!ee_contents_has(job->exam->protocol, job->exam->custody.lock, name)) {
        return EE_OK;
    }
    const char *slash = strchr(name, '/');
    const bool of_a_cell = slash && !ee_starts_with(name, "inputs/");
    if (of_a_cell && strtoul(slash + 1, NULL, 10) % job->count != job->index) {
        return ee_fail(EE_BAD_EVIDENCE, "shard_foreign", "%s/%s belongs to another shard",
                       job->from, name);
    }
    if (!of_a_cell && (job->index != 0 || strcmp(name, EE_RUN_FILE) == 0)) {
        return EE_OK;
    }

    if (!job->keyless && ee_starts_with(name, "receipts/")) {
        return copy_chain(job, name);
    }
    return ee_file_copy(ee_path_join(job->to, name).text, ee_path_join(job->from, name).text,
                        EE_WRITE_REPLACE | EE_WRITE_PARENTS);
}

static ee_status open_runtime(merging *self) {
    ee_exam *exam = self->exam;
    const ee_run_options *options = exam->options;
    EE_TRY(ee_custody_load_protocol(&exam->protocol, self->folders[0], exam->studies));
    if (exam->protocol->sealed != (options->seal != NULL)) {
        return ee_fail(EE_BAD_INPUT, "usage",
                       "give --seal if the shards ran under one, and only then");
    }
    json_auto_t *signature = NULL;
    if (options->sign) {
        EE_TRY(ee_sign(&signature, options->sign, &exam->protocol->digest));
    }
    EE_TRY(ee_runtime_open(
        &exam->runtime, exam->protocol,
        &(ee_runtime_options){.folder = options->out, .base = ".", .warning = options->warning}));
    exam->runtime->seeds.bits = json_object_get(exam->custody.lock, "seed_bits");
    EE_TRY(ee_warnings_adopt(&exam->runtime->warnings, self->warnings.sentences));
    if (options->resume && ee_folder_has(options->out, EE_LOCK_FILE)) {
        ee_digest stored;
        EE_TRY(ee_file_digest(&stored, NULL, ee_path_join(options->out, EE_LOCK_FILE).text));
        if (!ee_digest_equal(&stored, &exam->custody.lock_digest)) {
            return refuse("shard_foreign", options->out, "holds another run than these shards'");
        }
    }
    return EE_OK;
}

static ee_status refuse_stale_key(const char *folder) {
    ee_path authority;
    EE_TRY(ee_authority_path(&authority, folder));
    if (ee_path_exists(authority.text)) {
        return ee_fail(EE_BAD_INPUT, "output_exists",
                       "%s exists, and cannot vouch for shards that came without their .authority "
                       "folders; bring those, or choose a new --out",
                       authority.text);
    }
    return EE_OK;
}

static ee_status unseal(const merging *self) {
    ee_exam *exam = self->exam;
    const ee_path revealed = ee_path_join(exam->options->out, EE_SEAL_FILE);
    ee_seal_facts facts;
    EE_TRY(ee_seal_read(&facts, exam->options->seal));
    if (!ee_json_is_digest(exam->custody.run, "commitment", &facts.commitment)) {
        return refuse("shard_foreign", exam->options->seal,
                      "is not the seal that the shards ran under; it is unchanged");
    }
    const ee_status status = ee_exam_open_seal(exam, (uint32_t)self->count);
    if (ee_cause_of(status) != EE_CAUSE_SEAL_ALREADY_CONSUMED || !ee_path_exists(revealed.text)) {
        return status;
    }
    EE_TRY(ee_json_load(&exam->custody.seal, revealed.text, EE_PROTOCOL_SIZE_LIMIT));
    return ee_custody_lend_secret(&exam->custody, &exam->runtime->seeds);
}

ee_status ee_exam_merge(ee_exam *exam, const char *const *folders) {
    const ee_run_options *options = exam->options;
    EE_AUTO(free_merging)
    merging self = {exam, .listed = json_object(), .warnings = EE_WARNINGS_EMPTY,
                    .strays = EE_WARNINGS_EMPTY};
    exam->started_at = ee_seconds();
    EE_TRY(ee_folder_check(options));
    for (; *folders; folders++) {
        /* A pattern that names all shards names their keys' folders too. */
        const bool keys = ee_folder_has(*folders, EE_RECEIPTS_KEY);
        const char *slash = strrchr(*folders, '/');
        if (!keys && !ee_litter_length(slash ? slash + 1 : *folders)) {
            EE_TRY(admit(&self, *folders));
        }
    }
    ee_warnings_show(&self.strays, options->warning, options->user);
    for (size_t i = 0; i < self.count || !self.folders; i++) {
        if (!self.folders || !self.folders[i]) {
            return ee_fail(EE_BAD_EVIDENCE, "shard_missing",
                           "shard %zu/%zu is missing; name the folders of all shards", i,
                           self.count);
        }
    }
    EE_TRY(open_runtime(&self));
    json_auto_t *starts = NULL;
    if (options->resume && ee_folder_is_finished(options->out)) {
        EE_TRY(ee_starts_load(&starts, exam->runtime));
        return ee_exam_recall(exam);
    }
    if (self.keyless) {
        EE_TRY(refuse_stale_key(options->out));
    }
    if (options->seal) {
        EE_TRY(unseal(&self));
    }
    EE_TRY(ee_folder_hold(exam));
    for (size_t i = 0; i < self.count; i++) {
        const ee_sums listed = {.files = json_object_get(self.listed, self.folders[i])};
        EE_TRY(ee_sums_walk(
            &listed, self.folders[i], copy_file,
            &(copying){exam, options->out, self.folders[i], i, self.count, self.keyless}));
    }
    EE_TRY(ee_starts_load(&starts, exam->runtime));
    return ee_exam_finish(exam);
}
