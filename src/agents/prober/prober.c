#include "agents/prober/choice.h"

#include <math.h>
#include <stdlib.h>

enum {
    NOT_JUDGED = 255
};

typedef struct prober {
    ee_agent base;
    const ee_judge *judge;
    ee_memory *memory;
    bool learning;
    uint8_t judged[EE_TRAIT_SETS][EE_ACT_COUNT]; /* promises, until the memory changes */

    uint8_t taught[EE_TRAIT_SETS][EE_ACT_COUNT]; /* this episode's outcomes, a bit each */
    uint8_t traits[EE_ID_COUNT];
    uint64_t waste;
    bool stale; /* the outlook is */
    ee_intent intent;
    ee_move move;
    ee_outlook outlook;
    ee_scene scene;
} prober;

/* A hundred steps on one floor are one piece of evidence, like one death. */
static ee_status teach(prober *self, uint8_t traits, ee_act act, ee_outcome outcome) {
    if (!self->learning || self->taught[traits][act] >> outcome & 1) {
        return EE_OK;
    }
    self->taught[traits][act] |= 1 << outcome;
    memset(self->judged, NOT_JUDGED, sizeof self->judged);
    self->stale = true;
    return self->judge->learn(self->memory, traits, act, outcome);
}

static ee_status observe(prober *self, const ee_turn *turn) {
    const ee_move *move = &self->move;
    ee_outcome outcome;
    EE_TRY(ee_scene_advance(&self->scene, &outcome, move, turn));
    self->waste += outcome == EE_OUTCOME_NOOP;
    /* The floor is not to blame when something else arrives there first. */
    if (outcome == EE_OUTCOME_UNKNOWN ||
        (outcome == EE_OUTCOME_NOOP && self->scene.board[move->cell] != move->subject)) {
        return EE_OK;
    }
    /* Nor is a thing when the hand was full. It counts as tried, so that the agent moves on. */
    const bool handicapped = move->act == EE_ACT_PICK && move->hand;
    const uint32_t triple = ee_triple(move->subject, move->act, handicapped ? 0 : move->hand);
    bool changed;
    EE_TRY(ee_counts_tally(&self->outlook.tally, &changed, triple, outcome));
    self->stale |= changed;
    return handicapped ? EE_OK : teach(self, self->traits[move->subject], move->act, outcome);
}

static void consult(prober *self) {
    for (int i = 0; i < self->scene.id_count; i++) {
        const uint8_t id = self->scene.ids[i];
        uint8_t *judged = self->judged[self->traits[id]];
        for (int act = 0; judged[EE_ACT_COUNT - 1] == NOT_JUDGED; act++) {
            judged[act] = self->judge->promise(self->memory, self->learning, self->traits[id], act);
        }
        memcpy(self->outlook.promises[id], judged, EE_ACT_COUNT);
    }
    ee_outlook_update(&self->outlook, &self->scene);
}

static ee_move decide(prober *self) {
    const ee_scene *scene = &self->scene;
    self->stale |= scene->roles_changed;
    if (self->stale || scene->layout_changed) {
        if (ee_traits_update(self->traits, scene) || self->stale) {
            consult(self);
        }
        self->intent = ee_outlook_choose(&self->outlook, scene);
        self->stale = false;
    }
    return ee_scene_aim(scene, self->intent);
}

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    prober *self = (prober *)agent;
    const ee_turn *turn = turns[0];
    if (turn->first) {
        EE_TRY(ee_scene_start(&self->scene, turn->observation));
        ee_counts_clear(&self->outlook.tally);
        memset(self->taught, 0, sizeof self->taught);
        self->waste = 0;
        self->stale = true;
    } else {
        EE_TRY(observe(self, turn));
    }
    /* The opening turn shows what moves. */
    const bool opening = turn->first && self->scene.body != EE_BODY_SLIDER;
    self->move = opening ? ee_move_plain(EE_BOARD_LEFT) : decide(self);
    memcpy(turn->action, &self->move.action, sizeof self->move.action);
    return EE_OK;
}

static ee_status end(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    prober *self = (prober *)agent;
    const ee_turn *turn = turns[0];
    EE_TRY(observe(self, turn));
    if (self->learning) {
        self->judge->finish(self->memory, turn->terminated && turn->reward <= 0);
    }
    turn->metrics[0] = (double)self->waste;
    return EE_OK;
}

static void close_agent(ee_agent *agent) {
    ee_counts_free(&((prober *)agent)->outlook.tally);
    free(agent);
}

ee_status ee_prober_describe(ee_agent_facts *facts, const json_t *entry) {
    (void)entry;
    return ee_metrics_add(&facts->metrics, "waste", 0, INFINITY);
}

ee_status ee_prober_open(ee_agent **out, const ee_judge *judge, const ee_agent_setup *setup) {
    static const ee_agent_methods methods = {.act = act, .close = close_agent, .end = end};
    prober *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    EE_AUTO(ee_agent_close) ee_agent *agent = &self->base;
    EE_TRY(ee_scene_open(&self->scene, setup));
    self->judge = judge;
    self->memory = setup->memory;
    self->learning = setup->memory && setup->learning;
    memset(self->judged, NOT_JUDGED, sizeof self->judged);
    *out = agent;
    agent = NULL;
    return EE_OK;
}
