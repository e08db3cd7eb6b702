#include "llm/accounts.h"

#include "base/text.h"
#include "llm/provider.h"
#include "llm/texts.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* Of one call. It keeps a stranger's figures from overflowing the totals. */
    TOKEN_LIMIT = 1 << 24,
    OPEN_LIMIT = 4096,
    SERVED_LIMIT = 32
};

void ee_model_costs_add(ee_model_costs *total, const ee_model_costs *more) {
    total->calls += more->calls;
    total->refused_calls += more->refused_calls;
    total->failed_calls += more->failed_calls;
    total->unmetered_calls += more->unmetered_calls;
    total->input_tokens += more->input_tokens;
    total->output_tokens += more->output_tokens;
    total->charged_tokens += more->charged_tokens;
    total->charged_input += more->charged_input;
    total->seconds += more->seconds;
}

double ee_model_costs_money(const ee_model_costs *costs, const json_t *provider) {
    return ee_provider_price(provider, costs->charged_input,
                             costs->charged_tokens - costs->charged_input);
}

void ee_accounts_free(ee_accounts *accounts) {
    json_decref(accounts->provider);
    json_decref(accounts->open_calls);
    json_decref(accounts->served);
    ee_buffer_free(&accounts->episodes);
    ee_buffer_free(&accounts->unordered);
    *accounts = (ee_accounts){accounts->model};
}

const ee_spending *ee_accounts_episodes(const ee_accounts *accounts, size_t *count) {
    *count = accounts->episodes.size / sizeof(ee_spending);
    return (const ee_spending *)accounts->episodes.data;
}

/* Whether the episode has a row, and where that is or would be. */
static bool find_row(size_t *place, const ee_accounts *accounts, int64_t episode) {
    size_t count;
    const ee_spending *rows = ee_accounts_episodes(accounts, &count);
    *place = 0;
    for (size_t end = count; *place < end;) {
        const size_t middle = (*place + end) / 2;
        if (rows[middle].episode < episode) {
            *place = middle + 1;
        } else {
            end = middle;
        }
    }
    return *place < count && rows[*place].episode == episode;
}

ee_spending ee_accounts_spent(const ee_accounts *accounts, int64_t episode) {
    size_t place;
    return find_row(&place, accounts, episode) ? ((ee_spending *)accounts->episodes.data)[place]
                                               : (ee_spending){episode};
}

static ee_status store_row(ee_accounts *accounts, const ee_spending *row) {
    ee_buffer *rows = &accounts->episodes;
    size_t place;
    if (!find_row(&place, accounts, row->episode)) {
        ee_buffer_add(rows, row, sizeof *row);
        EE_TRY(ee_buffer_status(rows));
        char *at = rows->data + place * sizeof *row;
        memmove(at + sizeof *row, at, rows->size - (place + 1) * sizeof *row);
    }
    ((ee_spending *)rows->data)[place] = *row;
    return EE_OK;
}

ee_request ee_accounts_request(const ee_accounts *accounts, const json_t *body, bool chat) {
    return (ee_request){body, chat, chat || !ee_provider_kind_of(accounts->provider)->count};
}

static ee_request request_of(const ee_accounts *accounts, const json_t *call) {
    return ee_accounts_request(accounts, json_object_get(call, ee_call_key(call)),
                               json_object_get(call, "chat"));
}

static ee_phrase key_of(const json_t *receipt) {
    return ee_phrase_of("%" PRId64, ee_json_int(receipt, "id", -1));
}

json_t *ee_accounts_open_call(const ee_accounts *accounts, const json_t *receipt) {
    return json_object_get(accounts->open_calls, key_of(receipt).text);
}

/* A count of tokens, or -1 if the member is not one. */
static int64_t tokens_in(const json_t *object, const char *key) {
    const int64_t count = ee_json_int(object, key, -1);
    return count >= 0 && count <= TOKEN_LIMIT ? count : -1;
}

static bool is_metered(const json_t *reply) {
    return tokens_in(reply, "input_tokens") >= 0 && tokens_in(reply, "output_tokens") >= 0;
}

