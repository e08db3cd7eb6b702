/* What a loop does for its agent: model calls and notes, through the cell's ledger. */
#include "cell/lane.h"
#include "llm/chat.h"

#include <stdlib.h>

typedef struct ee_loop_service {
    ee_service service;
    ee_loop *loop;
    bool replay;
    pthread_mutex_t opening;
    ee_calls calls;
} ee_loop_service;

/* Most agents never ask, and so leave no chain and no key. */
static ee_status open_ledger(ee_loop_service *self) {
    ee_loop *loop = self->loop;
    ee_status status = EE_OK;
    pthread_mutex_lock(&self->opening);
    if (!self->calls.ledger) {
        status = self->replay ? ee_calls_replay(&self->calls, loop->runtime, &loop->cell)
                              : ee_calls_open(&self->calls, loop->runtime, &loop->cell);
    }
    pthread_mutex_unlock(&self->opening);
    return status;
}

static int64_t episode_of(ee_service *service, uint32_t lane) {
    return (int64_t)(((ee_loop_service *)service)->loop->round->first + lane);
}

static ee_status check_request(const ee_model_call *asked) {
    if (asked->chat) {
        return EE_OK;
    }
    EE_TRY(ee_request_check(asked->request));
    /* The wire bounds the depth of the others. */
    return asked->beside ? ee_chat_check_schema(asked->request) : EE_OK;
}

static ee_status call(ee_service *service, json_t **reply, const ee_model_call *asked) {
    ee_loop_service *self = (ee_loop_service *)service;
    if (!ee_calls_model(self->loop->runtime->protocol, &self->loop->cell)) {
        return ee_fail(EE_AGENT_FAILED, "model_not_allowed",
                       "the agent asked for the model, but its arm has no \"model\"");
    }
    if (ee_json_locate(check_request(asked), "the request to the model", NULL) != EE_OK) {
        return ee_fail(EE_AGENT_FAILED, "model_bad_request", "%s", ee_last_error_message());
    }
    ee_status status = open_ledger(self);
    status = status == EE_OK ? ee_ledger_call(self->calls.ledger, reply, asked) : status;
    /* The request is sound, so this is a fault of our files, and nothing to tell the agent. */
    return status == EE_BAD_INPUT ? EE_LACKING : status;
}

static ee_status complete(ee_service *service, json_t **reply, uint32_t lane,
                          const json_t *request) {
    const int64_t episode = episode_of(service, lane);
    return call(service, reply, &(ee_model_call){request, &episode, 1});
}

static ee_status note(ee_service *service, uint32_t lane, const json_t *content) {
    ee_loop_service *self = (ee_loop_service *)service;
    EE_TRY(open_ledger(self));
    return ee_ledger_note(self->calls.ledger, episode_of(service, lane), content);
}

ee_status ee_loop_serve(ee_loop *loop, bool replay) {
    EE_NEW(loop->service, 1);
    loop->service->service = (ee_service){complete, note, episode_of, call};
    loop->service->loop = loop;
    loop->service->replay = replay;
    loop->setup.service = &loop->service->service;
    /* A crash may have left a call open, whether or not the agent asks again. */
    return ee_calls_exist(loop->runtime, &loop->cell) ? open_ledger(loop->service) : EE_OK;
}

ee_ledger *ee_loop_ledger(const ee_loop *loop) {
    if (!loop->service) {
        return NULL;
    }
    pthread_mutex_lock(&loop->service->opening);
    ee_ledger *ledger = loop->service->calls.ledger;
    pthread_mutex_unlock(&loop->service->opening);
    return ledger;
}

void ee_loop_close_service(ee_loop *loop) {
    if (loop->service) {
        ee_calls_close(&loop->service->calls);
    }
    free(loop->service);
}
