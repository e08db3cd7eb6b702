/* A ledger's chain, and giving again what it holds. */
#include "base/text.h"
#include "llm/ledger_state.h"

#include <inttypes.h>
#include <stdlib.h>

static ee_status digest_question(ee_digest *out, const char *kind, const json_t *value) {
    json_auto_t *question = json_pack("[sO]", kind, value);
    return ee_json_digest(out, question, EE_JSON_SORTED);
}

static ee_phrase key_of(const ee_digest *question, int64_t episode) {
    return ee_phrase_of("%s %" PRId64, ee_digest_hex(question).text, episode);
}

/* `kind` is the member of `receipt` that holds the question. Takes over `made`. */
static ee_status remember(ee_ledger *ledger, const json_t *receipt, const char *kind,
                          json_t *made) {
    json_auto_t *answer = made;
    ee_digest question;
    EE_TRY(digest_question(&question, kind, json_object_get(receipt, kind)));
    const ee_phrase key = key_of(&question, ee_json_int(receipt, "episode", 0));
    if (!json_object_get(ledger->recorded, key.text)) {
        EE_TRY(ee_json_set(ledger->recorded, key.text, json_array()));
    }
    return ee_json_push(json_object_get(ledger->recorded, key.text), json_incref(answer));
}

/* Gives NULL if no answer is left in any of the call's episodes. */
static ee_status recall(ee_ledger *ledger, json_t **answer, const char *kind,
                        const ee_model_call *call) {
    *answer = NULL;
    if (!json_object_size(ledger->recorded)) {
        return EE_OK;
    }
    ee_digest question;
    EE_TRY(digest_question(&question, kind, call->request));
    for (size_t i = 0; !*answer && i < call->episode_count; i++) {
        const ee_phrase key = key_of(&question, call->episodes[i]);
        json_t *answers = json_object_get(ledger->recorded, key.text);
        *answer = json_incref(json_array_get(answers, 0));
        json_array_remove(answers, 0);
        if (!json_array_size(answers)) {
            json_object_del(ledger->recorded, key.text);
        }
    }
    return EE_OK;
}

/* A new reply as its caller gets it, or NULL. */
static json_t *reply_in(const json_t *receipt) {
    json_auto_t *reply = json_copy(json_object_get(receipt, "reply"));
    json_t *rest = json_object_get(json_object_get(receipt, "host"), "completion");
    return rest && json_object_set(reply, "host", rest) != 0 ? NULL : json_incref(reply);
}

static ee_status take_recorded(void *context, const json_t *stored) {
    ee_ledger *ledger = context;
    json_auto_t *receipt = NULL;
    EE_TRY(ee_texts_read(&receipt, &ledger->texts, stored));
    if (!receipt) {
        return EE_OK;
    }
    json_auto_t *call = json_incref(ee_accounts_open_call(&ledger->accounts, receipt));
    EE_TRY(ee_accounts_enter(&ledger->accounts, receipt));
    const char *kind = ee_json_text(receipt, "kind", "");
    if (strcmp(kind, "note") == 0) {
        return remember(ledger, receipt, "note", json_true());
    }
    return strcmp(kind, "reply") == 0 ? remember(ledger, call, ee_call_key(call), reply_in(receipt))
                                      : EE_OK;
}

ee_status ee_ledger_append(ee_ledger *ledger, json_t *made) {
    json_auto_t *receipt = made;
    if (!ledger->writer.open) {

        EE_TRY(ee_receipts_open(&ledger->writer, &ledger->setup.chain));
    }
    if (json_object_get(receipt, ee_call_key(receipt))) {
        EE_TRY(ee_texts_write(&ledger->texts, &ledger->writer, receipt));
    } else {
        EE_TRY(ee_receipts_add(&ledger->writer, receipt));
    }
    return ee_accounts_enter(&ledger->accounts, receipt);
}

