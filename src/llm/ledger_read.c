/* Reading a ledger's chain into accounts, with no ledger. */
#include "llm/ledger.h"
#include "llm/texts.h"

typedef struct chain_pass {
    ee_accounts *accounts;
    const char *path;
    ee_texts texts;
} chain_pass;

static ee_status enter(void *context, const json_t *stored) {
    chain_pass *self = context;
    json_auto_t *receipt = NULL;
    EE_TRY(ee_json_locate(ee_texts_read(&receipt, &self->texts, stored), self->path, NULL));
    return receipt ? ee_json_locate(ee_accounts_enter(self->accounts, receipt), self->path, NULL)
                   : EE_OK;
}

static void free_pass(chain_pass *self) {
    ee_texts_free(&self->texts);
}

ee_status ee_ledger_audit(ee_accounts *accounts, const ee_chain *chain) {
    EE_AUTO(free_pass) chain_pass self = {accounts, chain->path};

    EE_TRY(ee_receipts_read(NULL, chain, enter, &self));
    if (json_object_size(accounts->open_calls)) {
        return ee_fail(EE_BAD_EVIDENCE, "ledger_mismatch", "%s: the last call has no reply",
                       chain->path);
    }
    return EE_OK;
}

ee_status ee_ledger_add_money(double *money, const ee_chain *chain, const json_t *model) {
    EE_AUTO(ee_accounts_free) ee_accounts accounts = {model};
    EE_AUTO(free_pass) chain_pass self = {&accounts, chain->path};
    EE_TRY(ee_receipts_read_so_far(chain, enter, &self));
    const char *id;
    json_t *call;
    json_object_foreach (accounts.open_calls, id, call) {
        const ee_model_costs lost = ee_reply_costs(call, NULL);
        ee_model_costs_add(&accounts.costs, &lost);
    }
    *money += ee_model_costs_money(&accounts.costs, accounts.provider);
    return EE_OK;
}
