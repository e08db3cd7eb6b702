/* Chooses the next experiment: the untried move that promises most for the walk to it. */
#ifndef EE_AGENTS_GRAPH_ROUTE_H
#define EE_AGENTS_GRAPH_ROUTE_H

#include "agents/graph/odds.h"

enum {
    EE_ROUTE_RESET = -1
};

/* One move of one state, or EE_ROUTE_RESET from any. */
typedef struct ee_leg {
    int16_t state, move;
} ee_leg;

/* Starts zeroed. */
typedef struct ee_graph_route {
    int length;
    ee_leg legs[EE_MAP_STATES + 1]; /* the last is taken first */

    /* What each move last did to the gaps, by its spot. */
    int16_t drift[1 << 10][EE_GOALS];
    /* The best odds among each state's moves, and the search in which they were worked out. */
    float ceiling[EE_MAP_STATES];
    uint32_t judged[EE_MAP_STATES];
    uint32_t searches;

    /* The breadth-first walks from here and from the level's start. */
    struct ee_walk {
        uint32_t seen[EE_MAP_STATES];
        ee_leg via[EE_MAP_STATES];
        int16_t reach[EE_MAP_STATES]; /* the actions left on arrival */
        int16_t queue[EE_MAP_STATES];
    } walks[2];
} ee_graph_route;

typedef struct ee_graph_outlook {
    ee_map *map;
    const ee_odds *odds;
    const ee_goals *goals;
    uint64_t *generator;
    int here, start;
    bool may_reset;
    int reach_from_here, reach_from_start; /* the actions that the game's counter allows */
} ee_graph_outlook;

/* Forgets all that concerns one map. */
void ee_graph_route_clear(ee_graph_route *route);

void ee_graph_route_note_drift(ee_graph_route *route, const ee_graph_move *move,
                               const ee_state *from, const ee_state *to);

/* Replaces the legs. There are none if no untried move is in reach. */
void ee_graph_route_plan(ee_graph_route *route, const ee_graph_outlook *outlook);

#endif
