/* The client of llama.cpp's server. llm/provider.h states the contracts of counting and inference.
 */
#ifndef EE_LLM_LLAMA_H
#define EE_LLM_LLAMA_H

#include "base/memo.h"
#include "llm/http.h"
#include "llm/provider.h"
#include "process/child.h"

typedef struct ee_llama {
    ee_endpoint endpoint;
    ee_memo controls; /* by token id: whether it is a control token */
    ee_child *child;  /* the server, if we started it */
    ee_hex alias;     /* by which we know that it is ours that answers */
} ee_llama;

/* Starts `program` on a free port of loopback. `arguments` is a list of strings, or NULL. */
ee_status ee_llama_start(ee_llama *llama, const char *program, const char *gguf,
                         const json_t *arguments);

/* Refuses (provider_bad_argument) arguments that would change the address or the model. */
ee_status ee_llama_check_arguments(const json_t *arguments);

/* Waits while the model loads, and gives the server's /props. */
ee_status ee_llama_await(ee_llama *llama, json_t **properties, double seconds);

ee_status ee_llama_count(ee_llama *llama, ee_prompt *out, const json_t *messages);
ee_status ee_llama_infer(ee_llama *llama, json_t **out, const ee_inference *inference);

#endif
