/* The chat-completions API: what an agent may ask, and what a server answers. */
#ifndef EE_LLM_CHAT_H
#define EE_LLM_CHAT_H

#include "llm/provider.h"

enum {
    EE_CHAT_LIMIT = 8 << 20 /* bytes of a request */
};

/* Parses a request of up to that size, with a bound on the memory that this takes. */
ee_status ee_chat_parse(json_t **out, const char *text, size_t size);
/* The same with a looser bound, which every request that a ledger took is within. */
ee_status ee_chat_parse_stored(json_t **out, const char *text, size_t size);

/* Makes a new request of only those members of an agent's that are known to be harmless. What
 * could reach the network through the server, or escape the budget, is EE_BAD_INPUT. */
ee_status ee_chat_read(json_t **out, const json_t *sent);
/* Refuses a "$ref" that leads out of a value, and one that is too deep for a receipt. */
ee_status ee_chat_check_schema(const json_t *value);

/* For a provider's `infer`: a new body with the inference's messages and cap, or NULL. */
json_t *ee_chat_body(const ee_inference *inference);
/* And the reply that a server's answer to it amounts to. */
ee_status ee_chat_reply(json_t **out, const ee_response *response, const ee_server *server,
                        const ee_inference *inference);

/* Joins a stream's events into the completion that they spell, with the sizes of its first text's
 * pieces under "pieces". *out stays NULL for a stream that is cut short. */
ee_status ee_stream_join(json_t **out, const ee_buffer *events);
/* Writes such a completion as events again. */
ee_status ee_stream_write(ee_buffer *out, const json_t *completion, const json_t *pieces,
                          bool with_usage);

#endif
