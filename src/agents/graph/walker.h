/* Tours of the avatar. One kind walks to each thing, uses a tool there, and pushes each box onto a
 * dock. The other covers the floor, if possible with no tile twice. */
#ifndef EE_AGENTS_GRAPH_WALKER_H
#define EE_AGENTS_GRAPH_WALKER_H

#include "agents/graph/paths.h"
#include "agents/graph/recipes.h"

/* Starts zeroed. */
typedef struct ee_walker {
    ee_avatar avatar;
    ee_paths paths;
    ee_recipes recipes;
    int covers;        /* tours in this level */
    int bumped, bumps; /* the tile that last stopped the avatar, and how often in a row */
    int faith;         /* in trying such a tile again */

    struct ee_walk_tour {
        int patience, steps_left;
        bool covering;
        int target, target_steps; /* a tile or 0, and the steps left to get there */
        uint8_t target_color;
        int encores; /* still due there */
        bool laden;  /* a shuttle is due at the dock */
        ee_arc_action pending;
        int pending_count;         /* how often to take it before anything else */
        int heading, swings;       /* the last, and how often in a row it turned back */
        bool dug[EE_TILES];        /* the tool was used on it from beside */
        uint8_t visited[EE_TILES]; /* 1 plus the colour that each tile had then */
    } tour;
} ee_walker;

/* One of the two learns from the view after each action, whoever chose it. */
void ee_walker_watch(ee_walker *walker, ee_arc_action action, const ee_arc_view *view);
void ee_walker_begin_level(ee_walker *walker, bool toured, ee_arc_action action,
                           const ee_arc_view *view);

void ee_walker_start(ee_walker *walker, bool covering, const ee_arc_view *view,
                     uint64_t *generator);
/* The tour's next action, or a reset when it is over. */
ee_arc_action ee_walker_next(ee_walker *walker, uint64_t *generator);

#endif
