#include "agents/graph/clicker.h"

enum {
    MOST_DUDS = 3,
    FINEST_REFINED = 4, /* cells a tile */
    SMALL_BOARD = 36,   /* tiles; all of its floor may be clicked */
    SKIPPING = 2
};

/* The first frame may show only blocks of tiles. */
static bool refine(ee_clicker *clicker, const uint8_t *frame) {
    const int pitch = clicker->board.lattice.pitch;
    const ee_lattice finer = pitch < 2 * FINEST_REFINED ? (ee_lattice){0} : ee_lattice_find(frame);
    if (finer.pitch < FINEST_REFINED || 2 * finer.pitch > pitch + 1) {
        return false;
    }
    ee_tiling_read(&clicker->board, finer, frame);
    clicker->tour.steps_left = clicker->tour.encores = 0;
    clicker->recipes.count = 0;
    return true;
}

static void note_click(ee_clicker *clicker, uint8_t color, const uint8_t *before) {
    const ee_tiling *board = &clicker->board;
    struct ee_click_tour *tour = &clicker->tour;
    if (memcmp(before, board->colors, sizeof board->colors) == 0) {
        clicker->floor_duds += color == board->floor;
        tour->patience -= ++tour->duds[color] == MOST_DUDS ? 2 : 0;
        return;
    }
    ee_recipes_touch(&clicker->recipes, color);
    clicker->floor_duds = color == board->floor ? INT32_MIN : clicker->floor_duds;
    tour->duds[color] = 0;
    /* Every other tour leaves alone the things that it has changed. */
    for (int i = 0; clicker->recipes.count % 2 && i < board->count; i++) {
        const int tile = board->tiles[i];
        tour->passed[tile] |= before[tile] != board->colors[tile] && before[tile] != board->floor;
    }
}

static uint8_t color_at(const ee_tiling *board, ee_arc_action click) {
    return board->colors[ee_tiling_tile(board, (int)click.x, (int)click.y)];
}

void ee_clicker_watch(ee_clicker *clicker, ee_arc_action action, const ee_arc_view *view) {
    ee_tiling *board = &clicker->board;
    if (action.id == EE_ARC_RESET) {
        clicker->recipes.done = (ee_tour_recipe){0};
    }
    if (!board->count) {
        return;
    }
    const uint8_t color = color_at(board, action);
    uint8_t before[EE_TILES];
    memcpy(before, board->colors, sizeof before);
    ee_tiling_read(board, board->lattice, view->frame);
    if (action.id == EE_ARC_CLICK && !refine(clicker, view->frame)) {
        note_click(clicker, color, before);
    }
}

void ee_clicker_begin_level(ee_clicker *clicker, bool toured, ee_arc_action action,
                            const ee_arc_view *view) {
    ee_tiling *board = &clicker->board;
    if (action.id == EE_ARC_CLICK && board->count) {
        ee_recipes_touch(&clicker->recipes, color_at(board, action));
    }
    ee_recipes_begin_level(&clicker->recipes, board, toured);
    clicker->recipes.done = (ee_tour_recipe){0};
    clicker->patterns = 0;
    board->count = 0;
    const ee_lattice lattice =
        view->action_mask[EE_ARC_CLICK] ? ee_lattice_find(view->frame) : (ee_lattice){0};
    if (lattice.pitch) {
        ee_tiling_read(board, lattice, view->frame);
    }
}

void ee_clicker_start(ee_clicker *clicker, uint64_t *generator) {
    ee_tour_recipe *recipe = &clicker->recipes.current;
    if (ee_recipes_next(&clicker->recipes, SKIPPING, generator)) {
        recipe->pattern = EE_PATTERN_NONE;
        if (clicker->recipes.count % 3 != 1 && clicker->floor_duds < 4 * MOST_DUDS &&
            clicker->patterns + 1 < EE_PATTERNS) {
            recipe->pattern = ++clicker->patterns;
            recipe->encores = 0;
        }
    }
    clicker->tour = (struct ee_click_tour){EE_TOUR_PATIENCE, EE_TOUR_STEPS};
    for (int i = 0; recipe->pattern && i < clicker->board.count; i++) {
        const int tile = clicker->board.tiles[i];
        clicker->tour.passed[tile] = !ee_tiling_lacks(&clicker->board, tile, recipe->pattern);
    }
}

static bool is_due(const ee_clicker *clicker, int tile) {
    const ee_tiling *board = &clicker->board;
    const ee_tour_recipe *recipe = &clicker->recipes.current;
    const uint8_t color = board->colors[tile];
    const bool vast = board->count > SMALL_BOARD && 2 * board->census[color] >= board->count;
    return !clicker->tour.passed[tile] && clicker->tour.duds[color] < MOST_DUDS &&
           (recipe->pattern || (recipe->ranks[color] && !vast));
}

static int choose_target(const ee_clicker *clicker, uint64_t *generator) {
    const ee_tiling *board = &clicker->board;
    uint64_t least = UINT64_MAX;
    int target = 0;
    for (int i = 0; i < board->count; i++) {
        const int tile = board->tiles[i];
        if (!is_due(clicker, tile)) {
            continue;
        }
        const uint64_t order =
            ee_recipe_order(&clicker->recipes.current, board->colors[tile], 0, generator);
        if (order < least) {
            least = order;
            target = tile;
        }
    }
    return target;
}

ee_arc_action ee_clicker_next(ee_clicker *clicker, uint64_t *generator) {
    struct ee_click_tour *tour = &clicker->tour;
    if (tour->encores-- <= 0) {
        tour->target = choose_target(clicker, generator);
        tour->passed[tour->target] = true;
        tour->encores = clicker->recipes.current.encores;
    }
    if (!tour->target || tour->patience <= 0 || tour->steps_left-- <= 0) {
        return (ee_arc_action){EE_ARC_RESET};
    }
    return ee_tiling_click(&clicker->board, tour->target);
}
