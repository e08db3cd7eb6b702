/* Budgets, and the requests that agents make of a model. docs/models.md describes both. */
#ifndef EE_LLM_REQUEST_H
#define EE_LLM_REQUEST_H

#include "base/fields.h"

typedef struct ee_budget {
    int64_t input_tokens;   /* of one call; 3,000 by default */
    int64_t output_tokens;  /* of one call; 512 */
    int64_t episode_tokens; /* 5,000 */
    int64_t episode_calls;  /* refused ones included; 100 */
    double seconds;         /* for one call; 240 */
} ee_budget;

/* The fields of a protocol's "model": the members' names, and "script", whose replies stand in for
 * a model when the run has no provider. */
extern const ee_field ee_budget_fields[];

/* Reads a checked object. NULL gives the defaults. */
ee_budget ee_budget_of(const json_t *object);
json_t *ee_budget_json(const ee_budget *budget);

/* A request is {"messages": [{"role", "content", "block"?}], "max_tokens"?, "temperature"?,
 * "seed"?, "stop"?, and "grammar" (GBNF) or "schema" (JSON Schema) or neither}. Temperature and
 * seed are 0 by default. Neighbours with the same "block" number are dropped together, oldest
 * first, when the prompt is too long; a message with no "block" never is. */
ee_status ee_request_check(const json_t *request);

/* The rest takes checked requests. */
int64_t ee_request_max_tokens(const json_t *request, const ee_budget *budget);
size_t ee_request_block_count(const json_t *request);

/* A new list of {"role", "content"} without the first `dropped` blocks, or NULL. */
json_t *ee_request_messages(const json_t *request, size_t dropped);

#endif
