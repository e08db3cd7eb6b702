/* Guesses at what a level wants. The guesses take turns, and those that held when a level was won
 * get more turns in the next. */
#ifndef EE_AGENTS_GRAPH_GOALS_H
#define EE_AGENTS_GRAPH_GOALS_H

#include "agents/graph/gaps.h"

enum {
    EE_NO_GOAL = EE_GOALS
};

typedef struct ee_goal {
    float belief;                /* from the levels won */
    float prior;                 /* from how this level looks */
    uint16_t first, least, most; /* of its gaps in this level */
    uint16_t turns;
} ee_goal;

/* Starts zeroed. */
typedef struct ee_goals {
    ee_pieces pieces;
    ee_goal guesses[EE_GOALS];
    int current; /* or EE_NO_GOAL, while it explores freely */
    int patience;
    /* The gap to beat in this turn. Some turns go on from the closest state ever, and the others
     * descend from wherever they begin, which escapes dead ends and saves the walk. */
    uint16_t record;
} ee_goals;

/* Starts a level from its first scene. Call ee_goals_revise next. */
void ee_goals_start(ee_goals *goals, const ee_objects *scene);
/* Forgets the gaps seen, and weighs the guesses by what is known of the pieces now. */
void ee_goals_revise(ee_goals *goals, const uint8_t *opening);
/* Measures a state, and takes note of it. */
void ee_goals_see(ee_goals *goals, ee_gaps *gaps, const uint8_t *frame);
/* Equal for states that differ only in what the current guess is not about. */
uint32_t ee_goals_layout(const ee_goals *goals, const ee_gaps *gaps);
/* Counts one experiment, and moves on to another guess when this one's turn is over. */
void ee_goals_spend(ee_goals *goals, const ee_gaps *here, uint64_t *generator);
/* Learns from the frame in which a level was won, and from the gaps just before. */
void ee_goals_credit(ee_goals *goals, const uint8_t *frame, const ee_gaps *before);

#endif
