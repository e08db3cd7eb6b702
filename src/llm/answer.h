/* What the endpoint sends back, in the forms that OpenAI's clients know. */
#ifndef EE_LLM_ANSWER_H
#define EE_LLM_ANSWER_H

#include "base/json.h"

/* Starts zeroed. */
typedef struct ee_http_answer {
    unsigned status;
    bool events; /* the body is a stream's */
    bool retry;  /* after an error, the client should ask again */
    ee_buffer body;
} ee_http_answer;

/* `code` is ours, and starts the message too. */
void ee_answer_error(ee_http_answer *out, unsigned status, const char *code, const char *message);
/* Takes over `made`. */
void ee_answer_json(ee_http_answer *out, json_t *made);
/* A ledger's reply, to the request as the agent sent it. */
ee_status ee_answer_chat(ee_http_answer *out, const json_t *reply, const json_t *sent);

#endif
