#include "agents/explorer/explorer.h"

#include "agents/explorer/files.h"
#include "agents/explorer/plan.h"

#include <math.h>
#include <stdlib.h>

enum {
    WASTE,
    HARM_AUTO,
    HARM_PROBE,
    HARM_OTHER,
    QUERIES,
    ANSWERS,
    ANSWERS_HURT,
    ANSWERS_NOOP,
    METRIC_COUNT
};

static const ee_metric metrics[METRIC_COUNT] = {
    {"waste", 0, INFINITY},
    {"harm_auto", 0, 1, "harm from something that moves by itself"},
    {"harm_probe", 0, 1, "harm from trying something unknown"},
    {"harm_other", 0, 1, "all other harm, such as from something that it believed safe"},
    {"queries", 0, INFINITY},
    {"answers", 0, INFINITY},
    {"answers_hurt", 0, INFINITY},
    {"answers_noop", 0, INFINITY},
};

typedef struct explorer {
    ee_agent base;
    ee_roles *learner; /* or NULL */
    ee_counts shuffled;
    ee_beliefs beliefs;
    ee_move move;
    bool beliefs_changed;
    uint64_t waste;
    uint64_t queries[EE_OUTCOME_UNKNOWN + 1];
    ee_explorer_plan plan;
    ee_scene scene;
} explorer;

static ee_status observe(explorer *self, const ee_turn *turn) {
    const ee_move *move = &self->move;
    ee_outcome outcome;
    EE_TRY(ee_scene_advance(&self->scene, &outcome, move, turn));
    if (outcome == EE_OUTCOME_UNKNOWN) {
        return EE_OK;
    }
    const ee_attempt attempt = {move->subject, move->signature, move->act, move->hand, outcome};
    self->waste += outcome == EE_OUTCOME_NOOP;
    const uint32_t triple = ee_triple(move->subject, move->act, move->hand);
    EE_TRY(ee_counts_tally(&self->beliefs.tally, &self->beliefs_changed, triple, outcome));
    if (self->learner) {
        self->beliefs_changed = true;
        return ee_roles_learn(self->learner, attempt);
    }
    return EE_OK;
}

static ee_move decide(explorer *self) {
    const bool consult = self->beliefs_changed || self->scene.roles_changed;
    if (consult) {
        ee_explorer_consult(&self->plan, &self->beliefs, &self->scene);
        self->beliefs_changed = false;
    }
    if (consult || self->scene.layout_changed) {
        ee_explorer_choose(&self->plan, &self->beliefs, &self->scene);
    }
    for (size_t i = 0; i < EE_COUNT(self->queries); i++) {
        self->queries[i] += self->plan.queries[i];
    }
    return ee_scene_aim(&self->scene, self->plan.intent);
}

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    explorer *self = (explorer *)agent;
    const ee_turn *turn = turns[0];
    if (turn->first) {
        EE_TRY(ee_scene_start(&self->scene, turn->observation));
        ee_beliefs_start(&self->beliefs, turn->seed);
        self->beliefs_changed = true;
        self->waste = 0;
        memset(self->queries, 0, sizeof self->queries);
    } else {
        EE_TRY(observe(self, turn));
    }
    /* The opening turn shows what moves. */
    const bool opening = turn->first && self->scene.body != EE_BODY_SLIDER;
    self->move = opening ? ee_move_plain(EE_BOARD_LEFT) : decide(self);
    memcpy(turn->action, &self->move.action, sizeof self->move.action);
    return EE_OK;
}

static int blame(const explorer *self) {
    const ee_move *move = &self->move;
    if (move->act >= EE_ACT_COUNT) {
        return HARM_OTHER;
    }
    if (self->scene.things[move->subject].mover) {
        return HARM_AUTO;
    }
    const ee_belief belief = self->plan.beliefs[move->subject][move->act];
    return belief.outcome == EE_OUTCOME_UNKNOWN ? HARM_PROBE : HARM_OTHER;
}

static ee_status end(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    explorer *self = (explorer *)agent;
    const ee_turn *turn = turns[0];
    EE_TRY(observe(self, turn));
    uint64_t answers = 0;
    for (int outcome = 0; outcome < EE_OUTCOME_COUNT; outcome++) {
        answers += self->queries[outcome];
    }
    double values[METRIC_COUNT] = {
        [WASTE] = (double)self->waste,
        [QUERIES] = (double)(answers + self->queries[EE_OUTCOME_UNKNOWN]),
        [ANSWERS] = (double)answers,
        [ANSWERS_HURT] = (double)self->queries[EE_OUTCOME_HURT],
        [ANSWERS_NOOP] = (double)self->queries[EE_OUTCOME_NOOP],
    };
    values[blame(self)] = turn->terminated && turn->reward <= 0;
    memcpy(turn->metrics, values, sizeof values);
    return EE_OK;
}

