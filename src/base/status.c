#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local ee_error last;

ee_error *ee_last_error(void) {
    return &last;
}

const char *ee_last_error_code(void) {
    return last.code;
}

const char *ee_last_error_message(void) {
    return last.message;
}

void ee_error_set(const char *code, const char *format, ...) {
    /* The arguments may point into the last error. */
    ee_error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    snprintf(fresh.code, sizeof fresh.code, "%s", code);
    fresh.place[0] = '\0';
    last = fresh;
}

ee_cause ee_cause_of(ee_status status) {
    static const char *const codes[] = {
        [EE_CAUSE_ACTION_ILLEGAL] = "action_illegal",
        [EE_CAUSE_ACTION_MISMATCH] = "action_mismatch",
        [EE_CAUSE_AGENT_UNSUITED] = "agent_unsuited",
        [EE_CAUSE_BACKEND_CRASHED] = "backend_crashed",
        [EE_CAUSE_BACKEND_MISSING] = "backend_missing",
        [EE_CAUSE_CHILD_TIMEOUT] = "child_timeout",
        [EE_CAUSE_KEY_UNREADABLE] = "key_unreadable",
        [EE_CAUSE_OUT_OF_MEMORY] = "out_of_memory",
        [EE_CAUSE_RECEIPT_MISSING] = "receipt_missing",
        [EE_CAUSE_RECEIPT_UNUSED] = "receipt_unused",
        [EE_CAUSE_RULES_CHANGED] = "rules_changed",
        [EE_CAUSE_SEAL_ALREADY_CONSUMED] = "seal_already_consumed",
        [EE_CAUSE_SELF_TEST_FAILED] = "self_test_failed",
        [EE_CAUSE_TRACE_CUT] = "trace_cut",
        [EE_CAUSE_TRIAL_TOO_LONG] = "trial_too_long",
        [EE_CAUSE_UNKNOWN_AGENT] = "unknown_agent",
        [EE_CAUSE_UNKNOWN_WORLD] = "unknown_world",
        [EE_CAUSE_USAGE] = "usage",
        [EE_CAUSE_WORLD_CRASHED] = "world_crashed",
    };
    for (size_t i = 1; status != EE_OK && i < EE_COUNT(codes); i++) {
        if (strcmp(last.code, codes[i]) == 0) {
            return (ee_cause)i;
        }
    }
    return EE_CAUSE_OTHER;
}

/* Cuts the end of `text` where both do not fit. */
static void prepend(char *text, size_t capacity, const char *front) {
    const size_t added = strnlen(front, capacity - 1);
    const size_t kept = strnlen(text, capacity - 1 - added);
    memmove(text + added, text, kept);
    memcpy(text, front, added);
    text[added + kept] = '\0';
}

void ee_error_prefix(const char *format, ...) {
    char front[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(front, sizeof front, format, arguments);
    va_end(arguments);
    prepend(last.message, sizeof last.message, front);
}

void ee_error_append(const char *format, ...) {
    const size_t used = strlen(last.message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last.message + used, sizeof last.message - used, format, arguments);
    va_end(arguments);
}

void ee_error_enter(const char *key) {
    if (last.place[0]) {
        prepend(last.place, sizeof last.place, (char[]){EE_PLACE_STEP, '\0'});
    }
    prepend(last.place, sizeof last.place, key);
}

void ee_error_enter_index(size_t index) {
    char step[32];
    snprintf(step, sizeof step, "[%zu]", index);
    ee_error_enter(step);
}

bool ee_error_from_errno(const char *verb, const char *path) {
    static const struct {
        int number;
        bool callers_fault;
        const char *code;
        const char *cure;
    } causes[] = {
        {ENOENT, true, "file_missing", "; check the path"},
        {ENOTDIR, true, "file_missing", "; check the path"},
        {ENAMETOOLONG, true, "file_missing", "; check the path"},
        {ELOOP, true, "file_not_regular", "; name a plain file, not a link"},
        {EEXIST, true, "output_exists", "; choose a new name, since nothing is overwritten"},
        {EACCES, true, "permission_denied", "; check its owner and mode"},
        {ENOSPC, false, "disk_full", "; free some space"},
        {EDQUOT, false, "disk_full", "; free some space"},
        {EFBIG, false, "disk_full", "; raise the limit on file size"},
    };
    const int number = errno;
    for (size_t i = 0; i < EE_COUNT(causes); i++) {
        if (causes[i].number == number) {
            ee_error_set(causes[i].code, "cannot %s %s: %s%s", verb, path, strerror(number),
                         causes[i].cure);
            return causes[i].callers_fault;
        }
    }
    ee_error_set("system_error", "cannot %s %s: %s", verb, path, strerror(number));
    return false;
}

void *ee_alloc(size_t count, size_t size) {
    void *memory = count && size ? calloc(count, size) : calloc(1, 1);
    if (!memory) {
        ee_fail_memory();
    }
    return memory;
}

void ee_free_pointer(void *address) {
    void *pointer;
    memcpy(&pointer, address, sizeof pointer);
    free(pointer);
}
