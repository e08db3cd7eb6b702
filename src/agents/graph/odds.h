/* How likely an untried move is to find a new state, judged by moves like it. */
#ifndef EE_AGENTS_GRAPH_ODDS_H
#define EE_AGENTS_GRAPH_ODDS_H

#include "agents/graph/map.h"

#include <math.h>

typedef struct ee_hit_rate {
    float tries, hits;
} ee_hit_rate;

/* Starts zeroed. Tallies are found by hash alone; the rare clash only blurs an estimate. */
typedef struct ee_odds {
    ee_hit_rate colors[2][EE_ARC_COLORS]; /* of pieces, and of scenery */
    ee_hit_rate kinds[EE_MAP_TALLIES];
    ee_hit_rate spots[EE_MAP_TALLIES];
    ee_hit_rate sequels[EE_MAP_TALLIES]; /* one kind after another */
    ee_hit_rate settings[EE_MAP_TALLIES];
    ee_hit_rate finds[EE_MAP_TALLIES];   /* of unforeseen changes, by kind */
    ee_hit_rate misses[EE_MAP_TALLIES];  /* of foresight, by kind */
    ee_hit_rate returns[EE_MAP_TALLIES]; /* one spot undoing another */
    uint32_t clock;                      /* counts experiments */
    uint32_t latest[EE_ARC_ACTIONS];     /* when each action was last the subject of one */
} ee_odds;

/* Keeps a faint memory of what did something, for the next level. */
void ee_odds_fade(ee_odds *odds);

/* `effect` is from 0, for nothing or a loss, to 1, for a change. */
void ee_odds_count(ee_odds *odds, const ee_state *state, const ee_graph_move *move, float effect);
void ee_odds_count_find(ee_odds *odds, const ee_graph_move *move, bool new_state);
void ee_odds_count_foresight(ee_odds *odds, const ee_graph_move *move, bool right);
void ee_odds_count_return(ee_odds *odds, const ee_state *state, const ee_graph_move *move,
                          int target);

/* Whether the move tends to undo the one that found the state. */
bool ee_odds_returns(const ee_odds *odds, const ee_state *state, const ee_graph_move *move);

/* `base` to the power eighths / 8. Square roots round alike on every machine, and powf does not. */
static inline float ee_power_eighths(float base, int eighths) {
    const float root = sqrtf(sqrtf(sqrtf(base)));
    float power = 1;
    for (int i = 0; i < eighths; i++) {
        power *= root;
    }
    return power;
}

/* From 0 to 1. */
float ee_odds_of(const ee_odds *odds, const ee_state *state, const ee_graph_move *move);

#endif
