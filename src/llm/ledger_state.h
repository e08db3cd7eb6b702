/* The inside of ee_ledger, shared by the file that keeps its chain and the one that makes calls. */
#ifndef EE_LLM_LEDGER_STATE_H
#define EE_LLM_LEDGER_STATE_H

#include "llm/ledger.h"
#include "llm/texts.h"

struct ee_ledger {
    ee_ledger_setup setup;
    pthread_mutex_t mutex; /* guards all that follows, and is held for the functions below */
    pthread_cond_t settled;
    ee_accounts accounts;
    ee_receipts writer;
    ee_texts texts;
    /* From a question (a request or a note, with its episode) to the receipts that answered it and
     * were not yet given again, oldest first. */
    json_t *recorded;
    ee_status broken; /* a reply could not be written, so its call stays open */
};

/* Takes over `made`. */
ee_status ee_ledger_append(ee_ledger *ledger, json_t *made);

/* Closes an open call with a provider's reply, and gives that as the caller gets it. */
ee_status ee_ledger_settle(ee_ledger *ledger, json_t **out, const json_t *call, json_t *reply,
                           double seconds);

/* Calls the model, once the terms are entered. The mutex is not held. */
ee_status ee_ledger_ask(ee_ledger *ledger, json_t **out, const ee_model_call *call);

/* For a call past the episode's last, nothing is written, so that an agent cannot fill the disk
 * with refusals. This gives its reply, or NULL for any other. */
json_t *ee_ledger_past_last_call(const ee_ledger *ledger, int64_t episode);

static inline json_t *ee_bare_reply(const char *outcome) {
    return json_pack("{ss ss}", "outcome", outcome, "text", "");
}

#endif