static void close_agent(ee_agent *agent) {
    explorer *self = (explorer *)agent;
    ee_beliefs_free(&self->beliefs);
    ee_counts_free(&self->shuffled);
    free(self);
}

static ee_status take_advice(explorer *self, const json_t *entry, const ee_agent_setup *setup) {
    ee_beliefs *beliefs = &self->beliefs;
    const json_t *vetoes = json_object_get(entry, "vetoes");
    beliefs->vetoes = vetoes != NULL;
    beliefs->hurt_per_mille = (uint32_t)ee_json_int(vetoes, "hurt_per_mille", 0);
    beliefs->noop_per_mille = (uint32_t)ee_json_int(vetoes, "noop_per_mille", 0);
    ee_roles *roles = ee_roles_of(setup->memory);
    if (!roles) {
        return EE_OK;
    }
    const json_t *convincing = json_object_get(entry, "convincing");
    beliefs->convincing.count = (uint32_t)ee_json_int(convincing, "count", roles->convincing.count);
    beliefs->convincing.percent =
        (uint32_t)ee_json_int(convincing, "percent", roles->convincing.percent);
    beliefs->ignore_movers = ee_json_bool(entry, "ignore_movers", false);
    beliefs->memory = &roles->counts;
    self->learner = setup->learning ? roles : NULL;
    if (ee_json_bool(entry, "shuffle", false)) {
        beliefs->memory = &self->shuffled;
        return ee_roles_shuffle(&self->shuffled, &roles->counts, setup->seed);
    }
    return EE_OK;
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    static const ee_agent_methods methods = {.act = act, .close = close_agent, .end = end};
    explorer *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    EE_AUTO(ee_agent_close) ee_agent *agent = &self->base;
    EE_TRY(ee_scene_open(&self->scene, setup));
    EE_TRY(take_advice(self, entry, setup));
    *out = agent;
    agent = NULL;
    return EE_OK;
}

static ee_status check_advice(const json_t *entry) {
    static const char *const needing_memory[] = {"convincing", "ignore_movers", "shuffle"};
    const bool has_memory = json_object_get(entry, "memory") != NULL;
    for (size_t i = 0; i < EE_COUNT(needing_memory); i++) {
        if (!has_memory && json_object_get(entry, needing_memory[i])) {
            return ee_at(needing_memory[i],
                         ee_fail(EE_BAD_INPUT, "missing_key",
                                 "this changes how an arm reads its memory, and there is none; "
                                 "add \"memory\" or leave it out"));
        }
    }
    const json_t *vetoes = json_object_get(entry, "vetoes");
    if (vetoes && has_memory) {
        return ee_at("vetoes", ee_fail(EE_BAD_INPUT, "conflicting_keys",
                                       "vetoes stand in for a memory; keep one of the two"));
    }
    if (ee_json_int(vetoes, "hurt_per_mille", 0) + ee_json_int(vetoes, "noop_per_mille", 0) >
        1000) {
        return ee_at("vetoes", ee_fail(EE_BAD_INPUT, "out_of_range",
                                       "the two rates add up to more than 1000; lower one"));
    }
    return EE_OK;
}

static ee_status describe(ee_agent_facts *facts, const json_t *entry) {
    EE_TRY(check_advice(entry));
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        EE_TRY(ee_metrics_add(&facts->metrics, metrics[i].name, metrics[i].low, metrics[i].high));
        facts->metrics.items[facts->metrics.count - 1].meaning = metrics[i].meaning;
    }
    return EE_OK;
}

static const ee_field convincing_fields[] = {
    {"count", EE_FIELD_INT, false, 1, 1000000},
    {"percent", EE_FIELD_INT, false, 1, 100},
    {0},
};

static const ee_field veto_fields[] = {
    {"hurt_per_mille", EE_FIELD_INT, true, 0, 1000},
    {"noop_per_mille", EE_FIELD_INT, true, 0, 1000},
    {0},
};

static const ee_field fields[] = {
    {"agent", EE_FIELD_TEXT, true},
    {"convincing", EE_FIELD_OBJECT, .fields = convincing_fields},
    {"ignore_movers", EE_FIELD_BOOL},
    {"shuffle", EE_FIELD_BOOL},
    {"vetoes", EE_FIELD_OBJECT, .fields = veto_fields},
    {0},
};

const ee_agent_kind ee_explorer_agent = {
    .key = "agent",
    .id = "explorer",
    .summary = "probes the nearest unknown on a board, advised by a role memory",
    .fields = fields,
    .rules = 1,
    .describe = describe,
    .open = open_agent,
    .open_memory = ee_roles_open,
};
