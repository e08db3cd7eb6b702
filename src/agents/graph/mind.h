/* All that the graph agent learns in one episode. */
#ifndef EE_AGENTS_GRAPH_MIND_H
#define EE_AGENTS_GRAPH_MIND_H

#include "agents/graph/clicker.h"
#include "agents/graph/counters.h"
#include "agents/graph/marks.h"
#include "agents/graph/route.h"
#include "agents/graph/rules.h"
#include "agents/graph/walker.h"

/* The ways to play, which take turns: the search of the map, and three kinds of tour. */
typedef enum ee_way {
    EE_WAY_SEARCH,
    EE_WAY_WALK,
    EE_WAY_CLICK,
    EE_WAY_COVER,
    EE_WAYS
} ee_way;

/* Of one level. */
typedef struct ee_graph_turns {
    ee_way way;            /* whose turn it is */
    ee_way winner;         /* of the last level, or EE_WAYS */
    ee_way lingering;      /* the tour at whose end the search stays, in case a win is on its way */
    bool wins_late;        /* one has come so */
    bool fresh;            /* nothing was done since the level began or was reset */
    int spent[EE_WAYS];    /* actions */
    int failures[EE_WAYS]; /* tours that ran out of patience, lost, or did nothing */
    int search_left;       /* of the search's turn */
} ee_graph_turns;

/* Most of it is never touched, and so never resident. */
typedef struct ee_mind {
    uint64_t generator;
    int64_t level;
    ee_counters counters;
    ee_click_marks marks;
    ee_goals goals;
    ee_odds odds;
    ee_rules *rules;
    ee_graph_route route;
    ee_map map;

    ee_walker walker;
    ee_clicker clicker;
    ee_graph_turns turns;

    int here, start;
    int reviewed; /* the state that the rules were last applied to again */

    ee_arc_action last;
    ee_graph_move *taken; /* or NULL, if it was no move of `here` */

    uint8_t opening[EE_ARC_CELLS];  /* the level's first frame */
    uint8_t previous[EE_ARC_CELLS]; /* the frame before the last action */
    ee_arc_view view;               /* the latest, without the mark of a click */
    ee_objects scene;
    int scene_of; /* the state that `scene` shows */
} ee_mind;

ee_status ee_mind_create(ee_mind **out, uint64_t seed);
void ee_mind_free(ee_mind **mind);

/* They take turns, on the same view. */
void ee_mind_learn(ee_mind *mind, const ee_arc_view *shown);
ee_arc_action ee_mind_choose(ee_mind *mind, const ee_arc_view *view);

/* Parts of those two. */
void ee_mind_begin_turns(ee_mind *mind, const ee_arc_view *view);
ee_arc_action ee_mind_search(ee_mind *mind, const ee_arc_view *view);

static inline int ee_graph_move_cell(const ee_graph_move *move) {
    return move->y * EE_ARC_SIDE + move->x;
}

#endif
