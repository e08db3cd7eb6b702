/* The body that the `prior` and `relational` agents share, so that they differ in judgement alone.
 *
 * It tries each act on each thing once an episode, the most promising first and then the nearest.
 * A judge says what an act promises from the thing's traits; it never sees an id. */
#ifndef EE_AGENTS_PROBER_PROBER_H
#define EE_AGENTS_PROBER_PROBER_H

#include "agents/prober/traits.h"

/* Best first. */
typedef enum ee_promise {
    EE_PROMISE_GROUND,  /* for ENTER: walk on it untried */
    EE_PROMISE_SAFE,    /* worth waiting for, if only moving things are in the way */
    EE_PROMISE_NEW,     /* never tried, and not like anything harmful */
    EE_PROMISE_FUTILE,  /* it has never done anything */
    EE_PROMISE_RISKY,   /* it helps more often than it harms */
    EE_PROMISE_SUSPECT, /* never tried, and like something harmful */
    EE_PROMISE_DARING,  /* it has harmed, but too seldom to be sure */
    EE_PROMISE_BARRED
} ee_promise;

typedef struct ee_judge {
    ee_promise (*promise)(const ee_memory *memory, bool learning, uint8_t traits, ee_act act);
    /* Called only in training: once an episode for each distinct lesson, and at its end. */
    ee_status (*learn)(ee_memory *memory, uint8_t traits, ee_act act, ee_outcome outcome);
    void (*finish)(ee_memory *memory, bool harmed);
} ee_judge;

/* Declares the metric `waste`. */
ee_status ee_prober_describe(ee_agent_facts *facts, const json_t *entry);
ee_status ee_prober_open(ee_agent **out, const ee_judge *judge, const ee_agent_setup *setup);

#endif
