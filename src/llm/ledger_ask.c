/* One new call: fitting its prompt, waiting for its turn, reserving, trying, and settling. */
#include "base/clock.h"
#include "llm/ledger_state.h"

typedef struct pending_call {
    ee_ledger *ledger;
    const ee_model_call *asked;
    int64_t episode;
    ee_inference inference;
    size_t dropped;
    json_t *receipt; /* while it is open */
    json_t *reply;   /* as the caller gets it */
    double money;
} pending_call;

static void free_call(pending_call *self) {
    json_decref(self->inference.messages);
    json_decref(self->inference.ids);
    json_decref(self->receipt);
    json_decref(self->reply);
}

static ee_status count_without(pending_call *self, size_t dropped) {
    ee_provider *provider = self->ledger->setup.provider;
    ee_inference *inference = &self->inference;
    json_decref(inference->messages);
    inference->messages = ee_request_messages(inference->request, dropped);
    if (!inference->messages) {
        return ee_fail_memory();
    }
    if (inference->request.estimated) {
        inference->prompt_tokens = ee_request_estimate(inference->request, inference->messages);
        return EE_OK;
    }
    for (ee_backoff backoff = {0};;) {
        json_decref(inference->ids);
        inference->ids = NULL;
        inference->prompt_tokens = 0;
        const ee_status status = provider->kind->count(provider, inference);
        if (status != EE_TURNED_AWAY) {
            return status;
        }
        EE_TRY(ee_provider_back_off(provider, &backoff));
    }
}

/* Drops the fewest old blocks that make the prompt fit, or all of them if none do. With "trim" they
 * go so many at a time, so that the prompt's start stays the same for many calls. */
static ee_status fit_prompt(pending_call *self, int64_t room) {
    const ee_budget *budget = &self->ledger->accounts.budget;
    EE_TRY(count_without(self, 0));
    if (self->inference.prompt_tokens <= room) {
        return EE_OK;
    }
    const size_t count = ee_request_block_count(self->inference.request, budget);
    size_t too_few = 0;
    self->dropped = count;
    while (self->dropped - too_few > 1) {
        const size_t middle = (too_few + self->dropped) / 2;
        EE_TRY(count_without(self, middle));
        if (self->inference.prompt_tokens <= room) {
            self->dropped = middle;
        } else {
            too_few = middle;
        }
    }
    const size_t step = budget->trim ? (size_t)budget->trim : 1;
    const size_t rounded = (self->dropped + step - 1) / step * step;
    self->dropped = rounded < count ? rounded : count;
    return count ? count_without(self, self->dropped) : EE_OK;
}

/* What the episode has left, once the calls under way can no longer decide this one's fate. */
static int64_t await_budget(const pending_call *self) {
    ee_ledger *ledger = self->ledger;
    const ee_budget *budget = &ledger->accounts.budget;
    const ee_request request = self->inference.request;
    const int64_t wanted = self->inference.prompt_tokens +
                           ee_request_choices(request) * ee_request_max_tokens(request, budget);
    for (;;) {
        const ee_spending spent = ee_accounts_spent(&ledger->accounts, self->episode);
        const int64_t left =
            budget->episode_tokens - spent.costs.charged_tokens - spent.held_tokens;
        const int64_t calls = spent.costs.calls + spent.costs.refused_calls + spent.open_calls;
        if (!spent.open_calls || ledger->broken ||
            (wanted <= left && calls < budget->episode_calls)) {
            return left;
        }
        pthread_cond_wait(&ledger->settled, &ledger->mutex);
    }
}

static ee_status write_call(pending_call *self, int64_t reserved) {
    ee_ledger *ledger = self->ledger;
    const ee_model_call *asked = self->asked;
    json_decref(self->receipt);
    self->receipt =
        json_pack("{ss sI so* sO sI sI sI}", "kind", "call", "episode", (json_int_t)self->episode,
                  "id", asked->beside ? json_integer(ledger->accounts.next_id) : NULL,
                  asked->chat ? "chat" : "request", asked->request, "dropped_blocks",
                  (json_int_t)self->dropped, "prompt_tokens",
                  (json_int_t)self->inference.prompt_tokens, "reserved", (json_int_t)reserved);
    return ee_ledger_append(ledger, json_incref(self->receipt));
}

/* Gives the call a reply at once if the budget has no room for it. */
static ee_status reserve(pending_call *self) {
    ee_ledger *ledger = self->ledger;
    const ee_accounts *accounts = &ledger->accounts;
    ee_inference *inference = &self->inference;
    const int64_t left = await_budget(self);
    if (ledger->broken || (self->asked->abandoned && *self->asked->abandoned)) {
        return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while waiting for the model");
    }
    self->reply = ee_ledger_past_last_call(ledger, self->episode);
    if (self->reply) {
        return EE_OK;
    }
    const int64_t prompt = inference->prompt_tokens;
    const int64_t reserved =
        prompt ? ee_request_reservation(inference->request, &accounts->budget, left, prompt) : 0;
    inference->max_tokens = (reserved - prompt) / ee_request_choices(inference->request);
    inference->number = (uint64_t)accounts->costs.calls + json_object_size(accounts->open_calls);
    EE_TRY(write_call(self, reserved));
    if (reserved) {
        return EE_OK;
    }
    json_auto_t *refusal = ee_bare_reply(ee_accounts_refusal(accounts, self->receipt));
    if (self->asked->refusal) {
        json_object_set_new(refusal, "detail", ee_json_printable(self->asked->refusal));
    }
    ledger->broken = ee_ledger_settle(ledger, &self->reply, self->receipt, refusal, 0);
    return ledger->broken;
}

