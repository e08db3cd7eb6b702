/* Where a model's replies come from: a llama.cpp server that runs already, one that we start and
 * stop, or a script. docs/models.md describes provider files. Any thread may use a provider; calls
 * go through a ledger (llm/ledger.h), which pays for them. */
#ifndef EE_LLM_PROVIDER_H
#define EE_LLM_PROVIDER_H

#include "base/json.h"

typedef struct ee_provider ee_provider;

/* Returns once the model is ready. A server that cannot be reached or started is EE_LACKING.
 * `stop` is as in ee_host, and may be NULL. */
ee_status ee_provider_open(ee_provider **out, const char *path, const _Atomic bool *stop);

/* As a provider file with this "script": a list of replies, given in order and then again. */
ee_status ee_provider_open_script(ee_provider **out, const json_t *script);

/* Stops a server that we started. */
void ee_provider_close(ee_provider **provider);

/* What a lock records, with no path or address: {"kind": "llama.cpp", "model_sha256",
 * "server_version", ...} or {"kind": "scripted", "script_sha256"}. The provider owns it. */
const json_t *ee_provider_identity(const ee_provider *provider);

/* The rest serves the ledger. */

/* Starts zeroed. */
typedef struct ee_prompt {
    uint64_t tokens;
    json_t *ids; /* NULL for a script */
} ee_prompt;

void ee_prompt_free(ee_prompt *prompt);

/* Templates and counts a list of {"role", "content"}. Messages that the model's template does not
 * take are EE_BAD_INPUT. */
ee_status ee_provider_count(ee_provider *provider, ee_prompt *out, const json_t *messages);

typedef struct ee_inference {
    const ee_prompt *prompt;
    const json_t *request; /* for its sampling members */
    uint64_t max_tokens;
    uint64_t number; /* of earlier inferences on this ledger, which is the place in a script */
    double seconds;
} ee_inference;

/* Tries once, and gives {"outcome", "text"} with "input_tokens" and "output_tokens" if the usage
 * is known, or else "detail". It fails only if the server is gone or the run was stopped. */
ee_status ee_provider_infer(ee_provider *provider, json_t **out, const ee_inference *inference);

#endif
