/* A tour does one thing to everything on the board, colour by colour, as a recipe says. It needs no
 * map of states, so it also works where the frame hides the state, or where there are too many.
 * The recipe that won a level is the first in the next; later ones are drawn at random. */
#ifndef EE_AGENTS_GRAPH_RECIPES_H
#define EE_AGENTS_GRAPH_RECIPES_H

#include "agents/graph/tiling.h"
#include "base/splitmix64.h"

enum {
    EE_TOUR_PATIENCE = 6, /* a tour ends when so many of its actions have gone wrong */
    EE_TOUR_STEPS = 150
};

typedef struct ee_tour_recipe {
    uint32_t ranks[EE_ARC_COLORS + 1]; /* the order of the colours; 0 for one that is left alone */
    int jitter;                        /* how far it departs from taking the nearest thing first */
    int encores;                       /* how often more to do the same at each thing */

    /* Of a walk. */
    int tool;     /* the action to take at each thing, or 0 */
    bool early;   /* take it from beside the thing */
    int dock;     /* the colour that boxes belong on */
    bool shuttle; /* walk to the dock after each thing */

    ee_pattern pattern; /* click what this lacks, in place of the things */
} ee_tour_recipe;

/* Starts zeroed. */
typedef struct ee_recipes {
    ee_tour_recipe current;
    ee_tour_recipe done; /* since the last reset, whoever chose the actions */
    ee_tour_recipe won;
    int last;     /* the colour that the last level was won at, or EE_OFF_BOARD */
    unsigned met; /* the colours of the levels won, as bits */
    int count;    /* of the tours in this level */
    uint32_t clock;
} ee_recipes;

static inline int ee_draw_below(uint64_t *generator, int bound) {
    return (int)ee_splitmix64_below(generator, (uint64_t)bound);
}

static inline void ee_recipes_touch(ee_recipes *recipes, uint8_t color) {
    recipes->done.ranks[color] = ++recipes->clock;
}

/* Keeps what was done on the last level's board. `toured` says that the current recipe did it. */
void ee_recipes_begin_level(ee_recipes *recipes, const ee_tiling *board, bool toured);

/* Makes the next recipe the current one, with 1 in `skipping` of the colours left alone. True if it
 * was drawn afresh, so that the caller should draw the members that concern only itself. */
bool ee_recipes_next(ee_recipes *recipes, int skipping, uint64_t *generator);

/* The tour takes the thing with the least first. */
uint64_t ee_recipe_order(const ee_tour_recipe *recipe, uint8_t color, int distance,
                         uint64_t *generator);

#endif