ee_status ee_ledger_settle(ee_ledger *ledger, json_t **out, const json_t *call, json_t *reply,
                           double seconds) {
    json_auto_t *rest = json_incref(json_object_get(reply, "host"));
    json_object_del(reply, "host");
    EE_TRY(ee_accounts_price(&ledger->accounts, call, reply));
    json_auto_t *receipt =
        json_pack("{ss sO sO* sO s{sf sO*}}", "kind", "reply", "episode",
                  json_object_get(call, "episode"), "id", json_object_get(call, "id"), "reply",
                  reply, "host", "seconds", seconds, "completion", rest);
    EE_TRY(ee_ledger_append(ledger, json_incref(receipt)));
    return ee_json_give(out, reply_in(receipt));
}

static ee_status settle_after_crash(ee_ledger *ledger, json_t *open_call) {
    json_auto_t *call = json_incref(open_call);
    ee_provider *provider = ledger->setup.provider;
    const int64_t reserved = ee_json_int(call, "reserved", 0);
    /* A script's reply was fixed before the crash, so asking again buys no second try. */
    if (!reserved || (provider && provider->kind->repeatable)) {
        return ee_ledger_append(ledger, json_pack("{ss sO sO*}", "kind", "withdrawal", "episode",
                                                  json_object_get(call, "episode"), "id",
                                                  json_object_get(call, "id")));
    }
    json_auto_t *reply = ee_bare_reply("interrupted");
    json_t *given = NULL;
    EE_TRY(ee_ledger_settle(ledger, &given, call, reply, 0));
    return remember(ledger, call, ee_call_key(call), given);
}

static ee_status take_up_chain(ee_ledger *ledger) {
    const ee_ledger_setup *setup = &ledger->setup;
    if (!setup->replay) {
        EE_TRY(ee_receipts_open(&ledger->writer, &setup->chain));
    }

    EE_TRY(ee_receipts_read(NULL, &setup->chain, take_recorded, ledger));
    const json_t *recorded = ledger->accounts.provider;
    if (recorded && setup->provider && !json_equal(recorded, setup->provider->identity)) {
        return ee_fail(EE_BAD_EVIDENCE, "provider_changed",
                       "%s was begun with another model or server; go on with that one",
                       setup->chain.path);
    }
    json_t *open_calls = ledger->accounts.open_calls;
    while (!setup->replay && json_object_size(open_calls)) {
        EE_TRY(settle_after_crash(ledger, json_object_iter_value(json_object_iter(open_calls))));
    }
    return EE_OK;
}

ee_status ee_ledger_open(ee_ledger **out, const ee_ledger_setup *setup) {
    EE_AUTO(ee_ledger_close) ee_ledger *ledger = NULL;
    EE_NEW(ledger, 1);
    ledger->setup = *setup;
    ledger->accounts.model = setup->model;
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
        ee_texts_free(&(*ledger)->texts);
        json_decref((*ledger)->recorded);
        free(*ledger);
    }
    *ledger = NULL;
}

/* The message tells one question from another, and so one try of an agent from the next. */
static ee_status fail_missing(const ee_ledger *ledger, const char *what,
                              const ee_model_call *call) {
    ee_digest question;
    EE_TRY(digest_question(&question, what, call->request));
    return ee_fail(EE_BAD_EVIDENCE, "receipt_missing",
                   "%s lacks a %s of episode %" PRId64
                   " (%.12s): it was edited, or the agent does not do the same twice",
                   ledger->setup.chain.path, what, call->episodes[0],
                   ee_digest_hex(&question).text);
}

json_t *ee_ledger_past_last_call(const ee_ledger *ledger, int64_t episode) {
    const ee_accounts *accounts = &ledger->accounts;
    const ee_model_costs costs = ee_accounts_spent(accounts, episode).costs;
    if (!accounts->provider || costs.calls + costs.refused_calls < accounts->budget.episode_calls) {
        return NULL;
    }
    return json_pack("{ss ss si si si}", "outcome", "budget_spent", "text", "", "charged", 0,
                     "tokens_left", 0, "dropped_blocks", 0);
}

