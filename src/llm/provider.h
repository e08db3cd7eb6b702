/* Where a model's replies come from: a llama.cpp server that runs already, one that we start and
 * stop, or a script. docs/models.md describes provider files. Any thread may use a provider; calls
 * go through a ledger (llm/ledger.h), which pays for them. */
#ifndef EE_LLM_PROVIDER_H
#define EE_LLM_PROVIDER_H

#include "base/fields.h"

typedef struct ee_provider ee_provider;

/* Returns once the model is ready. A server that cannot be reached or started is EE_LACKING.
 * `stop` is as in ee_host, and may be NULL. Close *out after a failure too. */
ee_status ee_provider_open(ee_provider **out, const char *path, const _Atomic bool *stop);

/* As a provider file with this "script": a list of replies, given in order and then again. */
ee_status ee_provider_open_script(ee_provider **out, const json_t *script);

/* Stops a server that we started. */
void ee_provider_close(ee_provider **provider);

/* Starts zeroed. */
typedef struct ee_prompt {
    uint64_t tokens;
    json_t *ids; /* or NULL */
} ee_prompt;

typedef struct ee_inference {
    const ee_prompt *prompt;
    const json_t *request; /* for its sampling members */
    uint64_t max_tokens;
    uint64_t number; /* of earlier inferences on this ledger, which is the place in a script */
    double seconds;
} ee_inference;

typedef struct ee_provider_kind {
    const char *key;        /* the key of a provider file that selects it; NULL for the default */
    const ee_field *fields; /* its keys of that file */
    size_t size;            /* of its own struct, which `open` gets zeroed but for the base */
    bool repeatable;        /* its replies are fixed, so one that a crash lost may be asked again */
    /* Checks the file further. It reads no other and starts nothing. */
    ee_status (*check)(const json_t *file);
    /* Sets the identity. `path` is the file's. */
    ee_status (*open)(ee_provider *provider, const char *path);
    /* Templates and counts {"role", "content"}s. What the template refuses is EE_BAD_INPUT. */
    ee_status (*count)(ee_provider *provider, ee_prompt *out, const json_t *messages);
    /* Tries once, and gives {"outcome", "text"} with "input_tokens" and "output_tokens" if they are
     * known, or else "detail". It fails only if the server is gone or the run was stopped. */
    ee_status (*infer)(ee_provider *provider, json_t **out, const ee_inference *inference);
    void (*close)(ee_provider *provider); /* also after an `open` that failed; may be NULL */
} ee_provider_kind;

/* The first member of each kind's own struct. */
struct ee_provider {
    const ee_provider_kind *kind;
    json_t *file;
    json_t *identity; /* what a lock records: a "kind" and more, with no path or address */
    const _Atomic bool *stop;
};

#endif
