#include "llm/ledger.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdlib.h>

struct ee_ledger {
    ee_ledger_setup setup;
    ee_accounts accounts;
    ee_receipts writer;
    /* From the digest of a question (a request or a note, with its episode) to the recorded
     * answers that were not yet given again, oldest first. */
    json_t *recorded;
};

static ee_status question_of(ee_hex *out, int64_t episode, const char *kind, const json_t *value) {
    json_auto_t *question = json_pack("[IsO]", (json_int_t)episode, kind, value);
    ee_digest digest;
    EE_TRY(ee_json_digest(&digest, question, EE_JSON_SORTED));
    *out = ee_digest_hex(&digest);
    return EE_OK;
}

/* `kind` is the member of `receipt` that holds the question. */
static ee_status remember(ee_ledger *ledger, const json_t *receipt, const char *kind,
                          json_t *answer) {
    ee_hex key;
    EE_TRY(question_of(&key, ee_json_int(receipt, "episode", 0), kind,
                       json_object_get(receipt, kind)));
    if (!json_object_get(ledger->recorded, key.text)) {
        EE_TRY(ee_json_set(ledger->recorded, key.text, json_array()));
    }
    return ee_json_push(json_object_get(ledger->recorded, key.text), json_incref(answer));
}

/* Gives NULL if no answer is left. */
static ee_status recall(ee_ledger *ledger, json_t **answer, int64_t episode, const char *kind,
                        const json_t *value) {
    ee_hex key;
    EE_TRY(question_of(&key, episode, kind, value));
    json_t *answers = json_object_get(ledger->recorded, key.text);
    *answer = json_incref(json_array_get(answers, 0));
    json_array_remove(answers, 0);
    if (!json_array_size(answers)) {
        json_object_del(ledger->recorded, key.text);
    }
    return EE_OK;
}

static ee_status take_recorded(void *context, const json_t *receipt) {
    ee_ledger *ledger = context;
    json_auto_t *call = json_incref(ledger->accounts.open_call);
    EE_TRY(ee_accounts_enter(&ledger->accounts, receipt));
    if (strcmp(ee_json_text(receipt, "kind", ""), "note") == 0) {
        return remember(ledger, receipt, "note", json_true());
    }
    return call ? remember(ledger, call, "request", json_object_get(receipt, "reply")) : EE_OK;
}

/* Takes over `made`. */
static ee_status append(ee_ledger *ledger, json_t *made) {
    json_auto_t *receipt = made;
    if (!ledger->writer.open) {
        EE_TRY(ee_folder_ensure(ee_path_parent(ledger->setup.chain.path).text));
        EE_TRY(ee_receipts_open(&ledger->writer, &ledger->setup.chain));
    }
    EE_TRY(ee_receipts_add(&ledger->writer, receipt));
    return ee_accounts_enter(&ledger->accounts, receipt);
}

static ee_status settle(ee_ledger *ledger, json_t *reply, double seconds) {
    EE_TRY(ee_accounts_price(&ledger->accounts, reply));
    json_t *episode = json_object_get(ledger->accounts.open_call, "episode");
    EE_TRY(append(ledger, json_pack("{ss sO sO s{sf}}", "kind", "reply", "episode", episode,
                                    "reply", reply, "host", "seconds", seconds)));
    return ee_receipts_sync(&ledger->writer);
}

static json_t *bare_reply(const char *outcome) {
    return json_pack("{ss ss}", "outcome", outcome, "text", "");
}

/* Why a call with no reservation was stopped. A prompt that was not counted has no tokens. */
static const char *refusal_of(const ee_accounts *accounts) {
    const int64_t tokens = ee_json_int(accounts->open_call, "prompt_tokens", 0);
    if (!tokens) {
        return "template_refused";
    }
    return tokens > accounts->budget.input_tokens ? "prompt_too_long" : "budget_spent";
}

static ee_status answer(ee_ledger *ledger, json_t **reply, const ee_prompt *prompt) {
    const ee_accounts *accounts = &ledger->accounts;
    if (!ee_json_int(accounts->open_call, "reserved", 0)) {
        *reply = bare_reply(refusal_of(accounts));
        return EE_OK;
    }
    const json_t *request = json_object_get(accounts->open_call, "request");
    const ee_inference inference = {
        .prompt = prompt,
        .request = request,
        .max_tokens = (uint64_t)ee_request_max_tokens(request, &accounts->budget),
        .number = (uint64_t)accounts->costs.calls,
        .seconds = accounts->budget.seconds,
    };
    return ledger->setup.provider->kind->infer(ledger->setup.provider, reply, &inference);
}

