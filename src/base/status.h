/* Raising and passing on errors, and the scope-bound clean-up that makes early returns safe. */
#ifndef EE_BASE_STATUS_H
#define EE_BASE_STATUS_H

#include "echoexam/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EE_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define EE_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Calls release(&variable) when the variable leaves its scope. Always initialise the variable. */
#define EE_AUTO(release) __attribute__((cleanup(release)))
#define EE_AUTO_FREE EE_AUTO(ee_free_pointer)

/* Returns from the calling function if `call` fails. */
#define EE_TRY(call)                                                                               \
    do {                                                                                           \
        const ee_status tried_ = (call);                                                           \
        if (tried_ != EE_OK) {                                                                     \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* Separates the steps of ee_error.place. No name may hold a control character. */
#define EE_PLACE_STEP '\x1f'

typedef struct ee_error {
    char code[48];
    char place[512]; /* the keys and [indices] that lead to a faulty JSON value, or empty */
    char message[8192];
} ee_error;

/* This thread's last error. Copy the struct to carry an error to another thread. */
ee_error *ee_last_error(void);

/* The failures that some caller tells from others of the same status. Each is named for its code.
 */
typedef enum ee_cause {
    EE_CAUSE_OTHER,
    EE_CAUSE_ACTION_ILLEGAL,
    EE_CAUSE_ACTION_MISMATCH,
    EE_CAUSE_AGENT_UNSUITED,
    EE_CAUSE_BACKEND_CRASHED,
    EE_CAUSE_BACKEND_MISSING,
    EE_CAUSE_CHILD_TIMEOUT,
    EE_CAUSE_KEY_UNREADABLE,
    EE_CAUSE_OUT_OF_MEMORY,
    EE_CAUSE_RECEIPT_MISSING,
    EE_CAUSE_RECEIPT_UNUSED,
    EE_CAUSE_RULES_CHANGED,
    EE_CAUSE_SEAL_ALREADY_CONSUMED,
    EE_CAUSE_SELF_TEST_FAILED,
    EE_CAUSE_TRACE_CUT,
    EE_CAUSE_TRIAL_TOO_LONG,
    EE_CAUSE_UNKNOWN_AGENT,
    EE_CAUSE_UNKNOWN_WORLD,
    EE_CAUSE_USAGE,
    EE_CAUSE_WORLD_CRASHED,
} ee_cause;

/* That of the last error, or EE_CAUSE_OTHER for EE_OK. */
ee_cause ee_cause_of(ee_status status);

EE_PRINTF(2, 3) void ee_error_set(const char *code, const char *format, ...);
EE_PRINTF(1, 2) void ee_error_prefix(const char *format, ...);
EE_PRINTF(1, 2) void ee_error_append(const char *format, ...);
void ee_error_enter(const char *key);
void ee_error_enter_index(size_t index);

/* Records an error and yields `status`. The code is stable snake_case; the message says what is
 * wrong, where, and what to do. It is a macro so that static analysis sees the status. */
#define ee_fail(status, code, ...) (ee_error_set(code, __VA_ARGS__), (ee_status)(status))

/* Fails from errno: a full disk or the like is EE_LACKING, a wrong path is EE_BAD_INPUT.
 * The message reads "cannot VERB PATH: reason". */
bool ee_error_from_errno(const char *verb, const char *path);
static inline ee_status ee_fail_errno(const char *verb, const char *path) {
    return ee_error_from_errno(verb, path) ? EE_BAD_INPUT : EE_LACKING;
}

static inline ee_status ee_fail_memory(void) {
    return ee_fail(EE_LACKING, "out_of_memory", "memory ran out; free some or use fewer --jobs");
}

/* These yield `status`. If it is a failure, they note that it lies under a JSON key or index. */
static inline ee_status ee_at(const char *key, ee_status status) {
    if (status != EE_OK) {
        ee_error_enter(key);
    }
    return status;
}

static inline ee_status ee_at_index(size_t index, ee_status status) {
    if (status != EE_OK) {
        ee_error_enter_index(index);
    }
    return status;
}

/* Zeroed memory for free(), even for a count of 0. On failure: NULL, with the error set. */
void *ee_alloc(size_t count, size_t size);

/* Points `pointer` at `count` zeroed items, or returns from the calling function. */
#define EE_NEW(pointer, count)                                                                     \
    do {                                                                                           \
        (pointer) = ee_alloc(count, sizeof(__typeof__(*(pointer))));                               \
        if (!(pointer)) {                                                                          \
            return EE_LACKING;                                                                     \
        }                                                                                          \
    } while (0)

/* Frees the pointer whose address is given. */
void ee_free_pointer(void *address);

#endif
