/* Budgets, and the requests that agents make of a model. docs/reference/providers.md describes
 * both. */
#ifndef EE_LLM_REQUEST_H
#define EE_LLM_REQUEST_H

#include "base/fields.h"

typedef struct ee_budget {
    int64_t input_tokens;  /* of one call */
    int64_t output_tokens; /* of one call */
    int64_t episode_tokens;
    int64_t episode_calls; /* refused ones included */
    double seconds;        /* for one call */
    int64_t trim;          /* old turns leave a prompt so many at a time; or 0 */
} ee_budget;

/* The fields of a protocol's "model": the members' names; "provider", a label; and "script", whose
 * replies stand in for a model when the run has no provider. */
extern const ee_field ee_budget_fields[];

enum {
    EE_LABEL_LIMIT = 64
};

/* The length of the label that a text starts with. */
static inline size_t ee_label_length(const char *text) {
    const size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    return length < EE_LABEL_LIMIT ? length : EE_LABEL_LIMIT;
}

/* Reads a checked object, which may be NULL. See ee_provider_kind for `roomy`. */
ee_budget ee_budget_of(const json_t *object, bool roomy);
json_t *ee_budget_json(const ee_budget *budget);

/* Checks an agent's own request: {"messages": [{"role", "content", "block"?}], "max_tokens"?,
 * "temperature"?, "seed"?, "stop"?, and "grammar" (GBNF) or "schema" (JSON Schema) or neither}.
 * Temperature and seed are 0 by default. Neighbours with the same "block" number are dropped
 * together, oldest first, when the prompt is too long; a message with no "block" never is. */
ee_status ee_request_check(const json_t *request);

typedef struct ee_request {
    const json_t *body; /* checked */
    bool chat;          /* it is what ee_chat_read gives */
    bool estimated;     /* its prompt is not counted before the call */
} ee_request;

int64_t ee_request_choices(ee_request request);
int64_t ee_request_max_tokens(ee_request request, const ee_budget *budget);

/* The most tokens that the prompt may have while the episode has so many `left`; maybe below 0. */
int64_t ee_request_room(ee_request request, const ee_budget *budget, int64_t left);
/* The prompt and the most that may be written, or 0 if the budget has no room for the call. */
int64_t ee_request_reservation(ee_request request, const ee_budget *budget, int64_t left,
                               int64_t prompt_tokens);

/* Those that may be dropped. In a chat, one starts at each of the assistant's turns but its last.
 */
size_t ee_request_block_count(ee_request request, const ee_budget *budget);
/* A new list of the messages without the first `dropped` blocks, or NULL. */
json_t *ee_request_messages(ee_request request, size_t dropped);

enum {
    EE_TOKEN_BYTES = 4
};

/* A guess at the prompt's tokens, from its bytes. */
int64_t ee_request_estimate(ee_request request, const json_t *messages);

#endif
