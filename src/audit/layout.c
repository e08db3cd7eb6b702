/* Which files a result may hold, and how large. One that nothing checks could say anything under
 * the result's good name. */
#include "audit/audit.h"
#include "base/text.h"
#include "evidence/inputs.h"
#include "report/contents.h"

/* Only a trace, a chain or the CSV may be larger. Those are read before they are hashed, and
 * reading stops at the first byte that does not belong. */
static const uint64_t OTHER_FILE_LIMIT = 1 << 30;
static const uint64_t HOLLOW_SIZE = 16 << 20;

typedef struct survey {
    const ee_auditor *auditor;
    uint64_t input_size;
    size_t memories;
} survey;

/* The inputs' names and bytes are held against the lock later; a memory is only counted here. */
static bool is_expected(survey *self, const char *name) {
    const ee_protocol *protocol = self->auditor->protocol;
    if (ee_starts_with(name, "inputs/memories/") &&
        ++self->memories > protocol->training_count * protocol->planned_blocks) {
        return false;
    }
    return ee_starts_with(name, EE_STORED_FILES "/") ||
           ee_contents_has(protocol, self->auditor->custody.lock, name);
}

static bool is_too_large(survey *self, const char *name, const struct stat *facts) {
    const uint64_t size = (uint64_t)facts->st_size;
    if (ee_starts_with(name, EE_STORED_FILES "/")) {
        self->input_size += size;
        return size > EE_STORED_FILE_LIMIT || self->input_size > EE_STORED_TOTAL_LIMIT;
    }
    /* Holes cost a sender nothing, and would take us as long to hash as data. */
    const bool hollow = size > HOLLOW_SIZE && (uint64_t)facts->st_blocks * 512 < size / 1000;
    return size > OTHER_FILE_LIMIT || hollow;
}

static ee_status check_file(void *context, const char *name, const struct stat *facts) {
    survey *self = context;
    if (ee_contents_is_streamed(self->auditor->protocol, name)) {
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
    EE_TRY(ee_sums_walk(&auditor->sums, auditor->options->folder, check_file, &(survey){auditor}));
    EE_AUTO(ee_buffer_free) ee_buffer names = {0};
    ee_sums_name_all(&names, auditor->sums.passed_over);
    if (!names.size) {
        return EE_OK;
    }
    return ee_audit_say(auditor->notes,
                        "what a desktop, Jupyter or git left in the folder, which is no part of "
                        "the result and was passed over: %s",
                        names.data);
}
