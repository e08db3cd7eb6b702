/* The explorer's choice of a move.
 *
 * Its rules plan every step from scratch. Beliefs concern ids, not cells, and seldom change, so
 * the plan keeps what each id offers until it is told that they did. */
#ifndef EE_AGENTS_EXPLORER_PLAN_H
#define EE_AGENTS_EXPLORER_PLAN_H

#include "agents/explorer/beliefs.h"

/* The best option of each id on the board. */
typedef struct ee_offers {
    uint8_t ranks[EE_ID_COUNT];
    uint8_t ids[2][EE_ID_COUNT]; /* those that offer a goal, then those that offer a probe */
    int counts[2];
} ee_offers;

typedef struct ee_explorer_plan {
    ee_belief beliefs[EE_ID_COUNT][EE_ACT_COUNT];
    ee_offers offers, doubted;
    bool has_doubted;

    /* The questions that each planned step puts to the memory, by answer. */
    uint32_t queries[EE_OUTCOME_UNKNOWN + 1];

    ee_intent intent;
} ee_explorer_plan;

/* Call it at an episode's start, and whenever a belief or the scene's roles have changed. */
void ee_explorer_consult(ee_explorer_plan *plan, ee_beliefs *beliefs, const ee_scene *scene);

/* Sets the intent. Call it after that, and whenever the scene's layout has changed. */
void ee_explorer_choose(ee_explorer_plan *plan, ee_beliefs *beliefs, const ee_scene *scene);

#endif