ee_model_costs ee_reply_costs(const json_t *call, const json_t *reply) {
    const int64_t reserved = tokens_in(call, "reserved");
    ee_model_costs costs = {.calls = reserved > 0, .refused_calls = reserved <= 0};
    if (is_metered(reply)) {
        costs.charged_input = costs.input_tokens = tokens_in(reply, "input_tokens");
        costs.output_tokens = tokens_in(reply, "output_tokens");
        costs.charged_tokens = costs.input_tokens + costs.output_tokens;
    } else if (reserved > 0) {
        costs.failed_calls =
            !ee_json_is(reply, "outcome", "ok") && !ee_json_is(reply, "outcome", "length");
        costs.unmetered_calls = !ee_json_is(reply, "outcome", "rejected");
        costs.charged_input = costs.unmetered_calls * tokens_in(call, "prompt_tokens");
        costs.charged_tokens = costs.unmetered_calls * reserved;
    }
    return costs;
}

ee_status ee_accounts_price(const ee_accounts *accounts, const json_t *call, json_t *reply) {
    const ee_spending spent = ee_accounts_spent(accounts, ee_json_int(call, "episode", 0));
    const int64_t charged = ee_reply_costs(call, reply).charged_tokens;
    const int64_t left = accounts->budget.episode_tokens - spent.costs.charged_tokens - charged;
    EE_TRY(ee_json_set(reply, "charged", json_integer(charged)));
    EE_TRY(ee_json_set(reply, "tokens_left", json_integer(left > 0 ? left : 0)));
    return ee_json_set(reply, "dropped_blocks", json_integer(tokens_in(call, "dropped_blocks")));
}

static ee_status digest_content(ee_digest *out, const json_t *receipt) {
    json_auto_t *content = json_copy((json_t *)receipt);
    json_object_del(content, "host");
    json_object_del(content, "id");
    return ee_json_digest(out, content, EE_JSON_SORTED);
}

static void add_in_turn(ee_accounts *accounts, const ee_digest *content) {
    const ee_digest pair[2] = {accounts->in_turn, *content};
    accounts->in_turn = ee_sha256(pair, sizeof pair);
}

static ee_status add_receipt(ee_accounts *accounts, const json_t *receipt) {
    ee_digest content;
    EE_TRY(digest_content(&content, receipt));
    accounts->receipts++;
    add_in_turn(accounts, &content);
    ee_buffer_add(&accounts->unordered, &content, sizeof content);
    return ee_buffer_status(&accounts->unordered);
}

static ee_status add_exchange(ee_accounts *accounts, const json_t *call, const json_t *receipt) {
    ee_digest pair[2];
    EE_TRY(digest_content(&pair[0], call));
    accounts->receipts += 2;
    accounts->side_by_side = accounts->side_by_side || json_object_get(call, "id");
    if (!accounts->side_by_side) {
        EE_TRY(digest_content(&pair[1], receipt));
        add_in_turn(accounts, &pair[0]);
        add_in_turn(accounts, &pair[1]);
    }
    /* What an episode has left depends on which call was answered first. */
    json_auto_t *reply = json_copy(json_object_get(receipt, "reply"));
    json_object_del(reply, "tokens_left");
    EE_TRY(ee_json_digest(&pair[1], reply, EE_JSON_SORTED));
    const ee_digest both = ee_sha256(pair, sizeof pair);
    ee_buffer_add(&accounts->unordered, &both, sizeof both);
    return ee_buffer_status(&accounts->unordered);
}

static int digest_order(const void *a, const void *b) {
    return memcmp(a, b, sizeof(ee_digest));
}

ee_digest ee_accounts_content(ee_accounts *accounts) {
    if (!accounts->side_by_side) {
        return accounts->in_turn;
    }
    ee_buffer *all = &accounts->unordered;
    qsort(all->data, all->size / sizeof(ee_digest), sizeof(ee_digest), digest_order);
    return ee_sha256(all->data, all->size);
}

static ee_status require(bool holds, const char *fault) {
    return holds ? EE_OK : ee_fail(EE_BAD_EVIDENCE, "ledger_mismatch", "%s", fault);
}

