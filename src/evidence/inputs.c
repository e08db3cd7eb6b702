#include "evidence/inputs.h"

#include "evidence/sums.h"
#include "process/declared.h"

#include <ctype.h>
#include <fnmatch.h>

enum {
    FILE_COUNT_LIMIT = 100000
};

typedef struct survey survey;
struct survey {
    ee_status (*file)(survey *self, const char *name, const char *path, const struct stat *facts);
    const ee_host *host;
    const char *declared; /* the folder that is being walked */
    size_t count;
    json_t *files;
    ee_hasher hasher;
    uint64_t size, stored_size;
};

static ee_status visit(void *context, const char *inner, const struct stat *facts) {
    survey *job = context;
    const ee_path name = ee_path_join(strcmp(job->declared, ".") == 0 ? "" : job->declared, inner);
    const ee_path path = ee_path_join(job->host->base, name.text);
    if (++job->count > FILE_COUNT_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "too_many_files",
                       "with %s the protocol names more than %d files; declare only what is needed",
                       job->declared, FILE_COUNT_LIMIT);
    }
    return job->file(job, name.text, path.text, facts);
}

static ee_status survey_path(survey *job, bool *is_folder, const char *declared,
                             const ee_host *host) {
    const ee_path path = ee_path_join(host->base, declared);
    struct stat facts;
    if (stat(path.text, &facts) != 0) {
        const ee_status status = ee_fail_errno("read", path.text);
        ee_error_append(", which is relative to the protocol's folder");
        return status;
    }
    ee_path real;
    EE_TRY(ee_path_absolute(&real, path.text));
    EE_TRY(ee_declared_check(host, declared, real.text));
    job->host = host;
    job->declared = declared;
    *is_folder = S_ISDIR(facts.st_mode);
    if (!*is_folder) {
        return job->file(job, declared, path.text, &facts);
    }
    const size_t before = job->count;
    const ee_declared_walk walk = {
        .host = host, .copied = declared[0] != '/', .file = visit, .context = job};
    EE_TRY(ee_declared_walk_folder(&walk, path.text));
    /* A result could not keep such a folder, and anyone knows its hash. */
    if (job->count == before) {
        return ee_fail(EE_BAD_INPUT, "file_missing",
                       "the folder %s holds no file; fill it, or leave it out of the protocol",
                       path.text);
    }
    return EE_OK;
}

static ee_status add_entry(survey *job, const char *name, const ee_digest *digest, uint64_t size) {
    const bool secret = name[0] != '/' && ee_declared_is_secret(name);
    if (secret) {
        EE_TRY(ee_warn(job->host->warnings,
                       "%s may hold keys, so the result keeps only its hash, and an audit cannot "
                       "run what reads it. If it holds none, rename it.",
                       job->declared));
    }
    const bool stored = name[0] != '/' && !secret && size <= EE_STORED_FILE_LIMIT &&
                        job->stored_size + size <= EE_STORED_TOTAL_LIMIT;
    job->stored_size += stored ? size : 0;
    return ee_json_set(job->files, name,
                       json_pack("{s:o, s:I, s:b}", "sha256", ee_json_hex(digest), "size",
                                 (json_int_t)size, "stored", stored));
}

static ee_status hash_file(survey *job, const char *name, const char *path,
                           const struct stat *facts) {
    (void)facts;
    const bool listed = name[0] != '/' || name == job->declared;
    if (listed && !ee_sums_name_fits(name)) {
        return ee_fail(EE_BAD_INPUT, "bad_path",
                       "the name of %s holds a backslash or is not printable UTF-8; rename it",
                       path);
    }
    if (listed && json_object_get(job->files, name)) {
        return EE_OK;
    }
    ee_digest digest;
    uint64_t size;
    EE_TRY(ee_file_digest(&digest, &size, path));
    if (listed) {
        return add_entry(job, name, &digest, size);
    }
    const char *inner = name + strlen(job->declared);
    ee_hash_add(&job->hasher, inner, strlen(inner) + 1);
    ee_hash_add(&job->hasher, &digest, sizeof digest);
    job->size += size;
    return EE_OK;
}

