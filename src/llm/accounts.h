/* The rules of a ledger, applied to its receipts one by one. The writer and the audit share them,
 * so a chain is accepted only if the ledger could have written it. */
#ifndef EE_LLM_ACCOUNTS_H
#define EE_LLM_ACCOUNTS_H

#include "llm/request.h"

typedef struct ee_model_costs {
    int64_t calls;           /* that reached the model */
    int64_t refused_calls;   /* that were stopped before it */
    int64_t failed_calls;    /* of `calls`, those that gave no reply */
    int64_t unmetered_calls; /* of `calls`, those that were charged their reservation */
    int64_t input_tokens;    /* as the server counted them */
    int64_t output_tokens;
    int64_t charged_tokens; /* both, and those reservations */
    int64_t charged_input;  /* the prompts' part of that */
    double seconds;
} ee_model_costs;

void ee_model_costs_add(ee_model_costs *total, const ee_model_costs *more);
/* What they come to at the prices of a provider's identity. */
double ee_model_costs_money(const ee_model_costs *costs, const json_t *provider);

typedef struct ee_spending {
    int64_t episode;
    ee_model_costs costs;
    int64_t open_calls, held_tokens; /* of the calls under way */
} ee_spending;

/* Starts zeroed but for `model`. */
typedef struct ee_accounts {
    const json_t *model; /* the protocol's, or NULL */
    json_t *provider;    /* its identity, once the terms were entered; and so with the next three */
    ee_budget budget;
    json_t *open_calls; /* the receipts of those that have no reply yet */
    json_t *served;     /* how many replies named each model, with its fingerprint */
    ee_model_costs costs;
    uint64_t receipts; /* but for withdrawn calls */
    int64_t next_id;

    ee_buffer episodes;  /* ee_spending, in the episodes' order */
    bool side_by_side;   /* a call with an "id" was answered */
    ee_digest in_turn;   /* until then, the content */
    ee_buffer unordered; /* a digest for each of the terms, the notes and the answered calls */
} ee_accounts;

void ee_accounts_free(ee_accounts *accounts);

/* Refuses a receipt that breaks the rules as EE_BAD_EVIDENCE (ledger_mismatch). */
ee_status ee_accounts_enter(ee_accounts *accounts, const json_t *receipt);

/* Over what the receipts say, but for times, withdrawn calls and, side by side, their order. */
ee_digest ee_accounts_content(ee_accounts *accounts);

ee_spending ee_accounts_spent(const ee_accounts *accounts, int64_t episode);
/* Of the episodes that made a call. */
const ee_spending *ee_accounts_episodes(const ee_accounts *accounts, size_t *count);

/* The rest needs the terms. */

ee_request ee_accounts_request(const ee_accounts *accounts, const json_t *body, bool chat);
/* The open call that a receipt belongs to, or NULL. */
json_t *ee_accounts_open_call(const ee_accounts *accounts, const json_t *receipt);
/* The outcome of an open call that reserved nothing. */
const char *ee_accounts_refusal(const ee_accounts *accounts, const json_t *call);
/* What a reply to that open call adds to the costs, but for its time. */
ee_model_costs ee_reply_costs(const json_t *call, const json_t *reply);
/* Adds to a reply what its open call costs and leaves. */
ee_status ee_accounts_price(const ee_accounts *accounts, const json_t *call, json_t *reply);

#endif
