/* What the files of the llama.cpp provider share. */
#ifndef EE_LLM_LLAMA_H
#define EE_LLM_LLAMA_H

#include "base/memo.h"
#include "llm/provider.h"
#include "process/child.h"

typedef struct ee_llama {
    ee_provider base;
    ee_memo controls; /* by token id: whether it is a control token */
    ee_child *child;  /* the server, if we started it */
    ee_hex alias;     /* by which we know that it is ours that answers */
} ee_llama;

/* Holds a provider's queue to what the server of these /props can hold, unless its file gives the
 * "concurrency". False if they are no llama-server's. */
bool ee_llama_limit_queue(ee_provider *provider, const json_t *properties);

/* Yields `status`, except that there is no use in waiting for a server of ours that has ended. */
ee_status ee_llama_check_alive(ee_llama *llama, ee_status status);

ee_status ee_llama_count(ee_provider *provider, ee_inference *inference);
ee_status ee_llama_infer(ee_provider *provider, json_t **out, const ee_inference *inference);

#endif
