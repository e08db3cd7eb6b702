#include "exam/folder.h"

#include "base/clock.h"
#include "base/litter.h"
#include "cell/memories.h"
#include "cell/starts.h"
#include "evidence/inputs.h"
#include "report/contents.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

bool ee_folder_is_finished(const char *folder) {
    return ee_folder_has(folder, EE_SUMS) && !ee_folder_has(folder, EE_UNFINISHED);
}

static ee_status refuse_content(void *folder, const char *name, const struct stat *facts) {
    (void)facts;
    if (ee_litter_length(name)) {
        return EE_OK;
    }
    return ee_fail(EE_BAD_INPUT, "output_exists",
                   "%s holds %s, and no run to resume; choose a new folder", (const char *)folder,
                   name);
}

static ee_status check_outside_results(const char *folder) {
    ee_path above;
    EE_TRY(ee_path_absolute(&above, folder));
    for (char *slash; (slash = strrchr(above.text, '/')) && slash > above.text;) {
        *slash = 0;
        if (ee_folder_has(above.text, EE_SUMS) && ee_folder_has(above.text, EE_RUN_FILE)) {
            return ee_fail(EE_BAD_INPUT, "usage",
                           "%s lies within the result %s, whose audit refuses added files; name a "
                           "folder beside it",
                           folder, above.text);
        }
    }
    return EE_OK;
}

ee_status ee_folder_check(const ee_run_options *options) {
    const char *folder = options->out;
    if (!ee_path_exists(folder)) {
        return check_outside_results(folder);
    }
    if (!options->resume) {
        return ee_fail(EE_BAD_INPUT, "output_exists",
                       "%s exists, and nothing is overwritten; choose a new folder%s", folder,
                       ee_folder_has(folder, EE_UNFINISHED)
                           ? ", or add --resume to go on with the run in it"
                           : "");
    }
    /* A run that was killed at once has left an empty folder. */
    return ee_folder_has(folder, EE_UNFINISHED) || ee_folder_has(folder, EE_SUMS)
               ? EE_OK
               : ee_result_walk(folder, refuse_content, (void *)folder);
}

static ee_status remove_partial(void *folder, const char *name, const struct stat *facts) {
    (void)facts;
    return fnmatch("*.[0-9]*.partial", name, 0) == 0
               ? ee_tree_remove(ee_path_join(folder, name).text)
               : EE_OK;
}

static ee_status lock_marker(ee_exam *exam, const char *path) {
    exam->marker = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (exam->marker < 0) {
        return ee_fail_errno("write", path);
    }
    exam->holds_folder = true;
    /* The children of a killed run can take a moment to drop the lock that they inherited. */
    ee_flock outcome = EE_FLOCK_BUSY;
    EE_TRY(ee_file_lock(&outcome, exam->marker, LOCK_EX, 0.2, path));
    if (outcome == EE_FLOCK_UNSUPPORTED) {
        return ee_warn(&exam->runtime->warnings,
                       "the result's file system has no locks (flock), so a second run in the "
                       "same folder would not be noticed; --resume only once this one has ended");
    }
    struct stat facts;
    if (outcome == EE_FLOCK_BUSY || fstat(exam->marker, &facts) != 0 || facts.st_nlink == 0) {
        return ee_fail(EE_BAD_INPUT, "folder_busy",
                       "another run is using %s; wait for it, or stop it first",
                       exam->options->out);
    }
    return EE_OK;
}

ee_status ee_folder_hold(ee_exam *exam) {
    const char *folder = exam->options->out;
    if (exam->options->resume) {
        EE_TRY(ee_folder_ensure(folder));
    } else {
        EE_TRY(ee_folder_create(folder, 0777));
    }
    EE_TRY(lock_marker(exam, ee_path_join(folder, EE_UNFINISHED).text));
    return ee_result_walk(folder, remove_partial, (void *)folder);
}

