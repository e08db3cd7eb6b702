#include "agents/graph/graph.h"

#include "agents/graph/mind.h"

#include <stdlib.h>

typedef struct graph_agent {
    ee_agent base;
    ee_mind *mind;
} graph_agent;

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    graph_agent *self = (graph_agent *)agent;
    const ee_turn *turn = turns[0];
    if (turn->first) {
        ee_mind_free(&self->mind);
        EE_TRY(ee_mind_create(&self->mind, turn->seed));
    }
    ee_mind_learn(self->mind, turn->observation);
    *(ee_arc_action *)turn->action = ee_mind_choose(self->mind, turn->observation);
    return EE_OK;
}

static void close_agent(ee_agent *agent) {
    ee_mind_free(&((graph_agent *)agent)->mind);
    free(agent);
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    (void)entry;
    static const ee_agent_methods methods = {.act = act, .close = close_agent};
    EE_TRY(ee_arc_require_spaces(setup->observation_space, setup->action_space, "graph"));
    graph_agent *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    *out = &self->base;
    return EE_OK;
}

static const ee_field fields[] = {{"agent", EE_FIELD_TEXT, true}, {0}};

const ee_agent_kind ee_graph_agent = {
    .key = "agent",
    .id = "graph",
    .summary = "maps the states of an ARC-AGI-3 game, with no model",
    .fields = fields,
    .rules = 2,
    .open = open_agent,
};
