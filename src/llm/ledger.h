/* A ledger makes model calls within a budget, and keeps them, with an agent's notes, in one chain
 * of receipts. Any thread may use it. Agents reach their cell's ledger through ee_service.
 *
 * What its chain holds already is never done twice: the same request in the same episode gets the
 * recorded reply. That is all there is to a resume, and to an audit with no model. */
#ifndef EE_LLM_LEDGER_H
#define EE_LLM_LEDGER_H

#include "contract/service.h"
#include "evidence/receipts.h"
#include "llm/accounts.h"
#include "llm/provider.h"

typedef struct ee_ledger ee_ledger;

/* What the members point to outlives the ledger. */
typedef struct ee_ledger_setup {
    ee_chain chain;      /* its file is made with the first receipt, in a folder made if need be */
    const json_t *model; /* the protocol's budget, or NULL */
    ee_provider *provider; /* or NULL, if there will be only notes */
    /* Write nothing and call nothing. What the chain lacks is EE_BAD_EVIDENCE (receipt_missing). */
    bool replay;
} ee_ledger_setup;

/* A call that a crash left open is charged in full here, and gets the outcome "interrupted".
 * A script's call is made again instead. */
ee_status ee_ledger_open(ee_ledger **out, const ee_ledger_setup *setup);
void ee_ledger_close(ee_ledger **ledger);

/* `episode` is any number from 0 that names what one budget pays for; llm/request.h describes the
 * request, and a malformed one is EE_BAD_INPUT. The reply is a new object:
 *   outcome   "ok"; "length" (cut at max_tokens); "context_full";
 *             "failed" or "interrupted": no reply, and the whole reservation charged;
 *             "rejected": the server found fault with the request, and nothing is charged;
 *             "prompt_too_long", "budget_spent", "template_refused", "request_refused": no
 *             inference and no charge
 *   text      what the model wrote, or "". A grammar is no promise, so check it.
 *   charged, tokens_left, dropped_blocks
 *   input_tokens, output_tokens   where the server counted them
 *   model, system_fingerprint     where the server named them
 *   detail    for some failures
 * A server that stays away is EE_LACKING. That call costs nothing, and a resume makes it. */
ee_status ee_ledger_complete(ee_ledger *ledger, json_t **reply, int64_t episode,
                             const json_t *request);

/* The same for any checked call. A chat's reply also has the "choices", less the first one's text,
 * and under "host" the rest of the completion. */
ee_status ee_ledger_call(ee_ledger *ledger, json_t **reply, const ee_model_call *call);

/* Keeps an object as the receipt {"kind": "note", "episode", "note"}. Put times and the like under
 * its key "host", which moves to the receipt's own and is left out of `content`. All else must be
 * the same when the agent runs again. */
ee_status ee_ledger_note(ee_ledger *ledger, int64_t episode, const json_t *note);

/* After this, all that was written outlives a power cut. NULL is fine. */
ee_status ee_ledger_sync(ee_ledger *ledger);

/* The ledger owns them. They change with each call. */
const ee_accounts *ee_ledger_accounts(const ee_ledger *ledger);
/* Its provider's, or in a replay the one that the chain names; or NULL. */
const json_t *ee_ledger_identity(const ee_ledger *ledger);

/* Whether a replay has asked for every call and note in the chain (receipt_unused). */
ee_status ee_ledger_check_used(ee_ledger *ledger);

/* Checks a finished chain and enters all of it into new `accounts`. */
ee_status ee_ledger_audit(ee_accounts *accounts, const ee_chain *chain);

/* Adds what a chain has cost so far. It need not be finished. */
ee_status ee_ledger_add_money(double *money, const ee_chain *chain, const json_t *model);

#endif
