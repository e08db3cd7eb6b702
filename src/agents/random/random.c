#include "agents/random/random.h"

#include <stdlib.h>

typedef struct random_agent {
    ee_agent base;
    const ee_space *actions;
    ee_mt19937 generator;
    /* Seeding costs more than a short episode, and a public seed is often the same for all. */
    ee_mt19937 seeded;
    uint64_t seed;
    bool has_seed;
} random_agent;

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    random_agent *self = (random_agent *)agent;
    const ee_turn *turn = turns[0];
    if (turn->first) {
        if (!self->has_seed || self->seed != turn->seed) {
            ee_mt19937_seed(&self->seeded, turn->seed);
            self->seed = turn->seed;
            self->has_seed = true;
        }
        self->generator = self->seeded;
    }
    ee_space_sample(self->actions, turn->action, &self->generator);
    return EE_OK;
}

static void close_agent(ee_agent *agent) {
    free(agent);
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    (void)entry;
    static const ee_agent_methods methods = {.act = act, .close = close_agent};
    random_agent *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    self->actions = setup->action_space;
    *out = &self->base;
    return EE_OK;
}

static const ee_field fields[] = {{"agent", EE_FIELD_TEXT, true}, {0}};

const ee_agent_kind ee_random_agent = {
    .key = "agent",
    .id = "random",
    .summary = "a uniform draw from any action space",
    .fields = fields,
    .rules = 1,
    .open = open_agent,
};