/* A script's reply was fixed before the crash, so giving it now buys no second try. */
static ee_status settle_after_crash(ee_ledger *ledger) {
    json_auto_t *call = json_incref(ledger->accounts.open_call);
    const bool reserved = ee_json_int(call, "reserved", 0);
    json_auto_t *reply = NULL;
    if (!reserved || (ledger->setup.provider && ledger->setup.provider->kind->repeatable)) {
        const ee_prompt prompt = {(uint64_t)ee_json_int(call, "prompt_tokens", 0)};
        EE_TRY(answer(ledger, &reply, &prompt));
    } else {
        reply = bare_reply("interrupted");
    }
    EE_TRY(settle(ledger, reply, 0));
    return remember(ledger, call, "request", reply);
}

static ee_status take_up_chain(ee_ledger *ledger) {
    const ee_ledger_setup *setup = &ledger->setup;
    if (!setup->replay) {
        EE_TRY(ee_receipts_open(&ledger->writer, &setup->chain));
    }
    ee_chain_summary summary;
    EE_TRY(ee_receipts_read(&summary, &setup->chain, take_recorded, ledger));
    const json_t *recorded = ledger->accounts.provider;
    if (recorded && setup->provider && !json_equal(recorded, setup->provider->identity)) {
        return ee_fail(EE_BAD_EVIDENCE, "provider_changed",
                       "%s was begun with another model or server; go on with that one",
                       setup->chain.path);
    }
    return ledger->accounts.open_call && !setup->replay ? settle_after_crash(ledger) : EE_OK;
}

ee_status ee_ledger_open(ee_ledger **out, const ee_ledger_setup *setup) {
    EE_AUTO(ee_ledger_close) ee_ledger *ledger = NULL;
    EE_NEW(ledger, 1);
    ledger->setup = *setup;
    ledger->accounts.budget = setup->budget;
    ledger->recorded = json_object();
    if (!ledger->recorded) {
        return ee_fail_memory();
    }
    if (ee_path_exists(setup->chain.path)) {
        EE_TRY(take_up_chain(ledger));
    }
    *out = ledger;
    ledger = NULL;
    return EE_OK;
}

void ee_ledger_close(ee_ledger **ledger) {
    if (*ledger) {
        ee_receipts_close(&(*ledger)->writer);
        ee_accounts_free(&(*ledger)->accounts);
        json_decref((*ledger)->recorded);
        free(*ledger);
    }
    *ledger = NULL;
}

static void free_prompt(ee_prompt *prompt) {
    json_decref(prompt->ids);
    *prompt = (ee_prompt){0};
}

static ee_status count_without(ee_ledger *ledger, ee_prompt *prompt, const json_t *request,
                               size_t dropped) {
    free_prompt(prompt);
    ee_provider *provider = ledger->setup.provider;
    json_auto_t *messages = ee_request_messages(request, dropped);
    return messages ? provider->kind->count(provider, prompt, messages) : ee_fail_memory();
}

/* Drops the fewest old blocks that make the prompt fit, or all of them if none do. */
static ee_status fit_prompt(ee_ledger *ledger, ee_prompt *prompt, size_t *dropped,
                            const json_t *request, int64_t room) {
    EE_TRY(count_without(ledger, prompt, request, 0));
    size_t too_few = 0;
    *dropped = (int64_t)prompt->tokens <= room ? 0 : ee_request_block_count(request);
    while (*dropped - too_few > 1) {
        const size_t middle = (too_few + *dropped) / 2;
        EE_TRY(count_without(ledger, prompt, request, middle));
        if ((int64_t)prompt->tokens <= room) {
            *dropped = middle;
        } else {
            too_few = middle;
        }
    }
    return *dropped ? count_without(ledger, prompt, request, *dropped) : EE_OK;
}

static ee_status open_call(ee_ledger *ledger, ee_prompt *prompt, int64_t episode,
                           const json_t *request) {
    const ee_accounts *accounts = &ledger->accounts;
    const int64_t room = ee_accounts_room(accounts, episode, request);
    size_t dropped = 0;
    const ee_status counted = fit_prompt(ledger, prompt, &dropped, request, room);
    if (counted != EE_OK && counted != EE_BAD_INPUT) {
        return counted;
    }
    if (!accounts->provider) {
        EE_TRY(append(ledger, json_pack("{ss so so}", "kind", "terms", "budget",
                                        ee_budget_json(&accounts->budget), "provider",
                                        json_deep_copy(ledger->setup.provider->identity))));
    }
    const json_int_t tokens = counted == EE_OK ? (json_int_t)prompt->tokens : 0;
    const json_int_t reserved =
        tokens && tokens <= room ? tokens + ee_request_max_tokens(request, &accounts->budget) : 0;
    EE_TRY(append(ledger,
                  json_pack("{ss sI sO sI sI sI}", "kind", "call", "episode", (json_int_t)episode,
                            "request", request, "dropped_blocks", (json_int_t)dropped,
                            "prompt_tokens", tokens, "reserved", reserved)));
    /* The reservation is on disk before the model sees the prompt, so a crash buys no free try. */
    return reserved ? ee_receipts_sync(&ledger->writer) : EE_OK;
}