static ee_status enter_terms(ee_accounts *accounts, const json_t *receipt) {
    json_t *provider = json_object_get(receipt, "provider");
    EE_TRY(require(!accounts->provider && json_is_object(provider),
                   "the terms are repeated, or name no provider"));
    accounts->budget = ee_budget_of(accounts->model, ee_provider_kind_of(provider)->roomy);
    json_auto_t *budget = ee_budget_json(&accounts->budget);
    EE_TRY(require(json_equal(budget, json_object_get(receipt, "budget")),
                   "the calls were made under another budget than the protocol's"));
    accounts->provider = json_incref(provider);
    accounts->open_calls = json_object();
    accounts->served = json_object();
    return accounts->open_calls && accounts->served ? add_receipt(accounts, receipt)
                                                    : ee_fail_memory();
}

/* What the episode could reserve for a call now. */
static int64_t reservation_for(const ee_accounts *accounts, const json_t *call) {
    const ee_spending spent = ee_accounts_spent(accounts, ee_json_int(call, "episode", 0));
    return ee_request_reservation(request_of(accounts, call), &accounts->budget,
                                  accounts->budget.episode_tokens - spent.costs.charged_tokens -
                                      spent.held_tokens,
                                  tokens_in(call, "prompt_tokens"));
}

static bool is_well_formed(ee_request request) {
    if (!request.chat) {
        return ee_request_check(request.body) == EE_OK;
    }
    return json_array_size(json_object_get(request.body, "messages")) &&
           tokens_in(request.body, "n") && ee_json_int(request.body, "max_tokens", 1) > 0;
}

static ee_status enter_call(ee_accounts *accounts, const json_t *receipt, int64_t episode) {
    EE_TRY(require(accounts->provider, "a call comes before the terms"));
    const ee_request request = request_of(accounts, receipt);
    ee_spending spent = ee_accounts_spent(accounts, episode);
    EE_TRY(require(is_well_formed(request), "a call's request is malformed"));
    EE_TRY(require(spent.costs.calls + spent.costs.refused_calls + spent.open_calls <
                       accounts->budget.episode_calls,
                   "an episode makes more calls than its budget allows"));
    const int64_t reserved = tokens_in(receipt, "reserved");
    const int64_t dropped = tokens_in(receipt, "dropped_blocks");
    EE_TRY(require(tokens_in(receipt, "prompt_tokens") >= 0 && dropped >= 0 &&
                       (size_t)dropped <= ee_request_block_count(request, &accounts->budget),
                   "a call's counts are missing or impossible"));
    if (reserved != 0) {
        const int64_t due = reservation_for(accounts, receipt);
        EE_TRY(require(due, "a call was made that the budget had no room for"));
        EE_TRY(require(reserved == due,
                       "a reservation is not the prompt and the most that may be written"));
    }
    if (json_object_get(receipt, "id")) {
        EE_TRY(require(ee_json_int(receipt, "id", -1) == accounts->next_id++ &&
                           json_object_size(accounts->open_calls) <= OPEN_LIMIT,
                       "a call's id is out of turn"));
    }
    spent.open_calls++;
    spent.held_tokens += reserved;
    EE_TRY(store_row(accounts, &spent));
    return ee_json_set(accounts->open_calls, key_of(receipt).text, json_incref((json_t *)receipt));
}

/* A prompt that was not counted has no tokens. */
const char *ee_accounts_refusal(const ee_accounts *accounts, const json_t *call) {
    const int64_t tokens = tokens_in(call, "prompt_tokens");
    if (!tokens) {
        return json_object_get(call, "chat") ? "request_refused" : "template_refused";
    }
    return tokens > accounts->budget.input_tokens ? "prompt_too_long" : "budget_spent";
}

static bool outcome_fits(const ee_accounts *accounts, const json_t *call, const json_t *reply) {
    const char *text = ee_json_text(reply, "text", NULL);
    const bool reserved = tokens_in(call, "reserved") > 0;
    const bool metered = is_metered(reply);
    const bool answered = reserved && (metered || request_of(accounts, call).estimated);
    const bool bare = !metered && text && !text[0] && !json_object_get(reply, "choices");
    const bool too_long = tokens_in(call, "prompt_tokens") > accounts->budget.input_tokens;
    const struct {
        const char *outcome;
        bool possible;
    } outcomes[] = {
        {"ok", answered},
        {"length", answered},
        {"context_full", reserved && (metered || bare)},
        {"failed", reserved && bare},
        {"rejected", reserved && bare},
        {"interrupted", reserved && bare},
        {"prompt_too_long", !reserved && bare && too_long},
        {"budget_spent", !reserved && bare && !too_long && !reservation_for(accounts, call)},
        {"template_refused", !reserved && bare},
        {"request_refused", !reserved && bare},
    };
    for (size_t i = 0; text && i < EE_COUNT(outcomes); i++) {
        if (ee_json_is(reply, "outcome", outcomes[i].outcome)) {
            return outcomes[i].possible;
        }
    }
    return false;
}