static ee_status store_memory(const void *folder, const char *name, const ee_buffer *bytes) {
    return ee_file_write(ee_path_join(folder, name).text, bytes->data, bytes->size,
                         EE_WRITE_REPLACE | EE_WRITE_PARENTS);
}

/* One call for the whole file system: a sync of each of several hundred small files would take
 * longer than a fast exam does. */
static ee_status sync_all(const ee_exam *exam) {
    return syncfs(exam->marker) == 0 ? EE_OK : ee_fail_errno("write", exam->options->out);
}

/* run.json keeps the warnings from before a resume too. */
static ee_status save_run(const ee_exam *exam) {
    EE_AUTO(ee_warnings_free) ee_warnings all = EE_WARNINGS_EMPTY;
    EE_TRY(ee_warnings_adopt(&all, json_object_get(exam->custody.run, "warnings")));
    EE_TRY(ee_warnings_adopt(&all, exam->runtime->warnings.sentences));
    if (all.sentences) {
        EE_TRY(ee_json_set(exam->custody.run, "warnings", json_incref(all.sentences)));
    }
    ee_pool_show_warnings(&exam->runtime->pool);
    return ee_json_save(ee_path_join(exam->options->out, EE_RUN_FILE).text, exam->custody.run,
                        EE_WRITE_REPLACE | EE_WRITE_SYNC);
}

ee_status ee_folder_store_inputs(const ee_exam *exam) {
    const char *folder = exam->options->out;
    const int flags = EE_WRITE_REPLACE | EE_WRITE_SYNC;
    EE_TRY(
        ee_json_save(ee_path_join(folder, EE_PROTOCOL_FILE).text, exam->protocol->document, flags));
    EE_TRY(ee_json_save(ee_path_join(folder, EE_LOCK_FILE).text, exam->custody.lock, flags));
    EE_TRY(ee_folder_ensure(ee_path_join(folder, "traces").text));
    EE_TRY(ee_inputs_store(folder, json_object_get(exam->custody.lock, "files"),
                           exam->runtime->host.base));
    EE_TRY(ee_memories_each(exam->runtime, store_memory, folder));
    EE_TRY(ee_starts_store(exam->runtime));
    return save_run(exam);
}

ee_status ee_folder_add_time(ee_exam *exam) {
    const double now = ee_seconds();
    const double seconds = ee_json_real(exam->custody.run, "seconds", 0) + now - exam->started_at;
    exam->started_at = now;
    EE_TRY(ee_json_set(exam->custody.run, "seconds", ee_json_number(round(seconds * 1000) / 1000)));
    return save_run(exam);
}

ee_status ee_folder_warn_strays(ee_warnings *warnings, const char *folder, json_t *names) {
    EE_AUTO(ee_buffer_free) ee_buffer list = {0};
    ee_sums_name_all(&list, names);
    bool litter = true;
    const char *name;
    json_t *value;
    json_object_foreach (names, name, value) {
        litter = litter && ee_litter_length(name);
    }
    if (!list.size) {
        return EE_OK;
    }
    return ee_warn(warnings, "passed over in %s, as no part of the result: %s%s", folder, list.data,
                   litter ? "" : "; move your own files out before an audit");
}

ee_status ee_folder_release(ee_exam *exam, const char *key) {
    const char *folder = exam->options->out;
    json_auto_t *strays = json_object();
    if (exam->protocol->format != EE_FORMAT_1) {
        EE_TRY(ee_sums_write_git_settings(folder));
    }
    EE_TRY(
        ee_contents_list(&(ee_contents){folder, exam->protocol, exam->custody.lock, key, strays}));
    EE_TRY(ee_folder_warn_strays(&exam->runtime->warnings, folder, strays));
    ee_pool_show_warnings(&exam->runtime->pool);
    EE_TRY(sync_all(exam));
    EE_TRY(ee_tree_remove(ee_path_join(folder, EE_UNFINISHED).text));
    ee_close(&exam->marker);
    exam->holds_folder = false;
    return EE_OK;
}
