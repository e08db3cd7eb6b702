/* Which files a result may hold, and how large. One that nothing checks could say anything under
 * the result's good name. */
#include "audit/audit.h"
#include "cell/calls.h"
#include "cell/logs.h"
#include "evidence/inputs.h"
#include "evidence/trace.h"
#include "report/report.h"

#include <stdlib.h>

/* Only a trace, a chain or the CSV may be larger. Those are read before they are hashed, and
 * reading stops at the first byte that does not belong. */
static const uint64_t OTHER_FILE_LIMIT = 1 << 30;
static const uint64_t HOLLOW_SIZE = 16 << 20;

typedef struct survey {
    const ee_auditor *auditor;
    uint64_t input_size;
    size_t memories;
} survey;

/* The rest of `name`, or NULL if it lies elsewhere. */
static const char *below(const char *name, const char *folder) {
    return strncmp(name, folder, strlen(folder)) == 0 ? name + strlen(folder) : NULL;
}

static bool is_streamed(const ee_protocol *protocol, const char *name) {
    const char *slash = strchr(name, '/');
    const ee_cell cell = {slash ? strtoul(slash + 1, NULL, 10) : SIZE_MAX};
    return strcmp(name, EE_CSV_FILE) == 0 ||
           (protocol->study && strcmp(ee_calls_name(NULL).text, name) == 0) ||
           (cell.index < ee_cell_count(protocol) &&
            (strcmp(ee_trace_path("", cell.index).text + 1, name) == 0 ||
             strcmp(ee_calls_name(&cell).text, name) == 0));
}

/* The inputs' names and bytes are held against the lock later; a memory is only counted here. */
static bool is_expected(survey *self, const char *name) {
    static const char *const known[] = {EE_SUMS,           EE_PROTOCOL_FILE, EE_LOCK_FILE,
                                        EE_RUN_FILE,       EE_SEAL_FILE,     EE_REPORT_FILE,
                                        EE_SIGNATURE_FILE, EE_PAGE_FILE};
    const ee_protocol *protocol = self->auditor->protocol;
    for (size_t i = 0; i < EE_COUNT(known); i++) {
        if (strcmp(name, known[i]) == 0) {
            return true;
        }
    }
    if (below(name, "inputs/memories/")) {
        return ++self->memories <= protocol->training_count * protocol->blocks;
    }
    if (below(name, "inputs/starts/")) {
        return json_object_get(json_object_get(self->auditor->custody.lock, "starts"), name);
    }
    return below(name, EE_STORED_FILES "/") || ee_is_log(protocol, name) ||
           (protocol->study && below(name, "study/"));
}

static bool is_too_large(survey *self, const char *name, const struct stat *facts) {
    const uint64_t size = (uint64_t)facts->st_size;
    if (below(name, EE_STORED_FILES "/")) {
        self->input_size += size;
        return size > EE_STORED_FILE_LIMIT || self->input_size > EE_STORED_TOTAL_LIMIT;
    }
    /* Holes cost a sender nothing, and would take us as long to hash as data. */
    const bool hollow = size > HOLLOW_SIZE && (uint64_t)facts->st_blocks * 512 < size / 1000;
    return size > OTHER_FILE_LIMIT || hollow;
}

static ee_status check_file(void *context, const char *name, const struct stat *facts) {
    survey *self = context;
    if (is_streamed(self->auditor->protocol, name)) {
        return EE_OK;
    }
    if (!is_expected(self, name)) {
        return ee_fail(EE_BAD_EVIDENCE, "file_unexpected",
                       "%s is no part of this protocol's result", name);
    }
    if (is_too_large(self, name, facts)) {
        return ee_fail(EE_BAD_EVIDENCE, "file_too_large", "%s is larger than a run would write it",
                       name);
    }
    return EE_OK;
}

ee_status ee_audit_layout(const ee_auditor *auditor) {
    return ee_tree_walk(auditor->options->folder, check_file, &(survey){auditor});
}
