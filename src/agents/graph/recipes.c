#include "agents/graph/recipes.h"

enum {
    RANK_SPREAD = 1000,
    JITTER = 30
};

void ee_recipes_begin_level(ee_recipes *recipes, const ee_tiling *board, bool toured) {
    ee_tour_recipe *won = &recipes->won;
    *won = recipes->done;
    won->ranks[EE_OFF_BOARD] = 0;
    if (toured) {
        won->pattern = recipes->current.pattern;
        won->early = recipes->current.early;
        won->encores = recipes->current.encores;
        won->shuttle = recipes->current.shuttle;
        won->dock = won->shuttle ? recipes->current.dock : won->dock;
    }
    recipes->last = EE_OFF_BOARD;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        recipes->met |= (unsigned)(board->census[color] > 0) << color;
        recipes->last = won->ranks[color] > won->ranks[recipes->last] ? color : recipes->last;
    }
    recipes->count = 0;
}

/* The second try adds the colours that the win left alone, and later ones those that are new. */
static void repeat_win(ee_recipes *recipes, int count) {
    uint32_t *ranks = recipes->current.ranks;
    for (int color = 0; count && color < EE_ARC_COLORS; color++) {
        if (!ranks[color] && (count == 1 || !(recipes->met >> color & 1))) {
            ranks[color] = ranks[recipes->last];
        }
    }
    ranks[recipes->last]++;
}

/* The first try takes everything, nearest first. */
static void improvise(ee_recipes *recipes, int count, int skipping, uint64_t *generator) {
    ee_tour_recipe *recipe = &recipes->current;
    const int spread = count && ee_draw_below(generator, 4) ? RANK_SPREAD : 1;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        const bool skipped = count && ee_draw_below(generator, skipping) == 0;
        recipe->ranks[color] = skipped ? 0 : 2 + (uint32_t)ee_draw_below(generator, spread);
    }
    if (ee_draw_below(generator, 4)) {
        recipe->ranks[recipes->last] = 2 * RANK_SPREAD;
    }
    const bool repeats = count > 2 && ee_draw_below(generator, 4) == 0;
    recipe->encores = repeats ? 1 + ee_draw_below(generator, 3) : 0;
}

bool ee_recipes_next(ee_recipes *recipes, int skipping, uint64_t *generator) {
    const int count = recipes->count++;
    const bool afresh = recipes->last == EE_OFF_BOARD || (count > 1 && count % 3);
    recipes->current = recipes->won;
    recipes->current.jitter = count > 1 && ee_draw_below(generator, 2) ? JITTER : 1;
    if (afresh) {
        improvise(recipes, count, skipping, generator);
    } else {
        repeat_win(recipes, count);
    }
    return afresh;
}

uint64_t ee_recipe_order(const ee_tour_recipe *recipe, uint8_t color, int distance,
                         uint64_t *generator) {
    return (uint64_t)recipe->ranks[color] << 32 |
           (uint64_t)(distance + ee_draw_below(generator, recipe->jitter));
}