static ee_status call_model(ee_ledger *ledger, json_t **out, int64_t episode,
                            const json_t *request) {
    EE_AUTO(free_prompt) ee_prompt prompt = {0};
    EE_TRY(open_call(ledger, &prompt, episode, request));
    const double start = ee_seconds();
    json_auto_t *reply = NULL;
    const ee_status status = answer(ledger, &reply, &prompt);
    if (status != EE_OK) {
        reply = bare_reply("interrupted");
    }
    const ee_error cause = *ee_last_error();
    EE_TRY(settle(ledger, reply, ee_seconds() - start));
    *ee_last_error() = cause;
    *out = status == EE_OK ? json_incref(reply) : NULL;
    return status;
}

static ee_status fail_missing(const ee_ledger *ledger, const char *what, int64_t episode) {
    return ee_fail(EE_BAD_EVIDENCE, "receipt_missing",
                   "%s lacks a %s of episode %" PRId64
                   ": it was edited, or the agent does not do the same twice",
                   ledger->setup.chain.path, what, episode);
}

ee_status ee_ledger_complete(ee_ledger *ledger, json_t **reply, int64_t episode,
                             const json_t *request) {
    *reply = NULL;
    EE_TRY(ee_json_locate(ee_request_check(request), "the request to the model", NULL));
    EE_TRY(recall(ledger, reply, episode, "request", request));
    if (*reply) {
        return EE_OK;
    }
    /* Past the cap nothing is written, so that an agent cannot fill the disk with refusals. */
    if (ee_accounts_spent(&ledger->accounts, episode).calls >= ledger->setup.budget.episode_calls) {
        *reply = json_pack("{ss ss si si si}", "outcome", "budget_spent", "text", "", "charged", 0,
                           "tokens_left", 0, "dropped_blocks", 0);
        return *reply ? EE_OK : ee_fail_memory();
    }
    if (ledger->setup.replay) {
        return fail_missing(ledger, "model call", episode);
    }
    if (!ledger->setup.provider) {
        return ee_fail(EE_LACKING, "model_missing", "this needs a model; give --provider FILE");
    }
    return call_model(ledger, reply, episode, request);
}

ee_status ee_ledger_note(ee_ledger *ledger, int64_t episode, const json_t *note) {
    if (!json_is_object(note)) {
        return ee_fail(EE_BAD_INPUT, "receipt_malformed", "a note must be an object");
    }
    json_auto_t *content = json_copy((json_t *)note);
    json_object_del(content, "host");
    json_auto_t *recorded = NULL;
    EE_TRY(recall(ledger, &recorded, episode, "note", content));
    if (recorded) {
        return EE_OK;
    }
    if (ledger->setup.replay) {
        return fail_missing(ledger, "note", episode);
    }
    return append(ledger,
                  json_pack("{ss sI sO sO*}", "kind", "note", "episode", (json_int_t)episode,
                            "note", content, "host", json_object_get(note, "host")));
}

ee_status ee_ledger_sync(ee_ledger *ledger) {
    return ledger && ledger->writer.open ? ee_receipts_sync(&ledger->writer) : EE_OK;
}

const ee_accounts *ee_ledger_accounts(const ee_ledger *ledger) {
    return &ledger->accounts;
}

ee_status ee_ledger_check_used(const ee_ledger *ledger) {
    if (json_object_size(ledger->recorded)) {
        return ee_fail(EE_BAD_EVIDENCE, "receipt_unused",
                       "%s holds calls or notes that were not made again: it was edited, or the "
                       "agent does not do the same twice",
                       ledger->setup.chain.path);
    }
    return EE_OK;
}

static ee_status enter(void *context, const json_t *receipt) {
    void **pair = context;
    return ee_json_locate(ee_accounts_enter(pair[0], receipt), pair[1], NULL);
}

ee_status ee_ledger_audit(ee_accounts *accounts, ee_chain_summary *summary, const ee_chain *chain) {
    EE_TRY(ee_receipts_read(summary, chain, enter, (void *[]){accounts, (char *)chain->path}));
    if (accounts->open_call) {
        return ee_fail(EE_BAD_EVIDENCE, "ledger_mismatch", "%s: the last call has no reply",
                       chain->path);
    }
    return EE_OK;
}
