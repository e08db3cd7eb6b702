/* Tours that click tiles: those of each colour in turn, or those that a pattern lacks. */
#ifndef EE_AGENTS_GRAPH_CLICKER_H
#define EE_AGENTS_GRAPH_CLICKER_H

#include "agents/graph/recipes.h"

/* Starts zeroed. */
typedef struct ee_clicker {
    ee_tiling board; /* it has no tiles unless the level has clicks and a lattice */
    ee_recipes recipes;
    int patterns;   /* tried in this level */
    int floor_duds; /* clicks on the floor that did nothing; below 0 once one did something */

    struct ee_click_tour {
        int patience, steps_left;
        int target, encores;
        int duds[EE_ARC_COLORS]; /* clicks in a row on each colour that did nothing */
        bool passed[EE_TILES];
    } tour;
} ee_clicker;

/* One of the two learns from the view after each action, whoever chose it. */
void ee_clicker_watch(ee_clicker *clicker, ee_arc_action action, const ee_arc_view *view);
void ee_clicker_begin_level(ee_clicker *clicker, bool toured, ee_arc_action action,
                            const ee_arc_view *view);

void ee_clicker_start(ee_clicker *clicker, uint64_t *generator);
/* The tour's next action, or a reset when it is over. */
ee_arc_action ee_clicker_next(ee_clicker *clicker, uint64_t *generator);

#endif
