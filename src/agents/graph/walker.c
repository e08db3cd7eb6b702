#include "agents/graph/walker.h"

enum {
    MOST_THINGS = 12, /* of one colour; more are scenery, of which a later tour tries one */
    MOST_BUMPS = 4,
    MOST_SWINGS = 2,
    LONGEST_WALK = 64,
    PUSH_STEPS = 60,
    SKIPPING = 6
};

static void note_stride(ee_walker *walker, ee_stride stride) {
    const uint8_t floor = walker->avatar.board.floor;
    if (stride.end != EE_STRIDE_NONE && stride.color != floor &&
        (stride.end != EE_STRIDE_BLOCKED || stride.tile == walker->tour.target)) {
        ee_recipes_touch(&walker->recipes, stride.color);
    }
    if (stride.end == EE_STRIDE_PUSHED && stride.color_beyond != floor) {
        walker->recipes.done.dock = stride.color_beyond;
    }
}

static void plan_tool(ee_walker *walker, int tile, int count) {
    walker->tour.pending = ee_tiling_click(&walker->avatar.board, tile);
    walker->tour.pending.id = walker->recipes.current.tool;
    const bool on_board = walker->avatar.board.colors[tile] != EE_OFF_BOARD;
    walker->tour.pending_count = walker->recipes.current.tool && on_board ? count : 0;
}

static bool dig(ee_walker *walker, int tile) {
    if (!walker->paths.digs || walker->tour.dug[tile]) {
        return false;
    }
    walker->tour.dug[tile] = true;
    plan_tool(walker, tile, 1);
    return walker->tour.pending_count;
}

static void arrive(ee_walker *walker) {
    struct ee_walk_tour *tour = &walker->tour;
    const ee_tour_recipe *recipe = &walker->recipes.current;
    plan_tool(walker, tour->target, recipe->early ? 0 : 1 + recipe->encores);
    tour->visited[tour->target] = tour->target_color + 1;
    tour->laden = recipe->shuttle && tour->target_color != recipe->dock;
    tour->target = 0;
}

static void meet_target(ee_walker *walker, ee_stride stride) {
    struct ee_walk_tour *tour = &walker->tour;
    if (stride.end == EE_STRIDE_PUSHED) {
        tour->target = stride.beyond;
        if (stride.color_beyond == walker->recipes.current.dock) {
            tour->target_color = walker->avatar.board.colors[stride.beyond];
            arrive(walker);
        }
    } else if (!walker->recipes.current.tool && tour->encores-- > 0) {
        tour->pending = ee_avatar_key(&walker->avatar, stride.heading ^ 1);
        tour->pending_count = 1;
        tour->target_steps++;
    } else {
        arrive(walker);
    }
}

/* Some games heed a key only on a beat, or when it is repeated. */
static bool insists(ee_walker *walker, ee_stride stride) {
    const bool again = walker->bumps && stride.tile == walker->bumped;
    if (stride.end != EE_STRIDE_BLOCKED) {
        walker->faith += again ? MOST_BUMPS : 0;
        walker->bumps = 0;
        return false;
    }
    walker->bumped = stride.tile;
    walker->bumps = again ? walker->bumps + 1 : 1;
    walker->faith -= walker->bumps == MOST_BUMPS;
    return walker->bumps < MOST_BUMPS && walker->faith > -MOST_BUMPS &&
           (walker->faith > 0 || !ee_terrain_is_wall(&walker->avatar.terrain[stride.color]));
}

static void follow_stride(ee_walker *walker, ee_stride stride) {
    struct ee_walk_tour *tour = &walker->tour;
    const uint32_t *ranks = walker->recipes.current.ranks;
    if (insists(walker, stride)) {
        tour->target_steps++;
    } else if (stride.tile == tour->target) {
        meet_target(walker, stride);
    } else if (stride.end == EE_STRIDE_STRAYED) {
        tour->patience--;
    } else if (stride.end != EE_STRIDE_BLOCKED) {
        /* A thing that is crossed before its turn is still due. */
        if (ranks[stride.color] <= ranks[tour->target_color]) {
            tour->visited[stride.tile] = stride.color + 1;
        }
    } else if (!dig(walker, stride.tile)) {
        walker->paths.barred[stride.tile] = stride.color + 1;
        tour->patience -= !tour->covering;
    }
}

void ee_walker_watch(ee_walker *walker, ee_arc_action action, const ee_arc_view *view) {
    if (action.id == EE_ARC_RESET) {
        walker->recipes.done = (ee_tour_recipe){0};
    } else if (action.id == EE_ARC_INTERACT || action.id == EE_ARC_CLICK) {
        walker->recipes.done.tool = (int)action.id;
    }
    if (walker->avatar.found || memchr(view->action_mask + EE_ARC_UP, 1, EE_HEADINGS)) {
        const ee_stride stride = ee_avatar_watch(&walker->avatar, action.id, view);
        note_stride(walker, stride);
        if (stride.end != EE_STRIDE_NONE) {
            follow_stride(walker, stride);
        }
    }
}

