/* Where a model's replies come from. docs/reference/providers.md describes provider files. Any
 * thread may use a provider; calls go through a ledger (llm/ledger.h), which pays for them. */
#ifndef EE_LLM_PROVIDER_H
#define EE_LLM_PROVIDER_H

#include "contract/facts.h"
#include "llm/http.h"
#include "llm/queue.h"
#include "llm/request.h"

typedef struct ee_provider ee_provider;

/* Returns once the model is ready. A server that cannot be started is EE_LACKING. Close *out after
 * a failure too. The host outlives the provider. */
ee_status ee_provider_open(ee_provider **out, const char *path, const ee_host *host);

/* As a provider file with this "script": a list of replies, given in order and then again. */
ee_status ee_provider_open_script(ee_provider **out, const json_t *script);

/* Stops a server that we started. */
void ee_provider_close(ee_provider **provider);

/* One try at one call. */
typedef struct ee_inference {
    ee_request request;
    json_t *messages; /* those that are kept */
    int64_t prompt_tokens;
    json_t *ids; /* what `count` may leave for `infer` */
    int64_t max_tokens;
    uint64_t number; /* of earlier inferences on this ledger, which is the place in a script */
    double seconds;
} ee_inference;

/* `count` and `infer` try once. After EE_TURNED_AWAY the ledger tries again, and any other failure
 * stops the run, at no charge. */
typedef struct ee_provider_kind {
    const char *name;       /* the "kind" of its identity */
    const char *key;        /* the key of a provider file that selects it; NULL for the default */
    const ee_field *fields; /* its keys of that file */
    size_t size;            /* of its own struct, which `open` gets zeroed but for the base */
    bool repeatable;        /* its replies are fixed, so one that a crash lost may be asked again */
    bool lacks_grammars;    /* its servers may take only a request's "fallback_schema" */
    bool roomy;             /* it has the larger default budget */

    /* Checks the file further. It reads no other and starts nothing. May be NULL. */
    ee_status (*check)(const json_t *file);
    /* Adds to the identity. `path` is the file's. */
    ee_status (*open)(ee_provider *provider, const char *path);
    /* Sets `prompt_tokens` from `messages`, for a request that is no chat; those that the template
     * refuses are EE_BAD_INPUT. Where this is NULL, and for a chat, the prompt is estimated. */
    ee_status (*count)(ee_provider *provider, ee_inference *inference);
    /* Gives a new object with "outcome" and "text" and, if the server counted them, "input_tokens"
     * and "output_tokens". llm/ledger.h describes those, and what else a reply may have. */
    ee_status (*infer)(ee_provider *provider, json_t **out, const ee_inference *inference);
    /* Also after an `open` that failed. May be NULL. */
    void (*close)(ee_provider *provider);
} ee_provider_kind;

/* The first member of each kind's own struct. */
struct ee_provider {
    const ee_provider_kind *kind;
    const ee_host *host;
    json_t *file;
    json_t *identity; /* what a lock records, with no path, address or key */
    ee_server server; /* for a kind that speaks HTTP */
    ee_queue queue;
    _Atomic double served_at; /* when it last gave a reply */
};

/* The keys that every server's file may have, for a kind's table. */
extern const ee_field ee_price_fields[];
#define EE_SERVER_FIELDS                                                                           \
    {"concurrency", EE_FIELD_INT, false, 1, 4096},                                                 \
        {"retry_seconds", EE_FIELD_REAL, false, 0, 604800},                                        \
        {"prices", EE_FIELD_OBJECT, .fields = ee_price_fields}, {                                  \
        "max_cost", EE_FIELD_REAL, false, 1e-9, 1e12                                               \
    }

/* The kind that an identity names. That of an unknown one, or of NULL, is the default. */
const ee_provider_kind *ee_provider_kind_of(const json_t *identity);

/* What so many tokens cost at an identity's prices, or 0 if it has none. */
double ee_provider_price(const json_t *identity, int64_t input_tokens, int64_t output_tokens);

/* Starts zeroed for each call. */
typedef struct ee_backoff {
    double since, pause;
} ee_backoff;

/* After EE_TURNED_AWAY: waits for the next try, or makes that error EE_LACKING if the server has
 * stayed away for the file's "retry_seconds". */
ee_status ee_provider_back_off(ee_provider *provider, ee_backoff *backoff);

#endif