static bool windows_refuses(const char *name) {
    static const char pattern[] =
        "@(*[<>:\"|?*]*|*[. ]/*|*/@(con|prn|aux|nul|com[1-9]|lpt[1-9])[./]*)";
    return fnmatch(pattern, ee_path_of("/%s/", name).text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* A result keeps its inputs under their own names, and readers clone it on any system. */
static ee_status warn_of_names(json_t *files, ee_warnings *warnings) {
    json_auto_t *folded = json_object();
    json_auto_t *unfit = json_object();
    const char *name;
    json_t *entry;
    json_object_foreach (files, name, entry) {
        if (!ee_json_bool(entry, "stored", false)) {
            continue;
        }
        ee_path lower = ee_path_of("%s", name);
        for (char *at = lower.text; *at; at++) {
            *at = (char)(isascii(*at) ? tolower(*at) : *at);
        }
        if (json_object_get(folded, lower.text) || windows_refuses(name)) {
            EE_TRY(ee_json_set(unfit, name, json_true()));
        }
        EE_TRY(ee_json_set(folded, lower.text, json_true()));
    }
    EE_AUTO(ee_buffer_free) ee_buffer names = {0};
    ee_sums_name_all(&names, unfit);
    if (!names.size) {
        return EE_OK;
    }
    return ee_warn(warnings,
                   "a copy of the result on Windows or macOS would lose files whose names Windows "
                   "forbids, or that differ from another only by case; rename %s",
                   names.data);
}

ee_status ee_inputs_hash(json_t **out, const json_t *paths, const ee_host *host) {
    *out = json_object();
    survey job = {.file = hash_file, .files = *out};
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *declared = json_string_value(json_array_get(paths, i));
        bool is_folder;
        ee_hash_start_labelled(&job.hasher, "echoexam/v1/folder");
        job.size = 0;
        EE_TRY(survey_path(&job, &is_folder, declared, host));
        if (is_folder && declared[0] == '/') {
            const ee_digest digest = ee_hash_finish(&job.hasher);
            EE_TRY(add_entry(&job, declared, &digest, job.size));
        }
    }
    return warn_of_names(*out, host->warnings);
}

static ee_status stamp_file(survey *job, const char *name, const char *path,
                            const struct stat *facts) {
    (void)path;
    const int64_t stamp[] = {facts->st_size, facts->st_ctim.tv_sec, facts->st_ctim.tv_nsec};
    ee_hash_add(&job->hasher, name, strlen(name) + 1);
    ee_hash_add(&job->hasher, stamp, sizeof stamp);
    return EE_OK;
}

ee_status ee_inputs_stamp(ee_digest *out, const json_t *paths, const ee_host *host) {
    survey job = {.file = stamp_file};
    ee_hash_start(&job.hasher);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        bool is_folder;
        EE_TRY(survey_path(&job, &is_folder, json_string_value(json_array_get(paths, i)), host));
    }
    *out = ee_hash_finish(&job.hasher);
    return EE_OK;
}

ee_status ee_inputs_store(const char *folder, const json_t *files, const char *base) {
    const char *name;
    json_t *entry;
    json_object_foreach ((json_t *)files, name, entry) {
        if (!ee_json_bool(entry, "stored", false)) {
            continue;
        }
        const ee_path copy = ee_path_of("%s/" EE_STORED_FILES "/%s", folder, name);
        ee_digest digest;
        EE_TRY(ee_file_copy(copy.text, ee_path_join(base, name).text,
                            EE_WRITE_REPLACE | EE_WRITE_PARENTS));
        EE_TRY(ee_file_digest(&digest, NULL, copy.text));
        if (!ee_json_is_digest(entry, "sha256", &digest)) {
            return ee_fail(EE_BAD_EVIDENCE, "lock_stale",
                           "%s changed while the run was starting; start it again", name);
        }
    }
    return EE_OK;
}