/* Leaves *reply NULL if the model is to be asked. */
static ee_status answer_from_chain(ee_ledger *ledger, json_t **reply, const ee_model_call *call) {
    EE_TRY(recall(ledger, reply, call->chat ? "chat" : "request", call));
    *reply = *reply ? *reply : ee_ledger_past_last_call(ledger, call->episodes[0]);
    if (*reply) {
        return EE_OK;
    }
    const ee_provider *provider = ledger->setup.provider;
    if (ledger->setup.replay) {
        return fail_missing(ledger, "model call", call);
    }
    if (!provider) {
        return ee_fail(EE_LACKING, "model_missing", "this needs a model; give --provider FILE");
    }
    if (ledger->accounts.provider) {
        return EE_OK;
    }
    const ee_budget budget = ee_budget_of(ledger->setup.model, provider->kind->roomy);
    return ee_ledger_append(ledger, json_pack("{ss so so}", "kind", "terms", "budget",
                                              ee_budget_json(&budget), "provider",
                                              json_deep_copy(provider->identity)));
}

ee_status ee_ledger_call(ee_ledger *ledger, json_t **reply, const ee_model_call *call) {
    pthread_mutex_lock(&ledger->mutex);
    const ee_status status = answer_from_chain(ledger, reply, call);
    pthread_mutex_unlock(&ledger->mutex);
    return status != EE_OK || *reply ? status : ee_ledger_ask(ledger, reply, call);
}

ee_status ee_ledger_complete(ee_ledger *ledger, json_t **reply, int64_t episode,
                             const json_t *request) {
    *reply = NULL;
    EE_TRY(ee_json_locate(ee_request_check(request), "the request to the model", NULL));
    return ee_ledger_call(ledger, reply, &(ee_model_call){request, &episode, 1});
}

static ee_status take_note(ee_ledger *ledger, int64_t episode, const json_t *note) {
    json_auto_t *content = json_copy((json_t *)note);
    json_object_del(content, "host");
    const ee_model_call question = {content, &episode, 1};
    json_auto_t *recorded = NULL;
    EE_TRY(recall(ledger, &recorded, "note", &question));
    if (recorded) {
        return EE_OK;
    }
    if (ledger->setup.replay) {
        return fail_missing(ledger, "note", &question);
    }
    return ee_ledger_append(ledger, json_pack("{ss sI sO sO*}", "kind", "note", "episode",
                                              (json_int_t)episode, "note", content, "host",
                                              json_object_get(note, "host")));
}

ee_status ee_ledger_note(ee_ledger *ledger, int64_t episode, const json_t *note) {
    if (!json_is_object(note)) {
        return ee_fail(EE_BAD_INPUT, "receipt_malformed", "a note must be an object");
    }
    pthread_mutex_lock(&ledger->mutex);
    const ee_status status = take_note(ledger, episode, note);
    pthread_mutex_unlock(&ledger->mutex);
    return status;
}

ee_status ee_ledger_sync(ee_ledger *ledger) {
    if (!ledger) {
        return EE_OK;
    }
    pthread_mutex_lock(&ledger->mutex);
    const ee_status status = ledger->writer.open ? ee_receipts_sync(&ledger->writer) : EE_OK;
    pthread_mutex_unlock(&ledger->mutex);
    return status;
}

const ee_accounts *ee_ledger_accounts(const ee_ledger *ledger) {
    return &ledger->accounts;
}

const json_t *ee_ledger_identity(const ee_ledger *ledger) {
    return ledger->setup.provider ? ledger->setup.provider->identity : ledger->accounts.provider;
}

ee_status ee_ledger_check_used(ee_ledger *ledger) {
    pthread_mutex_lock(&ledger->mutex);
    const bool unused = json_object_size(ledger->recorded);
    pthread_mutex_unlock(&ledger->mutex);
    if (unused) {
        return ee_fail(EE_BAD_EVIDENCE, "receipt_unused",
                       "%s holds calls or notes that were not made again: it was edited, or the "
                       "agent does not do the same twice",
                       ledger->setup.chain.path);
    }
    return EE_OK;
}
