/* Usage: drive_ledger CHAIN BUDGET PROVIDER|replay|audit
 * Makes the calls {"episode", "request"} of standard input, and prints each reply on a line. The
 * last line holds the accounts, or the error. */
#include "llm/ledger.h"
#include "support/check.h"

static void print_line(json_t *value) {
    json_dumpf(value, stdout, 0);
    putchar('\n');
    fflush(stdout);
    json_decref(value);
}

static void print_accounts(const ee_accounts *accounts) {
    const ee_model_costs *costs = &accounts->costs;
    print_line(json_pack("{sI sI sI sI sI sO?}", "calls", (json_int_t)costs->calls, "failed_calls",
                         (json_int_t)costs->failed_calls, "input_tokens",
                         (json_int_t)costs->input_tokens, "output_tokens",
                         (json_int_t)costs->output_tokens, "charged_tokens",
                         (json_int_t)costs->charged_tokens, "provider", accounts->provider));
}

static ee_status make_calls(const ee_ledger_setup *setup) {
    EE_AUTO(ee_ledger_close) ee_ledger *ledger = NULL;
    EE_TRY(ee_ledger_open(&ledger, setup));
    for (;;) {
        json_auto_t *call = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL);
        if (!call) {
            print_accounts(ee_ledger_accounts(ledger));
            return EE_OK;
        }
        json_t *reply = NULL;
        EE_TRY(ee_ledger_complete(ledger, &reply, ee_json_int(call, "episode", 0),
                                  json_object_get(call, "request")));
        print_line(reply);
    }
}

static ee_status drive(const char *path, const char *budget_text, const char *source) {
    const ee_digest key = ee_sha256("key", 3);
    json_auto_t *budget = quoted_json(budget_text);
    ee_ledger_setup setup = {.chain = {path, "calls", &key}, .model = budget};
    if (strcmp(source, "audit") == 0) {
        EE_AUTO(ee_accounts_free) ee_accounts accounts = {budget};
        EE_TRY(ee_ledger_audit(&accounts, &(ee_chain){path, "calls"}));
        print_accounts(&accounts);
        return EE_OK;
    }
    EE_AUTO(ee_provider_close) ee_provider *provider = NULL;
    setup.replay = strcmp(source, "replay") == 0;
    static const ee_host host;
    if (!setup.replay) {
        EE_TRY(ee_provider_open(&provider, source, &host));
    }
    setup.provider = provider;
    return make_calls(&setup);
}

int main(int count, char **arguments) {
    require(count == 4);
    const ee_status status = drive(arguments[1], arguments[2], arguments[3]);
    if (status != EE_OK) {
        print_line(json_pack("{ss so}", "error", ee_last_error_code(), "message",
                             ee_json_printable(ee_last_error_message())));
    }
    return (int)status;
}
