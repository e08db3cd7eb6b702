#include "llm/accounts.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Of one call. It keeps a stranger's figures from overflowing the totals. */
    TOKEN_LIMIT = 1 << 24
};

typedef struct episode_key {
    char text[24];
} episode_key;

static episode_key key_of(int64_t episode) {
    episode_key key;
    snprintf(key.text, sizeof key.text, "%" PRId64, episode);
    return key;
}

void ee_accounts_free(ee_accounts *accounts) {
    json_decref(accounts->provider);
    json_decref(accounts->episodes);
    json_decref(accounts->open_call);
    *accounts = (ee_accounts){.budget = accounts->budget};
}

ee_spending ee_accounts_spent(const ee_accounts *accounts, int64_t episode) {
    const json_t *pair = json_object_get(accounts->episodes, key_of(episode).text);
    return (ee_spending){json_integer_value(json_array_get(pair, 0)),
                         json_integer_value(json_array_get(pair, 1))};
}

int64_t ee_accounts_room(const ee_accounts *accounts, int64_t episode, const json_t *request) {
    const ee_budget *budget = &accounts->budget;
    const int64_t left = budget->episode_tokens - ee_accounts_spent(accounts, episode).tokens -
                         ee_request_max_tokens(request, budget);
    return left < budget->input_tokens ? left : budget->input_tokens;
}

/* A count of tokens, or -1 if the member is not one. */
static int64_t tokens_in(const json_t *object, const char *key) {
    const int64_t count = ee_json_int(object, key, -1);
    return count >= 0 && count <= TOKEN_LIMIT ? count : -1;
}

static bool is_metered(const json_t *reply) {
    return tokens_in(reply, "input_tokens") >= 0 && tokens_in(reply, "output_tokens") >= 0;
}

static int64_t charge_for(const json_t *call, const json_t *reply) {
    return is_metered(reply) ? tokens_in(reply, "input_tokens") + tokens_in(reply, "output_tokens")
                             : tokens_in(call, "reserved");
}

ee_status ee_accounts_price(const ee_accounts *accounts, json_t *reply) {
    const json_t *call = accounts->open_call;
    const int64_t charged = charge_for(call, reply);
    const int64_t left = accounts->budget.episode_tokens - charged -
                         ee_accounts_spent(accounts, ee_json_int(call, "episode", 0)).tokens;
    EE_TRY(ee_json_set(reply, "charged", json_integer(charged)));
    EE_TRY(ee_json_set(reply, "tokens_left", json_integer(left > 0 ? left : 0)));
    return ee_json_set(reply, "dropped_blocks", json_integer(tokens_in(call, "dropped_blocks")));
}

ee_status ee_receipt_content(ee_digest *out, const json_t *receipt) {
    json_auto_t *content = json_copy((json_t *)receipt);
    json_object_del(content, "host");
    return ee_json_digest(out, content, EE_JSON_SORTED);
}

static ee_status require(bool holds, const char *fault) {
    return holds ? EE_OK : ee_fail(EE_BAD_EVIDENCE, "ledger_mismatch", "%s", fault);
}

static ee_status enter_terms(ee_accounts *accounts, const json_t *receipt) {
    json_auto_t *budget = ee_budget_json(&accounts->budget);
    json_t *provider = json_object_get(receipt, "provider");
    EE_TRY(require(!accounts->provider && json_is_object(provider),
                   "the terms are repeated, or name no provider"));
    EE_TRY(require(json_equal(budget, json_object_get(receipt, "budget")),
                   "the calls were made under another budget than the protocol's"));
    accounts->provider = json_incref(provider);
    accounts->episodes = json_object();
    return accounts->episodes ? EE_OK : ee_fail_memory();
}

static ee_status enter_call(ee_accounts *accounts, const json_t *receipt, int64_t episode) {
    const json_t *request = json_object_get(receipt, "request");
    EE_TRY(require(accounts->provider, "a call comes before the terms"));
    EE_TRY(require(ee_request_check(request) == EE_OK, "a call's request is malformed"));
    EE_TRY(require(ee_accounts_spent(accounts, episode).calls < accounts->budget.episode_calls,
                   "an episode makes more calls than its budget allows"));
    const int64_t prompt = tokens_in(receipt, "prompt_tokens");
    const int64_t reserved = tokens_in(receipt, "reserved");
    const int64_t dropped = tokens_in(receipt, "dropped_blocks");
    EE_TRY(
        require(prompt >= 0 && dropped >= 0 && (size_t)dropped <= ee_request_block_count(request),
                "a call's counts are missing or impossible"));
    if (reserved != 0) {
        EE_TRY(require(reserved == prompt + ee_request_max_tokens(request, &accounts->budget),
                       "a reservation is not the prompt and the most that may be written"));
        EE_TRY(require(prompt <= ee_accounts_room(accounts, episode, request),
                       "a call was made that the budget had no room for"));
    }
    accounts->open_call = json_incref((json_t *)receipt);
    return EE_OK;
}