/* Nobody has seen a reply to a try that failed, so it costs nothing and may be made again. */
static ee_status withdraw(const pending_call *self) {
    const ee_error cause = *ee_last_error();
    EE_TRY(ee_ledger_append(self->ledger,
                            json_pack("{ss sI sO* ss}", "kind", "withdrawal", "episode",
                                      (json_int_t)self->episode, "id",
                                      json_object_get(self->receipt, "id"), "cause", cause.code)));
    *ee_last_error() = cause;
    return EE_OK;
}

/* A call made in turn is on disk before the model sees it, so that not even a power cut buys a
 * free try. Those side by side outlive our crash at once, and a power cut after their episode. */
static ee_status sync_in_turn(const pending_call *self) {
    return self->asked->beside ? EE_OK : ee_ledger_sync(self->ledger);
}

static ee_status reserve_locked(pending_call *self) {
    pthread_mutex_lock(&self->ledger->mutex);
    const ee_status status = reserve(self);
    pthread_mutex_unlock(&self->ledger->mutex);
    return status;
}

static ee_status try_once(pending_call *self) {
    ee_ledger *ledger = self->ledger;
    ee_provider *provider = ledger->setup.provider;
    EE_TRY(reserve_locked(self));
    if (self->reply) {
        return EE_OK;
    }
    json_auto_t *reply = NULL;
    ee_status status = sync_in_turn(self);
    const double start = ee_seconds();
    status = status == EE_OK ? provider->kind->infer(provider, &reply, &self->inference) : status;
    const double end = ee_seconds();
    if (status == EE_OK) {
        const ee_model_costs costs = ee_reply_costs(self->receipt, reply);
        self->money = ee_model_costs_money(&costs, provider->identity);
        provider->served_at = end;
    }
    pthread_mutex_lock(&ledger->mutex);
    const ee_status kept =
        status == EE_OK ? ee_ledger_settle(ledger, &self->reply, self->receipt, reply, end - start)
                        : withdraw(self);
    ledger->broken = kept == EE_OK ? ledger->broken : kept;
    pthread_cond_broadcast(&ledger->settled);
    pthread_mutex_unlock(&ledger->mutex);
    EE_TRY(kept);
    EE_TRY(status);
    return sync_in_turn(self);
}

static ee_status try_until_served(pending_call *self) {
    for (ee_backoff backoff = {0};;) {
        const ee_status status = try_once(self);
        if (status != EE_TURNED_AWAY) {
            return status;
        }
        EE_TRY(ee_provider_back_off(self->ledger->setup.provider, &backoff));
    }
}

/* A call keeps its place while it backs off, which eases a server that is busy. */
static ee_status queue_and_try(pending_call *self, int64_t reservation) {
    ee_provider *provider = self->ledger->setup.provider;
    const int64_t prompt = self->inference.prompt_tokens;
    /* Where the prompt is only estimated, each of its bytes may turn out to be a token. */
    const int64_t margin = self->inference.request.estimated ? (EE_TOKEN_BYTES - 1) * prompt : 0;
    const ee_demand demand = {
        reservation + margin,
        ee_provider_price(provider->identity, prompt + margin, reservation - prompt)};
    EE_TRY(ee_queue_enter(&provider->queue, demand, provider->host->stop));
    const ee_status status = try_until_served(self);
    ee_queue_leave(&provider->queue, demand, self->money);
    return status;
}

ee_status ee_ledger_ask(ee_ledger *ledger, json_t **out, const ee_model_call *call) {
    const ee_accounts *accounts = &ledger->accounts;
    const ee_budget *budget = &accounts->budget;
    const ee_request request = ee_accounts_request(accounts, call->request, call->chat);
    EE_AUTO(free_call)
    pending_call self = {ledger, call, call->episodes[0], {request, .seconds = budget->seconds}};
    pthread_mutex_lock(&ledger->mutex);
    const int64_t left =
        budget->episode_tokens - ee_accounts_spent(accounts, self.episode).costs.charged_tokens;
    pthread_mutex_unlock(&ledger->mutex);

    const ee_status counted =
        call->refusal ? EE_OK : fit_prompt(&self, ee_request_room(request, budget, left));
    if (counted != EE_OK && counted != EE_BAD_INPUT) {
        return counted;
    }
    const int64_t prompt = self.inference.prompt_tokens;
    const int64_t reservation = prompt ? ee_request_reservation(request, budget, left, prompt) : 0;
    const ee_status status =
        reservation ? queue_and_try(&self, reservation) : reserve_locked(&self);
    *out = status == EE_OK ? json_incref(self.reply) : NULL;
    return status;
}
