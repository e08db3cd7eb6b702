#include "evidence/sums.h"

#include "base/json.h"
#include "base/text.h"

enum {
    SUMS_LIMIT = 32 << 20,
    EARLY_FILES = 8,
    HEX_SIZE = 2 * EE_DIGEST_SIZE
};

bool ee_sums_name_fits(const char *name) {
    EE_AUTO(ee_buffer_free) ee_buffer printable = {0};
    ee_text_printable(&printable, name, strlen(name), false);
    return !strchr(ee_buffer_string(&printable), '\\');
}

void ee_sums_add_line(ee_buffer *out, const ee_digest *digest, const char *name) {
    ee_buffer_printf(out, "%s  %s\n", ee_digest_hex(digest).text, name);
}

static ee_status check_entry(const char *folder, const char *name, const struct stat *facts) {
    if (!S_ISREG(facts->st_mode) || !ee_sums_name_fits(name)) {
        return ee_fail(
            EE_BAD_EVIDENCE, "folder_unsafe",
            "%s/%s is a link, a pipe or a device, or has control characters in its name; "
            "a result holds only plain files",
            folder, name);
    }
    return EE_OK;
}

typedef struct listing {
    ee_buffer *out;
    const char *folder;
} listing;

static ee_status list_file(void *context, const char *name, const struct stat *facts) {
    const listing *job = context;
    if (strcmp(name, EE_SUMS) == 0 || strcmp(name, EE_UNFINISHED) == 0) {
        return EE_OK;
    }
    EE_TRY(check_entry(job->folder, name, facts));
    ee_digest digest;
    EE_TRY(ee_file_digest(&digest, NULL, ee_path_join(job->folder, name).text));
    ee_sums_add_line(job->out, &digest, name);
    return ee_buffer_status(job->out);
}

ee_status ee_sums_list(ee_buffer *out, const char *folder) {
    return ee_tree_walk(folder, list_file, &(listing){out, folder});
}

/* The names are only ever looked up, never opened, so one that leaves the folder is just missing.
 */
static ee_status parse(ee_sums *sums, const char *path) {
    const char *line = sums->text.data;
    const char *end = line + sums->text.size;
    for (size_t number = 1; line < end; number++) {
        const size_t length = strcspn(line, "\n");
        const char *name = line + HEX_SIZE + 2;
        const bool formed = line[length] == '\n' && length > HEX_SIZE + 2 && length < PATH_MAX &&
                            strspn(line, "0123456789abcdef") == HEX_SIZE &&
                            strncmp(line + HEX_SIZE, "  ", 2) == 0;
        const ee_path key =
            formed ? ee_path_of("%.*s", (int)(line + length - name), name) : (ee_path){""};
        if (!formed || !ee_sums_name_fits(key.text) || json_object_get(sums->files, key.text)) {
            return ee_fail(EE_BAD_EVIDENCE, "sums_malformed",
                           "%s line %zu is not as sha256sum writes it, or repeats a name", path,
                           number);
        }
        EE_TRY(ee_json_set(sums->files, key.text, json_stringn(line, HEX_SIZE)));
        line += length + 1;
    }
    return EE_OK;
}

typedef struct checking {
    const ee_sums *sums;
    const char *folder;
    uint64_t size_limit;
    bool large;
    json_t *unseen;
    uint64_t early_size; /* of the files that the first pass hashes */
} checking;

static ee_status check_file(void *context, const char *name, const struct stat *facts) {
    checking *job = context;
    EE_TRY(check_entry(job->folder, name, facts));
    if (strcmp(name, EE_SUMS) == 0) {
        return EE_OK;
    }
    const char *listed = ee_json_text(job->sums->files, name, NULL);
    if (!listed) {
        return ee_fail(EE_BAD_EVIDENCE, "file_unlisted",
                       "%s/%s is not in " EE_SUMS "; if you put it there, move it out", job->folder,
                       name);
    }
    json_object_del(job->unseen, name);
    const uint64_t size = (uint64_t)facts->st_size;
    const bool large = size > job->size_limit || job->early_size / EARLY_FILES > job->size_limit;
    job->early_size += large ? 0 : size;
    if (large != job->large) {
        return EE_OK;
    }
    ee_digest digest;
    EE_TRY(ee_file_digest(&digest, NULL, ee_path_join(job->folder, name).text));
    if (strcmp(ee_digest_hex(&digest).text, listed) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "hash_mismatch",
                       "%s/%s does not have the hash in " EE_SUMS
                       ": one of the two was changed after "
                       "the run; get a clean copy",
                       job->folder, name);
    }
    return EE_OK;
}

ee_status ee_sums_check(ee_sums *out, const char *folder, uint64_t size_limit) {
    const ee_path path = ee_path_join(folder, EE_SUMS);
    struct stat facts;
    if (lstat(path.text, &facts) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "file_missing", "%s is missing", path.text);
    }
    EE_TRY(check_entry(folder, EE_SUMS, &facts));
    EE_TRY(ee_file_read(&out->text, path.text, SUMS_LIMIT));
    out->files = json_object();
    EE_TRY(parse(out, path.text));
    json_auto_t *unseen = json_copy(out->files);
    EE_TRY(unseen ? EE_OK : ee_fail_memory());
    EE_TRY(ee_tree_walk(folder, check_file, &(checking){out, folder, size_limit, false, unseen}));
    if (json_object_size(unseen)) {
        return ee_fail(EE_BAD_EVIDENCE, "file_missing", "%s lists %s, which is not in the folder",
                       path.text, json_object_iter_key(json_object_iter(unseen)));
    }
    return EE_OK;
}

ee_status ee_sums_check_large(const ee_sums *sums, const char *folder, uint64_t size_limit) {
    return ee_tree_walk(folder, check_file, &(checking){sums, folder, size_limit, true, NULL});
}

void ee_sums_free(ee_sums *sums) {
    ee_buffer_free(&sums->text);
    json_decref(sums->files);
}
