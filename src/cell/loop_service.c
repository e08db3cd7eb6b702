/* What a loop does for its agent: model calls and notes, through the cell's ledger. */
#include "cell/lane.h"

#include <stdlib.h>

typedef struct ee_loop_service {
    ee_service service;
    ee_loop *loop;
    bool replay;
    ee_calls calls;
} ee_loop_service;

/* Most agents never ask, and so leave no chain and no key. */
static ee_status open_ledger(ee_loop_service *self) {
    ee_loop *loop = self->loop;
    if (self->calls.ledger) {
        return EE_OK;
    }
    return self->replay ? ee_calls_replay(&self->calls, loop->venue, &loop->cell)
                        : ee_calls_open(&self->calls, loop->venue, &loop->cell);
}

static int64_t episode_of(const ee_loop_service *self, uint32_t lane) {
    return (int64_t)(self->loop->round->first + lane);
}

/* Yields `status`. What a replay found no receipt for is kept, to tell one try from the next. */
static ee_status keep_unanswered(const ee_loop_service *self, ee_status status,
                                 const json_t *question) {
    if (status == EE_BAD_EVIDENCE) {
        ee_digest digest;
        EE_TRY(ee_receipt_content(&digest, question));
        ee_hash_add(&self->loop->strayed, &digest, sizeof digest);
    }
    return status;
}

static ee_status complete(ee_service *service, json_t **reply, uint32_t lane,
                          const json_t *request) {
    ee_loop_service *self = (ee_loop_service *)service;
    if (!ee_calls_model(self->loop->venue->protocol, &self->loop->cell)) {
        return ee_fail(EE_AGENT_FAILED, "model_not_allowed",
                       "the agent asked for the model, but its arm has no \"model\"");
    }
    if (ee_json_locate(ee_request_check(request), "the request to the model", NULL) != EE_OK) {
        const ee_error fault = *ee_last_error();
        return ee_fail(EE_AGENT_FAILED, "model_bad_request", "%s", fault.message);
    }
    EE_TRY(open_ledger(self));
    return keep_unanswered(
        self, ee_ledger_complete(self->calls.ledger, reply, episode_of(self, lane), request),
        request);
}

static ee_status note(ee_service *service, uint32_t lane, const json_t *content) {
    ee_loop_service *self = (ee_loop_service *)service;
    EE_TRY(open_ledger(self));
    return keep_unanswered(
        self, ee_ledger_note(self->calls.ledger, episode_of(self, lane), content), content);
}

ee_status ee_loop_serve(ee_loop *loop, bool replay) {
    EE_NEW(loop->service, 1);
    loop->service->service = (ee_service){complete, note};
    loop->service->loop = loop;
    loop->service->replay = replay;
    loop->setup.service = &loop->service->service;
    /* A crash may have left a call open, whether or not the agent asks again. */
    return ee_calls_exist(loop->venue, &loop->cell) ? open_ledger(loop->service) : EE_OK;
}

ee_ledger *ee_loop_ledger(const ee_loop *loop) {
    return loop->service ? loop->service->calls.ledger : NULL;
}

void ee_loop_close_service(ee_loop *loop) {
    if (loop->service) {
        ee_calls_close(&loop->service->calls);
    }
    free(loop->service);
}
