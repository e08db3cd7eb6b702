#include "evidence/sums.h"

#include "base/litter.h"
#include "base/text.h"
#include "evidence/inputs.h"

enum {
    SUMS_LIMIT = 32 << 20,
    EARLY_FILES = 8,
    NAMES_SHOWN = 20,
    HEX_SIZE = 2 * EE_DIGEST_SIZE
};

static const struct {
    const char *name, *text;
} git_settings[] = {
    {".gitattributes", "# SHA256SUMS covers every byte, so git must change none.\n"
                       "* -text -ident -working-tree-encoding\n*.ipynb -filter\n"},
    {".gitignore", "# An audit needs every file, whatever the repository ignores.\n"
                   "!*\n.DS_Store\n.ipynb_checkpoints/\n__pycache__/\n"},
};

#define LINE_END_CURE                                                                              \
    "as git does with core.autocrlf or a \"text\" attribute; put the line `* -text` into a "       \
    ".gitattributes above the result, commit the original files with it, and check them out again"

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

static bool is_stored_input(const char *name) {
    return ee_starts_with(name, EE_STORED_FILES "/");
}

/* A lock may name any file among the inputs. */
static bool is_litter_folder(const char *name) {
    return !is_stored_input(name) && (ee_litter_length(name) || strcmp(name, "lost+found") == 0);
}

ee_status ee_result_walk(const char *folder, ee_visit *visit, void *context) {
    return ee_tree_walk_pruned(folder, is_litter_folder, visit, context);
}

ee_status ee_sums_write_git_settings(const char *folder) {
    for (size_t i = 0; i < EE_COUNT(git_settings); i++) {
        const ee_path path = ee_path_join(folder, git_settings[i].name);
        const char *text = git_settings[i].text;
        if (!ee_path_exists(path.text)) {
            EE_TRY(ee_file_write(path.text, text, strlen(text), EE_WRITE_REPLACE));
        }
    }
    return EE_OK;
}

bool ee_sums_is_git_setting(const char *folder, const char *name) {
    for (size_t i = 0; i < EE_COUNT(git_settings); i++) {
        if (strcmp(name, git_settings[i].name) == 0) {
            EE_AUTO(ee_buffer_free) ee_buffer found = {0};
            const char *text = git_settings[i].text;
            return ee_file_read(&found, ee_path_join(folder, name).text, strlen(text)) == EE_OK &&
                   strcmp(found.data, text) == 0;
        }
    }
    return false;
}

ee_status ee_sums_pass_over(json_t *names, const char *name) {
    const size_t litter = ee_litter_length(name);
    EE_AUTO(ee_buffer_free) ee_buffer printable = {0};
    ee_text_printable(&printable, name, litter ? litter : strlen(name), false);
    EE_TRY(ee_buffer_status(&printable));
    return ee_json_set(names, printable.data, json_true());
}

