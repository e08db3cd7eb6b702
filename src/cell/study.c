#include "cell/study.h"

#include "cell/lane.h"

#include <stdlib.h>

typedef struct practice {
    ee_practice base;
    ee_agent agent;
    ee_practice_agent *act;
    void *user;
    ee_protocol protocol;
    ee_runtime runtime;
    ee_named_world world;
    ee_loop loop;
} practice;

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    const practice *self = (practice *)((char *)agent - offsetof(practice, agent));
    return self->act(self->user, turns[0]);
}

static ee_status end(ee_agent *agent, ee_turn *const *turns, size_t count) {
    return turns[0]->terminated || turns[0]->truncated ? act(agent, turns, count) : EE_OK;
}

static void keep_agent(ee_agent *agent) {
    (void)agent;
}

static ee_status play(ee_practice *base, uint64_t seed, ee_practice_agent *agent, void *user) {
    practice *self = (practice *)base;
    self->act = agent;
    self->user = user;
    self->loop.agent = &self->agent;
    EE_TRY(ee_loop_play(&self->loop, &(ee_round){.count = 1, .seeds = &seed, .unrecorded = true}));
    const ee_episode *played = self->loop.played.items;
    if (played->failure[0]) {
        return ee_fail(EE_AGENT_FAILED, played->failure, "%s", ee_buffer_string(&played->detail));
    }
    return EE_OK;
}

static void close_practice(ee_practice *base) {
    ee_loop_close(&((practice *)base)->loop);
    free(base);
}

ee_status ee_practice_open(ee_practice **out, const ee_world_kind *kind, const json_t *entry,
                           const ee_host *host) {
    static const ee_agent_methods methods = {.act = act, .end = end, .close = keep_agent};
    static const ee_agent_kind own_agent = {0};
    static const ee_player player = {.name = "", .kind = &own_agent, .width = 1};
    practice *self;
    EE_NEW(self, 1);
    self->base = (ee_practice){.play = play, .close = close_practice};
    *out = &self->base;
    self->agent.methods = &methods;
    self->protocol.step_limit = UINT32_MAX;
    self->runtime.protocol = &self->protocol;
    self->runtime.host = *host;
    self->world = (ee_named_world){"", entry, kind};
    EE_TRY(kind->describe(&self->world.facts, entry));
    EE_TRY(ee_loop_open(&self->loop, &self->runtime,
                        &(ee_cell){.world = &self->world, .player = &player}));
    self->base.world = self->loop.world;
    return EE_OK;
}

static ee_status open_ledger(ee_study_context *context, ee_ledger **out) {
    ee_study_service *self = (ee_study_service *)context;
    EE_TRY((context->play ? ee_calls_open : ee_calls_replay)(&self->calls, self->runtime, NULL));
    *out = self->calls.ledger;
    return EE_OK;
}

static ee_status seeds(ee_study_context *context, uint64_t *world, uint64_t *agent,
                       const ee_cell *cell, size_t episode) {
    const ee_runtime *runtime = ((ee_study_service *)context)->runtime;
    uint64_t stream;
    EE_TRY(ee_world_seed(world, &runtime->seeds, cell, episode));
    EE_TRY(ee_agent_stream(&stream, &runtime->seeds, cell));
    *agent = ee_agent_seed(cell, stream, episode, *world);
    return EE_OK;
}

static ee_status await(ee_study_context *context, ee_task *task, void *user) {
    return ee_pool_run(&((ee_study_service *)context)->runtime->pool, 1, task, user);
}

ee_status ee_study_service_open(ee_study_service *service, const ee_runtime *runtime,
                                const json_t *lock) {
    service->runtime = (ee_runtime *)runtime;
    service->context = (ee_study_context){.protocol = runtime->protocol,
                                          .host = &runtime->host,
                                          .folder = runtime->folder,
                                          .lock = lock,
                                          .open_ledger = open_ledger,
                                          .open_practice = ee_practice_open,
                                          .seeds = seeds,
                                          .await = await};
    return ee_json_digest(&service->context.lock_digest, lock, EE_JSON_PRETTY);
}

void ee_study_service_close(ee_study_service *service) {
    ee_calls_close(&service->calls);
}

ee_status ee_study_verify(ee_study_findings *out, const ee_runtime *runtime, const json_t *lock) {
    if (!runtime->protocol->study) {
        return EE_OK;
    }
    EE_AUTO(ee_study_service_close) ee_study_service service = {0};
    EE_TRY(ee_study_service_open(&service, runtime, lock));
    return runtime->protocol->study->verify(out, &service.context);
}
