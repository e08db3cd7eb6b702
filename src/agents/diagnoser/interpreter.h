/* The policy interpreter. The live agent and replay both ask it what to do next. */
#ifndef EE_AGENTS_DIAGNOSER_INTERPRETER_H
#define EE_AGENTS_DIAGNOSER_INTERPRETER_H

#include "agents/diagnoser/policy.h"

/* How the next probe is picked among those that qualify. */
typedef enum ee_choice {
    EE_CHOOSE_IN_ORDER,
    EE_CHOOSE_SHUFFLED, /* in an order drawn for the case */
    EE_CHOOSE_ACTIVE    /* Active SELF: the one whose worst outcome leaves least */
} ee_choice;

typedef struct ee_strategy {
    ee_policy policy;
    ee_choice choice;
} ee_strategy;

/* One case, between two probes. It starts with the calibrated hypotheses and zeros. */
typedef struct ee_inquiry {
    ee_hypotheses hypotheses;
    uint8_t used; /* bit n for probe n */
    uint8_t spent;
} ee_inquiry;

/* The strategy for one case. `seed` is the agent's own. */
ee_strategy ee_strategy_for_case(const ee_strategy *strategy, uint64_t seed);

bool ee_probe_safe(const ee_probe *probe, const ee_hypotheses *hypotheses);

/* Bit n is set if probe n is enabled, unused, safe and fits the budget. None is once the case is
 * resolved or no hypothesis is left. The policy's order plays no part. */
unsigned ee_inquiry_options(const ee_inquiry *inquiry, const ee_policy *policy);

/* The first of those in the policy's order, or -1. */
int ee_inquiry_first(const ee_inquiry *inquiry, const ee_policy *policy);

/* The number of the next probe, or -1 to stop and answer. */
int ee_inquiry_next(const ee_inquiry *inquiry, const ee_strategy *strategy);

/* Uses up a probe and its share of the budget. */
void ee_inquiry_charge(ee_inquiry *inquiry, const ee_policy *policy, int probe);

#endif
