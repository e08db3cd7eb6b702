#include "report/contents.h"

#include "base/litter.h"
#include "cell/calls.h"
#include "cell/logs.h"
#include "evidence/inputs.h"
#include "evidence/signature.h"
#include "evidence/trace.h"
#include "report/report.h"

#include <fnmatch.h>
#include <stdlib.h>

bool ee_contents_is_streamed(const ee_protocol *protocol, const char *name) {
    const char *slash = strchr(name, '/');
    ee_cell cell;
    return strcmp(name, EE_CSV_FILE) == 0 ||
           (protocol->study && strcmp(ee_calls_name(NULL).text, name) == 0) ||
           (slash && ee_cell_numbered(&cell, protocol, strtoul(slash + 1, NULL, 10)) &&
            (strcmp(ee_trace_path("", cell.number).text + 1, name) == 0 ||
             strcmp(ee_calls_name(&cell).text, name) == 0));
}

/* Copies and backups of a file have its name with more around it. */
static bool is_plain_name(const char *name) {
    return !ee_litter_length(name) && !strpbrk(name, " ~") && ee_sums_name_fits(name);
}

bool ee_contents_has(const ee_protocol *protocol, const json_t *lock, const char *name) {
    static const char *const known[] = {EE_PROTOCOL_FILE, EE_LOCK_FILE,      EE_RUN_FILE,
                                        EE_REPORT_FILE,   EE_SIGNATURE_FILE, EE_PAGE_FILE,
                                        EE_SEAL_FILE};
    for (size_t i = 0; i < EE_COUNT(known); i++) {
        if (strcmp(name, known[i]) == 0) {
            return true;
        }
    }
    if (fnmatch(EE_STORED_FILES "/*", name, 0) == 0) {
        const json_t *files = json_object_get(lock, "files");
        return ee_json_bool(json_object_get(files, name + strlen(EE_STORED_FILES "/")), "stored",
                            false);
    }
    const bool memory = protocol->training_count &&
                        fnmatch("inputs/memories/phase-*-block-*", name, FNM_PATHNAME) == 0;
    const bool study = protocol->study && fnmatch("study/*", name, 0) == 0;
    return ee_contents_is_streamed(protocol, name) ||
           json_object_get(json_object_get(lock, "starts"), name) ||
           ((memory || study || ee_is_log(protocol, name)) && is_plain_name(name));
}

typedef struct listing {
    const ee_contents *contents;
    ee_buffer *lines;
} listing;

static ee_status add_line(const listing *job, const char *name) {
    ee_digest digest;
    EE_TRY(ee_file_digest(&digest, NULL, ee_path_join(job->contents->folder, name).text));
    ee_sums_add_line(job->lines, &digest, name);
    return ee_buffer_status(job->lines);
}

static ee_status list_file(void *context, const char *name, const struct stat *facts) {
    const listing *job = context;
    const ee_contents *contents = job->contents;
    if (strcmp(name, EE_SUMS) == 0 || strcmp(name, EE_UNFINISHED) == 0) {
        return EE_OK;
    }
    if (!contents->protocol || ee_sums_is_git_setting(contents->folder, name) ||
        (S_ISREG(facts->st_mode) && ee_contents_has(contents->protocol, contents->lock, name))) {
        return add_line(job, name);
    }
    return ee_sums_pass_over(contents->passed_over, name);
}

ee_digest ee_signed_digest(const char *lines, size_t size) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/result");
    ee_hash_add(&hasher, lines, size);
    return ee_hash_finish(&hasher);
}

ee_status ee_contents_list(const ee_contents *contents) {
    const ee_path signature_path = ee_path_join(contents->folder, EE_SIGNATURE_FILE);
    EE_AUTO(ee_buffer_free) ee_buffer lines = {0};
    listing job = {contents, &lines};
    EE_TRY(ee_tree_remove(signature_path.text));
    EE_TRY(ee_result_walk(contents->folder, list_file, &job));
    if (contents->key) {
        const ee_digest digest = ee_signed_digest(lines.data, lines.size);
        json_auto_t *signature = NULL;
        EE_TRY(ee_sign(&signature, contents->key, &digest));
        EE_TRY(ee_json_save(signature_path.text, signature, 0));
        EE_TRY(add_line(&job, EE_SIGNATURE_FILE));
    }
    return ee_file_write(ee_path_join(contents->folder, EE_SUMS).text, lines.data, lines.size,
                         EE_WRITE_REPLACE);
}