static bool outcome_fits(const ee_accounts *accounts, const json_t *reply, int64_t episode) {
    const json_t *call = accounts->open_call;
    const char *outcome = ee_json_text(reply, "outcome", "");
    const char *text = ee_json_text(reply, "text", NULL);
    const int64_t prompt = tokens_in(call, "prompt_tokens");
    const bool reserved = tokens_in(call, "reserved") > 0;
    const bool metered = is_metered(reply);
    const bool bare = !metered && text && !text[0];
    const bool too_long = prompt > accounts->budget.input_tokens;
    const bool fits =
        prompt <= ee_accounts_room(accounts, episode, json_object_get(call, "request"));
    const struct {
        const char *outcome;
        bool possible;
    } outcomes[] = {
        {"ok", reserved && metered},
        {"length", reserved && metered},
        {"context_full", reserved && (metered || bare)},
        {"failed", reserved && bare},
        {"interrupted", reserved && bare},
        {"prompt_too_long", !reserved && bare && too_long},
        {"budget_spent", !reserved && bare && !too_long && !fits},
        {"template_refused", !reserved && bare},
    };
    for (size_t i = 0; text && i < EE_COUNT(outcomes); i++) {
        if (strcmp(outcomes[i].outcome, outcome) == 0) {
            return outcomes[i].possible;
        }
    }
    return false;
}

static ee_status enter_reply(ee_accounts *accounts, const json_t *receipt, int64_t episode) {
    const json_t *call = accounts->open_call;
    json_t *reply = json_object_get(receipt, "reply");
    EE_TRY(require(ee_json_int(call, "episode", -1) == episode, "a reply answers no call"));
    EE_TRY(require(outcome_fits(accounts, reply, episode), "an outcome does not fit its call"));
    const bool metered = is_metered(reply);
    EE_TRY(require(!metered || tokens_in(reply, "input_tokens") == tokens_in(call, "prompt_tokens"),
                   "the server counted another prompt than the ledger did"));
    json_auto_t *priced = json_copy(reply);
    EE_TRY(ee_accounts_price(accounts, priced));
    EE_TRY(require(json_equal(priced, reply), "a charge does not follow from the call's counts"));

    ee_model_costs *costs = &accounts->costs;
    const bool reserved = tokens_in(call, "reserved") > 0;
    costs->calls += reserved;
    costs->refused_calls += !reserved;
    costs->failed_calls += reserved && !metered;
    costs->input_tokens += metered ? tokens_in(reply, "input_tokens") : 0;
    costs->output_tokens += metered ? tokens_in(reply, "output_tokens") : 0;
    costs->charged_tokens += charge_for(call, reply);
    costs->seconds += ee_json_real(json_object_get(receipt, "host"), "seconds", 0);
    const ee_spending spent = ee_accounts_spent(accounts, episode);
    const json_int_t tokens = spent.tokens + charge_for(call, reply);
    EE_TRY(ee_json_set(accounts->episodes, key_of(episode).text,
                       json_pack("[II]", tokens, (json_int_t)spent.calls + 1)));
    json_decref(accounts->open_call);
    accounts->open_call = NULL;
    return EE_OK;
}

static ee_status enter_by_kind(ee_accounts *accounts, const json_t *receipt) {
    const char *kind = ee_json_text(receipt, "kind", "");
    const int64_t episode = ee_json_int(receipt, "episode", -1);
    if (strcmp(kind, "terms") == 0) {
        return enter_terms(accounts, receipt);
    }
    EE_TRY(require(episode >= 0, "a receipt names no episode"));
    if (strcmp(kind, "reply") == 0) {
        return enter_reply(accounts, receipt, episode);
    }
    EE_TRY(require(!accounts->open_call, "a call has no reply"));
    if (strcmp(kind, "call") == 0) {
        return enter_call(accounts, receipt, episode);
    }
    return require(strcmp(kind, "note") == 0 && json_is_object(json_object_get(receipt, "note")),
                   "a receipt is of no known kind");
}

ee_status ee_accounts_enter(ee_accounts *accounts, const json_t *receipt) {
    EE_TRY(enter_by_kind(accounts, receipt));
    ee_digest pair[2] = {accounts->content};
    EE_TRY(ee_receipt_content(&pair[1], receipt));
    accounts->content = ee_sha256(pair, sizeof pair);
    return EE_OK;
}