void ee_walker_begin_level(ee_walker *walker, bool toured, ee_arc_action action,
                           const ee_arc_view *view) {
    note_stride(walker, ee_avatar_expect(&walker->avatar, action.id));
    ee_recipes_begin_level(&walker->recipes, &walker->avatar.board, toured);
    memset(walker->avatar.places, 0, sizeof walker->avatar.places);
    walker->covers = 0;
    ee_walker_watch(walker, (ee_arc_action){EE_ARC_RESET}, view);
}

/* One of the colours that have a few tiles, drawn evenly. */
static int draw_dock(const ee_avatar *avatar, uint64_t *generator) {
    int dock = EE_OFF_BOARD;
    for (int color = 0, seen = 0; color < EE_ARC_COLORS; color++) {
        const ee_terrain *terrain = &avatar->terrain[color];
        const int count = avatar->board.census[color];
        if (count && count <= MOST_THINGS && color != avatar->body.color && !terrain->pushed &&
            !ee_terrain_is_wall(terrain) && ee_draw_below(generator, ++seen) == 0) {
            dock = color;
        }
    }
    return dock;
}

static void improvise(ee_walker *walker, const uint8_t *action_mask, uint64_t *generator) {
    ee_tour_recipe *recipe = &walker->recipes.current;
    const int count = walker->recipes.count;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        if (walker->avatar.terrain[color].pushed && ee_draw_below(generator, 4)) {
            recipe->ranks[color] = 1;
        }
    }
    recipe->tool = 0;
    for (int tool = EE_ARC_INTERACT, weights = 1; tool <= EE_ARC_CLICK; tool++) {
        weights += action_mask[tool] ? 2 : 0;
        if (action_mask[tool] && ee_draw_below(generator, weights) < 2) {
            recipe->tool = tool;
        }
    }
    if (walker->recipes.last == EE_OFF_BOARD || ee_draw_below(generator, 3) == 0) {
        recipe->dock = draw_dock(&walker->avatar, generator);
    }
    recipe->early = recipe->tool && count > 2 && ee_draw_below(generator, 3) == 0;
    recipe->shuttle = count > 3 && ee_draw_below(generator, 4) == 0;
}

void ee_walker_start(ee_walker *walker, bool covering, const ee_arc_view *view,
                     uint64_t *generator) {
    walker->tour = (struct ee_walk_tour){EE_TOUR_PATIENCE, EE_TOUR_STEPS, covering};
    walker->covers += covering;
    if (!covering && ee_recipes_next(&walker->recipes, SKIPPING, generator)) {
        improvise(walker, view->action_mask, generator);
    }
    const bool roams = !covering && walker->recipes.count > 3 && ee_draw_below(generator, 2);
    walker->paths.whim = roams ? (uint32_t)ee_splitmix64_next(generator) : 0;
    walker->paths.digs = !covering && walker->recipes.current.tool;
    memset(walker->paths.barred, 0, sizeof walker->paths.barred);
}

static bool is_due(const ee_walker *walker, int tile) {
    const ee_tiling *board = &walker->avatar.board;
    const ee_tour_recipe *recipe = &walker->recipes.current;
    const uint8_t color = board->colors[tile];
    if (color == board->floor || tile == walker->avatar.tile ||
        walker->paths.cost[tile] == EE_UNREACHED) {
        return false;
    }
    if (recipe->shuttle && (color == recipe->dock || walker->tour.laden)) {
        return color == recipe->dock && walker->tour.laden;
    }
    const ee_terrain *terrain = &walker->avatar.terrain[color];
    const bool tried = terrain->entered || terrain->blocked || terrain->killed;
    const bool scenery = board->census[color] > MOST_THINGS ||
                         terrain->blocked > MOST_THINGS * (terrain->entered + 1);
    return recipe->ranks[color] && walker->tour.visited[tile] != color + 1 &&
           !(scenery && (tried || walker->recipes.count < 3));
}

