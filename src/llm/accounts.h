/* The rules of a ledger, applied to its receipts one by one. The writer and the audit share them,
 * so a chain is accepted only if the ledger could have written it. */
#ifndef EE_LLM_ACCOUNTS_H
#define EE_LLM_ACCOUNTS_H

#include "llm/request.h"

typedef struct ee_model_costs {
    int64_t calls;         /* that reached the model */
    int64_t refused_calls; /* that were stopped before it */
    int64_t failed_calls;  /* of `calls`, those of unknown usage */
    int64_t input_tokens;  /* as the server counted them */
    int64_t output_tokens;
    int64_t charged_tokens; /* both, and the whole reservation of each failed call */
    double seconds;
} ee_model_costs;

typedef struct ee_spending {
    int64_t tokens;
    int64_t calls;
} ee_spending;

/* Starts zeroed but for the budget. */
typedef struct ee_accounts {
    ee_budget budget;
    ee_model_costs costs;
    ee_digest content; /* over every receipt without its "host" */
    json_t *provider;  /* its identity, once the terms were entered */
    json_t *episodes;  /* what each has spent */
    json_t *open_call; /* the receipt of a call that has no reply yet */
} ee_accounts;

void ee_accounts_free(ee_accounts *accounts);

/* Refuses a receipt that breaks the rules as EE_BAD_EVIDENCE (ledger_mismatch). */
ee_status ee_accounts_enter(ee_accounts *accounts, const json_t *receipt);

ee_spending ee_accounts_spent(const ee_accounts *accounts, int64_t episode);

/* The most tokens that the prompt of this request may have now. It may be negative. */
int64_t ee_accounts_room(const ee_accounts *accounts, int64_t episode, const json_t *request);

/* Adds what the open call costs and leaves to a reply of that call. */
ee_status ee_accounts_price(const ee_accounts *accounts, json_t *reply);

/* The digest of a receipt without its "host". */
ee_status ee_receipt_content(ee_digest *out, const json_t *receipt);

#endif
