/* What the files of the llama.cpp provider share. */
#ifndef EE_LLM_LLAMA_H
#define EE_LLM_LLAMA_H

#include "base/memo.h"
#include "llm/http.h"
#include "llm/provider.h"
#include "process/child.h"

typedef struct ee_llama {
    ee_provider base;
    ee_endpoint endpoint;
    ee_memo controls; /* by token id: whether it is a control token */
    ee_child *child;  /* the server, if we started it */
    ee_hex alias;     /* by which we know that it is ours that answers */
} ee_llama;

ee_status ee_llama_count(ee_provider *provider, ee_prompt *out, const json_t *messages);

#endif
