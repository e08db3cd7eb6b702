/* What acts on things do. A *look* is a kind in a state, whatever its colour. A rule is kept for
 * each action, look ahead and *hand*: 0 if it is empty, else twice the look that it holds, plus 1
 * if the two colours match. */
#ifndef EE_AGENTS_LEARNER_RULES_H
#define EE_AGENTS_LEARNER_RULES_H

#include "agents/learner/senses.h"

enum {
    EE_LOOKS = 32, /* 0 is unseen, and the last stands for all that come after it too */
    EE_HANDS = 2 * EE_LOOKS
};

typedef enum ee_act_effect {
    EE_DOES_NOTHING,
    EE_DOES_MOVE,
    EE_DOES_TAKE,
    EE_DOES_PUT,
    EE_DOES_CHANGE, /* the thing's state */
    EE_DOES_REMOVE, /* the thing, which may leave another */
    EE_DOES_COUNT
} ee_act_effect;

typedef struct ee_act_rule {
    uint32_t tries, works, wins, deaths;
    uint8_t effect, result; /* when it last worked; the look that it left ahead */
} ee_act_rule;

typedef struct ee_look {
    uint8_t kind, state;
    bool plentiful, carried; /* it has filled a view; the hand has shown it */

    /* The rest follows from the rules. An action of 0 is none. */
    bool walkable;
    bool scenery; /* the ground, or plentiful and inert: no mission is about it */
    uint8_t take, open, remove;
    uint8_t tool;     /* the hand that `open` needs, or 0 */
    uint16_t affords; /* the actions that have worked on its kind */
} ee_look;

typedef struct ee_rulebook {
    int count;
    uint8_t ground, put; /* the look of an empty hand, and the action that empties it */
    uint16_t working;    /* the actions that have ever worked */
    uint8_t kills[EE_LEARNER_ACTIONS]; /* on how many looks each action is deadly */
    ee_look looks[EE_LOOKS];
    ee_act_rule rules[EE_LOOKS][EE_HANDS][EE_LEARNER_ACTIONS];
} ee_rulebook;

/* The number of a sight's look, which is added if it is new. */
uint8_t ee_rulebook_look(ee_rulebook *book, ee_sight sight);
/* Adds the counts of `more` to a rule. */
void ee_rulebook_add(ee_rulebook *book, int look, int hand, int action, ee_act_rule more);
/* Works out what follows from the rules. ee_rulebook_add does so when a rule changes. */
void ee_rulebook_derive(ee_rulebook *book);
void ee_rulebook_copy(ee_rulebook *out, const ee_rulebook *book);

static inline bool ee_rule_is_deadly(const ee_act_rule *rule) {
    return rule->deaths > rule->tries / 2;
}

#endif
