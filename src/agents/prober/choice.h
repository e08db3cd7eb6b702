/* The prober's choice of a move. */
#ifndef EE_AGENTS_PROBER_CHOICE_H
#define EE_AGENTS_PROBER_CHOICE_H

#include "agents/board/counts.h"
#include "agents/prober/prober.h"

/* All that the prober holds about the ids on the board. */
typedef struct ee_outlook {
    ee_counts tally; /* this episode's attempts, by ee_triple */
    uint8_t promises[EE_ID_COUNT][EE_ACT_COUNT];

    /* ee_outlook_update works out the rest from those. */
    bool walkable[EE_ID_COUNT];
    uint8_t best_promise[EE_ID_COUNT], best_act[EE_ID_COUNT];
} ee_outlook;

/* Call it whenever the tally, a promise or the scene's roles have changed. */
void ee_outlook_update(ee_outlook *outlook, const ee_scene *scene);

ee_intent ee_outlook_choose(const ee_outlook *outlook, const ee_scene *scene);

#endif
