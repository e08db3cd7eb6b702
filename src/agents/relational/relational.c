#include "agents/relational/relational.h"

#include "agents/relational/lessons.h"

static ee_promise promise(const ee_memory *memory, bool learning, uint8_t traits, ee_act act) {
    if (!memory) {
        return EE_PROMISE_NEW;
    }
    const ee_promise judged = ee_lessons_judge((const ee_lessons *)memory, traits, act);
    /* Only a learner has anything to gain from a likely death. */
    return learning || judged < EE_PROMISE_SUSPECT ? judged : EE_PROMISE_BARRED;
}

static ee_status learn(ee_memory *memory, uint8_t traits, ee_act act, ee_outcome outcome) {
    return ee_lessons_add((ee_lessons *)memory, traits, act, outcome, 1);
}

static void finish(ee_memory *memory, bool harmed) {
    ee_lessons *lessons = (ee_lessons *)memory;
    lessons->episodes++;
    lessons->deaths += harmed;
}

static ee_status open_agent(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    (void)entry;
    static const ee_judge judge = {.promise = promise, .learn = learn, .finish = finish};
    return ee_prober_open(out, &judge, setup);
}

static const ee_field fields[] = {{"agent", EE_FIELD_TEXT, true}, {0}};

const ee_agent_kind ee_relational_agent = {
    .key = "agent",
    .id = "relational",
    .summary = "learns what things on a board do from traits that survive new ids and sizes",
    .fields = fields,
    .rules = 1,
    .describe = ee_prober_describe,
    .open = open_agent,
    .open_memory = ee_lessons_open,
};