static ee_status count_served(json_t *served, const json_t *reply) {
    const char *model = ee_json_text(reply, "model", "");
    const char *fingerprint = ee_json_text(reply, "system_fingerprint", "");
    json_auto_t *name =
        json_sprintf("%s%s%s", model, model[0] && fingerprint[0] ? " " : "", fingerprint);
    const char *key = json_string_value(name);
    if (!key || !key[0]) {
        return key ? EE_OK : ee_fail_memory();
    }
    if (!json_object_get(served, key) && json_object_size(served) >= SERVED_LIMIT) {
        key = "others";
    }
    return ee_json_set(served, key, json_integer(ee_json_int(served, key, 0) + 1));
}

static ee_status enter_reply(ee_accounts *accounts, ee_model_costs *costs, const json_t *call,
                             const json_t *receipt) {
    json_t *reply = json_object_get(receipt, "reply");
    EE_TRY(require(outcome_fits(accounts, call, reply), "an outcome does not fit its call"));
    EE_TRY(require(!is_metered(reply) || request_of(accounts, call).estimated ||
                       tokens_in(reply, "input_tokens") == tokens_in(call, "prompt_tokens"),
                   "the server counted another prompt than the ledger did"));
    json_auto_t *priced = json_copy(reply);
    EE_TRY(ee_accounts_price(accounts, call, priced));
    EE_TRY(require(json_equal(priced, reply), "a charge does not follow from the call's counts"));
    *costs = ee_reply_costs(call, reply);
    costs->seconds = ee_json_real(json_object_get(receipt, "host"), "seconds", 0);
    EE_TRY(count_served(accounts->served, reply));
    return add_exchange(accounts, call, receipt);
}

/* A call that was withdrawn leaves no trace in the accounts. */
static ee_status close_call(ee_accounts *accounts, const json_t *receipt, int64_t episode,
                            bool answered) {
    const json_t *call = ee_accounts_open_call(accounts, receipt);
    EE_TRY(require(ee_json_int(call, "episode", -1) == episode, "a reply answers no call"));
    ee_model_costs costs = {0};
    if (answered) {
        EE_TRY(enter_reply(accounts, &costs, call, receipt));
    }
    ee_spending spent = ee_accounts_spent(accounts, episode);
    spent.open_calls--;
    spent.held_tokens -= tokens_in(call, "reserved");
    ee_model_costs_add(&spent.costs, &costs);
    ee_model_costs_add(&accounts->costs, &costs);
    json_object_del(accounts->open_calls, key_of(receipt).text);
    return store_row(accounts, &spent);
}

ee_status ee_accounts_enter(ee_accounts *accounts, const json_t *receipt) {
    const char *kind = ee_json_text(receipt, "kind", "");
    const int64_t episode = ee_json_int(receipt, "episode", -1);
    if (strcmp(kind, "terms") == 0) {
        return enter_terms(accounts, receipt);
    }
    EE_TRY(require(episode >= 0, "a receipt names no episode"));
    if (strcmp(kind, "reply") == 0 || strcmp(kind, "withdrawal") == 0) {
        return close_call(accounts, receipt, episode, strcmp(kind, "reply") == 0);
    }
    EE_TRY(require(!ee_accounts_open_call(accounts, receipt), "a call has no reply"));
    if (strcmp(kind, "call") == 0) {
        return enter_call(accounts, receipt, episode);
    }
    EE_TRY(require(strcmp(kind, "note") == 0 && json_is_object(json_object_get(receipt, "note")),
                   "a receipt is of no known kind"));
    return add_receipt(accounts, receipt);
}
