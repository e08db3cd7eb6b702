#include "agents/random/random.h"

#include <stdlib.h>

typedef struct random_agent {
    ee_agent base;
    const ee_space *actions;
    const ee_space *mask; /* of the observation, or NULL */
    ee_mt19937 generator;
    /* Seeding costs more than a short episode, and a public seed is often the same for all. */
    ee_mt19937 seeded;
    uint64_t seed;
    bool has_seed;
} random_agent;

/* Gymnasium's convention: a flag for each value of the action, or of its first element. */
static const ee_space *find_mask(const ee_agent_setup *setup) {
    const ee_space *mask = ee_space_child(setup->observation_space, "action_mask");
    const ee_space *actions = setup->action_space;
    const bool discrete =
        actions->type == EE_SPACE_DISCRETE || actions->type == EE_SPACE_MULTI_DISCRETE;
    return mask && discrete && (double)mask->elements == actions->high[0] - actions->low[0] + 1
               ? mask
               : NULL;
}

static void draw_offered(random_agent *self, const ee_turn *turn) {
    const char *flags = (const char *)turn->observation + self->mask->offset;
    uint32_t offered = 0;
    for (size_t i = 0; i < self->mask->elements; i++) {
        if (ee_element_get(self->mask->dtype, flags, i) != 0 &&
            ee_mt19937_below(&self->generator, ++offered) == 0) {
            ee_element_set(self->actions->dtype, turn->action, 0,
                           self->actions->low[0] + (double)i);
        }
    }
}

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
    if (self->mask) {
        draw_offered(self, turn);
    }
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
    self->mask = find_mask(setup);
    *out = &self->base;
    return EE_OK;
}

static const ee_field fields[] = {{"agent", EE_FIELD_TEXT, true}, {0}};

const ee_agent_kind ee_random_agent = {
    .key = "agent",
    .id = "random",
    .summary = "a uniform draw from any action space, within the observation's action_mask",
    .fields = fields,
    .rules = 1,
    .open = open_agent,
};
