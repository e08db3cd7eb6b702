/* The learner's senses: an observation as a view and a line of text. No other file of the learner
 * knows how an observation is laid out. */
#ifndef EE_AGENTS_LEARNER_SENSES_H
#define EE_AGENTS_LEARNER_SENSES_H

#include "contract/agent.h"

/* Any other action works on the square ahead and the hand, if at all. */
enum {
    EE_GO_LEFT,
    EE_GO_RIGHT,
    EE_GO_FORWARD,
    EE_LEARNER_ACTIONS = 16
};

/* Opaque codes. Three zeros are unseen. */
typedef struct ee_sight {
    uint8_t kind, colour, state;
} ee_sight;

typedef struct ee_grid_senses {
    const ee_space *image, *mission;
    int actions;
} ee_grid_senses;

/* It points into the observation. */
typedef struct ee_percept {
    int depth, reach;    /* how far the view goes ahead, and to each side */
    const ee_sight *own; /* the agent's square, which shows what it carries */
    const char *mission;
    size_t letters;
} ee_percept;

/* Refuses other spaces than a partial view with a mission (agent_unsuited). */
ee_status ee_grid_senses_open(ee_grid_senses *out, const ee_agent_setup *setup);
ee_percept ee_grid_senses_read(const ee_grid_senses *senses, const void *observation);

static inline ee_sight ee_percept_at(const ee_percept *percept, int ahead, int right) {
    return percept->own[right * (percept->depth + 1) - ahead];
}

static inline bool ee_sight_equal(ee_sight a, ee_sight b) {
    return a.kind == b.kind && a.colour == b.colour && a.state == b.state;
}

static inline bool ee_sight_seen(ee_sight sight) {
    return sight.kind | sight.colour | sight.state;
}

#endif