void ee_sums_name_all(ee_buffer *out, json_t *names) {
    size_t count = 0;
    const char *name;
    json_t *value;
    json_object_foreach (names, name, value) {
        if (count == NAMES_SHOWN) {
            ee_buffer_printf(out, " and %zu more", json_object_size(names) - count);
            break;
        }
        ee_buffer_printf(out, "%s%s", count++ ? ", " : "", name);
    }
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
        if (length && line[length - 1] == '\r') {
            return ee_fail(
                EE_BAD_EVIDENCE, "sums_malformed",
                "%s has CRLF line ends: they were converted after the run, " LINE_END_CURE, path);
        }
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
    for (size_t i = 0; i < EE_COUNT(git_settings); i++) {
        json_object_del(sums->files, git_settings[i].name);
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

/* Whether the file would have the listed hash with all its line ends LF, or all CRLF. */
static bool has_other_line_ends(const char *path, const char *listed) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    if (ee_file_read(&text, path, EE_STORED_FILE_LIMIT) != EE_OK) {
        return false;
    }
    static const char *const endings[] = {"\n", "\r\n"};
    for (size_t i = 0; i < EE_COUNT(endings); i++) {
        ee_hasher hasher;
        ee_hash_start(&hasher);
        const char *line = text.data;
        const char *const end = text.data + text.size;
        for (const char *feed; (feed = memchr(line, '\n', (size_t)(end - line))); line = feed + 1) {
            ee_hash_add(&hasher, line, (size_t)(feed - line) - (feed > line && feed[-1] == '\r'));
            ee_hash_add(&hasher, endings[i], strlen(endings[i]));
        }
        ee_hash_add(&hasher, line, (size_t)(end - line));
        const ee_digest digest = ee_hash_finish(&hasher);
        if (strcmp(ee_digest_hex(&digest).text, listed) == 0) {
            return true;
        }
    }
    return false;
}

static ee_status check_unlisted(const checking *job, const char *name, const struct stat *facts) {
    if (ee_sums_is_git_setting(job->folder, name)) {
        return EE_OK;
    }
    if (job->sums->lenient || ee_litter_length(name)) {
        return ee_sums_pass_over(job->sums->passed_over, name);
    }
    if (!S_ISDIR(facts->st_mode)) {
        EE_TRY(check_entry(job->folder, name, facts));
    }
    return ee_fail(EE_BAD_EVIDENCE, "file_unlisted",
                   "%s/%s is not in " EE_SUMS ", so the run did not write it; move it out",
                   job->folder, name);
}

static ee_status check_file(void *context, const char *name, const struct stat *facts) {
    checking *job = context;
    if (strcmp(name, EE_SUMS) == 0) {
        return EE_OK;
    }
    const char *listed = ee_json_text(job->sums->files, name, NULL);
    if (!listed) {
        return check_unlisted(job, name, facts);
    }
    EE_TRY(check_entry(job->folder, name, facts));
    json_object_del(job->unseen, name);
    const uint64_t size = (uint64_t)facts->st_size;
    const bool large = size > job->size_limit || job->early_size / EARLY_FILES > job->size_limit;
    job->early_size += large ? 0 : size;
    if (large != job->large) {
        return EE_OK;
    }
    ee_digest digest;
    EE_TRY(ee_file_digest(&digest, NULL, ee_path_join(job->folder, name).text));
    if (strcmp(ee_digest_hex(&digest).text, listed) == 0) {
        return EE_OK;
    }
    const char *cause = "one of the two was changed after the run; get a clean copy";
    if (has_other_line_ends(ee_path_join(job->folder, name).text, listed)) {
        cause = "its line ends were converted between LF and CRLF, " LINE_END_CURE;
    }
    return ee_fail(EE_BAD_EVIDENCE, "hash_mismatch",
                   "%s/%s does not have the hash in " EE_SUMS ": %s", job->folder, name, cause);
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
    out->passed_over = json_object();
    EE_TRY(parse(out, path.text));
    json_auto_t *unseen = json_copy(out->files);
    if (!unseen) {
        return ee_fail_memory();
    }
    EE_TRY(ee_result_walk(folder, check_file, &(checking){out, folder, size_limit, false, unseen}));
    if (json_object_size(unseen)) {
        return ee_fail(EE_BAD_EVIDENCE, "file_missing",
                       "%s lists %s, which is not in the folder; if that came through git, see "
                       "whether a .gitignore kept the file out, and add it with `git add -f`",
                       path.text, json_object_iter_key(json_object_iter(unseen)));
    }
    return EE_OK;
}

ee_status ee_sums_check_large(const ee_sums *sums, const char *folder, uint64_t size_limit) {
    return ee_result_walk(folder, check_file, &(checking){sums, folder, size_limit, true, NULL});
}

ee_status ee_sums_walk(const ee_sums *sums, const char *folder, ee_visit *visit, void *context) {
    const char *name;
    json_t *digest;
    json_object_foreach (sums->files, name, digest) {
        const ee_path path = ee_path_join(folder, name);
        struct stat facts;
        if (lstat(path.text, &facts) != 0) {
            return ee_fail_errno("read", path.text);
        }
        EE_TRY(visit(context, name, &facts));
    }
    return EE_OK;
}

typedef struct copying {
    const char *to, *from;
    bool inputs_only;
    uint64_t size;
} copying;

static ee_status copy_file(void *context, const char *name, const struct stat *facts) {
    copying *job = context;
    if (job->inputs_only && !is_stored_input(name)) {
        return EE_OK;
    }
    job->size += (uint64_t)facts->st_size;
    if (job->inputs_only && job->size > EE_STORED_TOTAL_LIMIT) {
        return ee_fail(EE_BAD_EVIDENCE, "file_too_large", "%s is larger than a run would write it",
                       name);
    }
    return ee_file_copy(ee_path_join(job->to, name).text, ee_path_join(job->from, name).text,
                        EE_WRITE_REPLACE | EE_WRITE_PARENTS);
}

ee_status ee_sums_copy(const ee_sums *sums, const char *to, const char *from) {
    return ee_sums_walk(sums, from, copy_file, &(copying){to, from});
}

ee_status ee_sums_clean_inputs(ee_path *out, ee_sums *sums, const char *folder) {
    bool littered = false;
    const char *name;
    json_t *value;
    json_object_foreach (sums->passed_over, name, value) {
        littered = littered || is_stored_input(name);
    }
    if (littered) {
        EE_TRY(ee_folder_temporary(&sums->scratch));
        EE_TRY(ee_sums_walk(sums, folder, copy_file, &(copying){sums->scratch.text, folder, true}));
    }
    *out = ee_path_join(littered ? sums->scratch.text : folder, EE_STORED_FILES);
    return EE_OK;
}

void ee_sums_free(ee_sums *sums) {
    if (sums->scratch.text[0]) {
        ee_tree_remove(sums->scratch.text);
    }
    json_decref(sums->passed_over);
    ee_buffer_free(&sums->text);
    json_decref(sums->files);
}
