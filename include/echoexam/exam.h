/* Running a protocol, and auditing a result folder. The options are those of the command. */
#ifndef ECHOEXAM_EXAM_H
#define ECHOEXAM_EXAM_H

#include "echoexam/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Called about ten times a second on the calling thread, with counts of episodes. `due` is 0 while
 * the work is being prepared. Returning other than 0 ends the call with EE_INTERRUPTED. */
typedef int ee_progress(void *user, uint64_t done, uint64_t due);

/* Called on the calling thread with a sentence that names a cause and its cure. The work goes on.
 */
typedef void ee_warning(void *user, const char *sentence);

/* Zero an options struct and set its `size`, so that it can grow: {.size = sizeof options}. */
typedef struct ee_run_options {
    size_t size;
    const char *protocol;         /* a file or a bundled name */
    const char *out;              /* a new folder */
    const char *const *overrides; /* "a.b=VALUE"; NULL ends the list */
    uint32_t jobs;                /* 0 for every core */
    bool resume;
    uint32_t shard, shard_count; /* a count of 0 plays all cells */
    const char *lock;
    const char *seal;
    const char *mix_in;
    const char *sign;     /* a private key's file */
    const char *provider; /* a file that says where the language model is */
    const char *python;   /* the interpreter for entries that name none; by default python3 */
    ee_progress *progress;
    void *user;
    ee_warning *warning;
    /* A protocol as JSON text. `protocol` is then the folder that its paths are relative to. */
    const char *document;
    const char *const *providers; /* more of them, each "LABEL=FILE"; NULL ends the list */
} ee_run_options;

typedef struct ee_audit_options {
    size_t size;
    const char *folder;
    bool replay;            /* also replay worlds that run outside code, in the sandbox */
    bool rerun;             /* and also rerun such agents */
    bool self_test;         /* then forge copies, and require each to be rejected */
    const char *commitment; /* in hex */
    const char *key;        /* a public key, in hex or as a file */
    const char *receipt;    /* a new file outside the folder, written even if the audit fails */
    uint32_t jobs;
    const char *python;
    const char *interpreter; /* runs in place of any that the protocol names; by default `python` */
    ee_progress *progress;
    void *user;
} ee_audit_options;

typedef enum ee_verdict {
    EE_VERDICT_NONE,
    EE_VERDICT_GREEN,
    EE_VERDICT_RED
} ee_verdict;

typedef struct ee_result ee_result;

/* A red verdict is EE_OK. On success the caller frees *out. */
EE_API ee_status ee_run(ee_result **out, const ee_run_options *options);
EE_API ee_status ee_audit(ee_result **out, const ee_audit_options *options);

EE_API ee_verdict ee_result_verdict(const ee_result *result);
/* The document that the command prints with --json. The result owns it. */
EE_API const char *ee_result_json(const ee_result *result);
EE_API void ee_result_free(ee_result *result);

#ifdef __cplusplus
}
#endif

#endif
