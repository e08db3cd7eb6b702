/* What a model may answer, and the reading of its answer. */
#ifndef EE_STUDIES_DREAM_REPLY_H
#define EE_STUDIES_DREAM_REPLY_H

#include "agents/diagnoser/policy.h"

enum {
    EE_REPLY_POLICIES = 4,
    EE_REPLY_BYTES = 8192
};

typedef struct ee_reply {
    size_t count;
    ee_policy policies[EE_REPLY_POLICIES];
} ee_reply;

/* Reads {"candidates": [...]}. Any fault is EE_BAD_INPUT and leaves no policy at all; nothing is
 * repaired. `outcome` is the ledger's word for how the call ended. */
ee_status ee_reply_read(ee_reply *out, const char *text, size_t size, const char *outcome,
                        ee_policy_version version);

/* The grammar of such replies, in llama.cpp's GBNF. It admits only true orders, but cannot keep an
 * open policy from listing a probe twice. */
void ee_reply_grammar(ee_buffer *out, ee_policy_version version);

/* A looser JSON Schema of them, for a server that takes no grammar; or NULL. */
json_t *ee_reply_schema(ee_policy_version version);

#endif