static void choose_target(ee_walker *walker, uint64_t *generator) {
    const ee_tiling *board = &walker->avatar.board;
    struct ee_walk_tour *tour = &walker->tour;
    uint64_t least = UINT64_MAX;
    tour->target = 0;
    for (int i = 0; i < board->count; i++) {
        const int tile = board->tiles[i];
        if (!is_due(walker, tile)) {
            continue;
        }
        const int cost = walker->paths.cost[tile];
        const bool used_dock = tour->visited[tile] == board->colors[tile] + 1;
        const uint64_t order = ee_recipe_order(&walker->recipes.current, board->colors[tile],
                                               cost + (used_dock ? EE_UNREACHED : 0), generator);
        if (order < least) {
            least = order;
            tour->target = tile;
            tour->target_steps =
                EE_TOUR_PATIENCE + (2 * cost < LONGEST_WALK ? 2 * cost : LONGEST_WALK);
        }
    }
    tour->target_color = board->colors[tour->target];
    tour->target_steps += walker->avatar.terrain[tour->target_color].pushed ? PUSH_STEPS : 0;
    tour->encores = walker->recipes.current.encores;
}

static int head_for_target(ee_walker *walker) {
    const ee_avatar *avatar = &walker->avatar;
    struct ee_walk_tour *tour = &walker->tour;
    const int dock = walker->recipes.current.dock;
    if (tour->target_color == EE_OFF_BOARD || !tour->target ||
        avatar->board.colors[tour->target] != tour->target_color ||
        walker->paths.cost[tour->target] == EE_UNREACHED) {
        return EE_NO_HEADING;
    }
    if (tour->target_steps-- <= 0) {
        tour->patience -= EE_TOUR_PATIENCE / 2;
        return EE_NO_HEADING;
    }
    if (avatar->terrain[tour->target_color].pushed && dock != EE_OFF_BOARD) {
        return ee_paths_push(&walker->paths, avatar, tour->target, dock);
    }
    return walker->paths.first[tour->target];
}

static int visit(ee_walker *walker, uint64_t *generator) {
    struct ee_walk_tour *tour = &walker->tour;
    int heading = head_for_target(walker);
    while (heading == EE_NO_HEADING) {
        tour->visited[tour->target] = tour->target_color + 1;
        choose_target(walker, generator);
        if (!tour->target && !tour->laden) {
            break;
        }
        tour->laden = false;
        heading = head_for_target(walker);
    }
    return heading;
}

static bool is_uncovered(const ee_walker *walker, int tile) {
    const ee_avatar *avatar = &walker->avatar;
    return !walker->tour.visited[tile] && ee_paths_is_open(&walker->paths, avatar, tile) &&
           !ee_avatar_fears(avatar, tile);
}

/* Warnsdorff's rule: of the nearest tiles, the one with the fewest ways on. Later tours bend it. */
static int cover(ee_walker *walker, uint64_t *generator) {
    const ee_avatar *avatar = &walker->avatar;
    const int noise = walker->covers > 2 && walker->covers % 2 ? 17 : 10;
    int best = EE_NO_HEADING;
    int least = INT32_MAX;
    walker->tour.visited[avatar->tile] = 1;
    for (int i = 0; i < avatar->board.count; i++) {
        const int tile = avatar->board.tiles[i];
        if (!is_uncovered(walker, tile) || walker->paths.cost[tile] == EE_UNREACHED) {
            continue;
        }
        int heading = walker->paths.first[tile];
        int cost = walker->paths.cost[tile];
        int ways = 0;
        for (int way = 0; way < EE_HEADINGS; way++) {
            ways += is_uncovered(walker, tile + ee_tiling_steps[way]);
            if (avatar->tile + ee_tiling_steps[way] == tile) {
                heading = way;
                cost = 0;
            }
        }
        const int order = 100 * cost + 10 * ways + ee_draw_below(generator, noise);
        if (order < least) {
            least = order;
            best = heading;
        }
    }
    return best;
}

static ee_arc_action take_pending(struct ee_walk_tour *tour) {
    tour->pending_count--;
    return tour->pending;
}

ee_arc_action ee_walker_next(ee_walker *walker, uint64_t *generator) {
    struct ee_walk_tour *tour = &walker->tour;
    if (tour->pending_count) {
        return take_pending(tour);
    }
    if (tour->patience <= 0 || tour->steps_left-- <= 0 || !walker->avatar.found) {
        return (ee_arc_action){EE_ARC_RESET};
    }
    ee_paths_find(&walker->paths, &walker->avatar);
    const int heading = tour->covering ? cover(walker, generator) : visit(walker, generator);
    if (heading == EE_NO_HEADING) {
        return (ee_arc_action){EE_ARC_RESET};
    }
    tour->swings = heading == (tour->heading ^ 1) ? tour->swings + 1 : 0;
    tour->patience -= tour->swings > MOST_SWINGS;
    tour->heading = heading;
    const int ahead = walker->avatar.tile + ee_tiling_steps[heading];
    const bool early = walker->recipes.current.early && ahead == tour->target;
    if ((early || ee_avatar_fears(&walker->avatar, ahead)) && dig(walker, ahead)) {
        return take_pending(tour);
    }
    return ee_avatar_key(&walker->avatar, heading);
}
