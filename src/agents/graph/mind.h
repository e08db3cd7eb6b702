/* All that the graph agent learns in one episode. */
#ifndef EE_AGENTS_GRAPH_MIND_H
#define EE_AGENTS_GRAPH_MIND_H

#include "agents/graph/counters.h"
#include "agents/graph/route.h"
#include "agents/graph/rules.h"

/* Most of it is never touched, and so never resident. */
typedef struct ee_mind {
    uint64_t generator;
    int64_t level;
    ee_counters counters;
    ee_goals goals;
    ee_odds odds;
    ee_rules *rules;
    ee_graph_route route;
    ee_map map;

    int here, start;
    int reviewed; /* the state that the rules were last applied to again */

    bool was_reset;       /* the last action */
    ee_graph_move *taken; /* or NULL, if it was no move of `here` */

    uint8_t opening[EE_ARC_CELLS];  /* the level's first frame */
    uint8_t previous[EE_ARC_CELLS]; /* the frame before the last action */
    ee_objects scene;
    int scene_of; /* the state that `scene` shows */
} ee_mind;

ee_status ee_mind_create(ee_mind **out, uint64_t seed);
void ee_mind_free(ee_mind **mind);

/* They take turns, on the same view. */
void ee_mind_learn(ee_mind *mind, const ee_arc_view *view);
ee_arc_action ee_mind_choose(ee_mind *mind, const ee_arc_view *view);

static inline int ee_graph_move_cell(const ee_graph_move *move) {
    return move->y * EE_ARC_SIDE + move->x;
}

#endif
