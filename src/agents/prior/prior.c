/* The control with no memory: it walks on the id under its feet, and touches only ids that fill
 * exactly one cell. */
#include "agents/prober/prober.h"

static ee_promise promise(const ee_memory *memory, bool learning, uint8_t traits, ee_act act) {
    (void)memory;
    (void)learning;
    if (traits & EE_TRAIT_UNDERFOOT) {
        return act == EE_ACT_ENTER ? EE_PROMISE_GROUND : EE_PROMISE_BARRED;
    }
    return traits & EE_TRAIT_LONE ? EE_PROMISE_SAFE : EE_PROMISE_BARRED;
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    (void)entry;
    static const ee_judge judge = {.promise = promise};
    return ee_prober_open(out, &judge, setup);
}

static const ee_field fields[] = {{"agent", EE_FIELD_TEXT, true}, {0}};

const ee_agent_kind ee_prior_agent = {
    .key = "agent",
    .id = "prior",
    .summary = "a fixed rule for boards: walk on what is underfoot, touch only lone things",
    .fields = fields,
    .rules = 1,
    .describe = ee_prober_describe,
    .open = open_agent,
};
