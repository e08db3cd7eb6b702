/* A ledger makes model calls within a budget, and keeps them, with an agent's notes, in one chain
 * of receipts. One thread uses it at a time. Agents reach their cell's ledger through ee_service.
 *
 * What its chain holds already is never done twice: the same request in the same episode gets the
 * recorded reply. That is all there is to a resume, and to an audit with no model. */
#ifndef EE_LLM_LEDGER_H
#define EE_LLM_LEDGER_H

#include "evidence/receipts.h"
#include "llm/accounts.h"
#include "llm/provider.h"

typedef struct ee_ledger ee_ledger;

/* What the members point to outlives the ledger. */
typedef struct ee_ledger_setup {
    ee_chain chain; /* its file is made with the first receipt, in a folder made if need be */
    ee_budget budget;
    ee_provider *provider; /* or NULL, if there will be only notes */
    /* Write nothing and call nothing. What the chain lacks is EE_BAD_EVIDENCE (receipt_missing). */
    bool replay;
} ee_ledger_setup;

/* A call that a crash left open is charged in full here, and gets the outcome "interrupted".
 * A script's call gets its reply instead. */
ee_status ee_ledger_open(ee_ledger **out, const ee_ledger_setup *setup);
void ee_ledger_close(ee_ledger **ledger);

/* `episode` is any number from 0 that names what one budget pays for; llm/request.h describes the
 * request, and a malformed one is EE_BAD_INPUT. The reply is a new object:
 *   outcome   "ok"; "length" (cut at max_tokens); "context_full";
 *             "failed" or "interrupted": usage unknown, the whole reservation charged, no retry;
 *             "prompt_too_long", "budget_spent", "template_refused": no inference and no charge
 *   text      what the model wrote, or "". A grammar is no promise, so check it.
 *   charged, tokens_left, dropped_blocks
 *   input_tokens, output_tokens   where the server counted them
 *   detail    for some failures
 * A server that is gone is EE_LACKING, once the call is charged. */
ee_status ee_ledger_complete(ee_ledger *ledger, json_t **reply, int64_t episode,
                             const json_t *request);

/* Keeps an object as the receipt {"kind": "note", "episode", "note"}. Put times and the like under
 * its key "host", which moves to the receipt's own and is left out of `content`. All else must be
 * the same when the agent runs again. */
ee_status ee_ledger_note(ee_ledger *ledger, int64_t episode, const json_t *note);

/* Calls outlive a power cut at once, and notes after this. NULL is fine. */
ee_status ee_ledger_sync(ee_ledger *ledger);

/* The ledger owns them. */
const ee_accounts *ee_ledger_accounts(const ee_ledger *ledger);

/* Whether a replay has asked for every call and note in the chain (receipt_unused). */
ee_status ee_ledger_check_used(const ee_ledger *ledger);

/* Checks a finished chain and enters all of it into `accounts`, which hold only their budget. */
ee_status ee_ledger_audit(ee_accounts *accounts, ee_chain_summary *summary, const ee_chain *chain);

#endif
