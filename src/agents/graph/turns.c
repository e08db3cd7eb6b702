/* Shares a level's actions between the tours and the search of the map. */
#include "agents/graph/mind.h"

enum {
    /* In actions. */
    SHORTEST_TURN = 20,
    LINGER = 14,
    TOUR_DECAY = 150,

    /* In tiles. */
    LARGEST_COVER = 100,
    MOST_THINGS = 150,
    SMALLEST_TILE = 3 /* cells a side */
};

static int count_tours(const ee_mind *mind, ee_way way) {
    if (way == EE_WAY_COVER) {
        return mind->walker.covers;
    }
    return way == EE_WAY_WALK ? mind->walker.recipes.count : mind->clicker.recipes.count;
}

/* From 0, if there can be no such tour, to 1. Fine tiles and many things make for long tours that
 * prove little. */
static float promise(const ee_mind *mind, ee_way way) {
    const ee_tiling *board =
        way == EE_WAY_CLICK ? &mind->clicker.board : &mind->walker.avatar.board;
    const int floor = board->census[board->floor];
    if (!board->count || (way != EE_WAY_CLICK && !mind->walker.avatar.found) ||
        (way == EE_WAY_COVER && floor > LARGEST_COVER)) {
        return 0;
    }
    return board->count - floor > MOST_THINGS || board->lattice.pitch < SMALLEST_TILE ? 0.35F : 1;
}

/* Tours that keep failing leave more and more to the search. */
static float claim_of(const ee_mind *mind, ee_way way) {
    static const struct {
        float usual, winner, first; /* its share, and factors for that */
    } shares[EE_WAYS] = {[EE_WAY_SEARCH] = {3, 2},
                         [EE_WAY_WALK] = {8, 2, 3},
                         [EE_WAY_CLICK] = {3.5F, 2, 3},
                         [EE_WAY_COVER] = {1, 12, 1}};
    const float spent = (float)mind->turns.spent[way];
    float claim = shares[way].usual / (SHORTEST_TURN + spent);
    claim *= way == mind->turns.winner ? shares[way].winner : 1;
    if (way != EE_WAY_SEARCH) {
        claim *= count_tours(mind, way) ? 1 : shares[way].first;
        claim /= (float)(1 + 2 * mind->turns.failures[way]);
        claim *= promise(mind, way) / (1 + spent / TOUR_DECAY);
    }
    return claim;
}

/* True if the search should stay for a while where the tour ended. */
static bool end_tour(ee_mind *mind) {
    ee_graph_turns *turns = &mind->turns;
    const bool clicked = turns->way == EE_WAY_CLICK;
    const int count = count_tours(mind, turns->way);
    const int patience = clicked ? mind->clicker.tour.patience : mind->walker.tour.patience;
    if (patience <= 0 || turns->fresh) {
        /* The board is not what the tour took it for. */
        turns->spent[turns->way] += SHORTEST_TURN;
        turns->failures[turns->way]++;
        return false;
    }
    const int first_tours = clicked ? 3 : 1;
    return count && (turns->wins_late || count <= first_tours);
}

/* True if the turn must begin with a reset. */
static bool begin_turn(ee_mind *mind, const ee_arc_view *view) {
    ee_graph_turns *turns = &mind->turns;
    const ee_way before = turns->way;
    turns->lingering = before != EE_WAY_SEARCH && end_tour(mind) ? before : EE_WAY_SEARCH;
    turns->way = EE_WAY_SEARCH;
    if (turns->lingering != EE_WAY_SEARCH) {
        turns->search_left = LINGER;
        return false;
    }
    for (ee_way way = EE_WAY_WALK; way < EE_WAYS; way++) {
        turns->way = claim_of(mind, way) > claim_of(mind, turns->way) ? way : turns->way;
    }
    const int spent = turns->spent[turns->way];
    if (turns->way == EE_WAY_SEARCH) {
        /* Its first actions may show an avatar. */
        const bool settled = mind->walker.avatar.found || spent > SHORTEST_TURN;
        turns->search_left = settled ? SHORTEST_TURN + spent / 2 : 1;
        return false;
    }
    turns->spent[turns->way]++;
    mind->route.length = 0;
    if (turns->way == EE_WAY_CLICK) {
        ee_clicker_start(&mind->clicker, &mind->generator);
    } else {
        ee_walker_start(&mind->walker, turns->way == EE_WAY_COVER, view, &mind->generator);
    }
    const bool goes_on =
        before == turns->way && before != EE_WAY_COVER && ee_draw_below(&mind->generator, 2);
    return !turns->fresh && !goes_on;
}

/* The map learns from a tour's actions too. */
static ee_graph_move *find_move(ee_state *state, ee_arc_action action) {
    for (size_t i = 0; i < state->move_count; i++) {
        ee_graph_move *move = &state->moves[i];
        if (move->id == action.id &&
            (action.id != EE_ARC_CLICK || (move->x == action.x && move->y == action.y))) {
            return move;
        }
    }
    return NULL;
}

static ee_arc_action play(ee_mind *mind, const ee_arc_view *view) {
    do {
        if (mind->turns.way != EE_WAY_SEARCH) {
            const ee_arc_action action = mind->turns.way == EE_WAY_CLICK
                                             ? ee_clicker_next(&mind->clicker, &mind->generator)
                                             : ee_walker_next(&mind->walker, &mind->generator);
            if (action.id != EE_ARC_RESET && view->action_mask[action.id]) {
                mind->taken = find_move(&mind->map.states[mind->here], action);
                return action;
            }
        } else if (mind->turns.search_left-- > 0 || mind->route.length) {
            return ee_mind_search(mind, view);
        }
    } while (!begin_turn(mind, view));
    return (ee_arc_action){EE_ARC_RESET};
}

ee_arc_action ee_mind_choose(ee_mind *mind, const ee_arc_view *view) {
    ee_graph_turns *turns = &mind->turns;
    mind->taken = NULL;
    if (view->state == EE_ARC_GAME_OVER) {
        mind->walker.tour.steps_left = mind->walker.tour.pending_count = 0;
        mind->clicker.tour.steps_left = 0;
        mind->last = (ee_arc_action){EE_ARC_RESET};
    } else {
        mind->last = play(mind, view);
    }
    turns->fresh = mind->last.id == EE_ARC_RESET;
    turns->lingering = turns->fresh ? EE_WAY_SEARCH : turns->lingering;
    turns->spent[turns->way]++;
    return mind->last;
}

void ee_mind_begin_turns(ee_mind *mind, const ee_arc_view *view) {
    const ee_graph_turns *turns = &mind->turns;
    const bool late = turns->lingering != EE_WAY_SEARCH;
    const ee_way winner = late ? turns->lingering : turns->way;
    ee_walker_begin_level(&mind->walker, winner == EE_WAY_WALK, mind->last, view);
    ee_clicker_begin_level(&mind->clicker, winner == EE_WAY_CLICK, mind->last, view);
    mind->turns = (ee_graph_turns){.winner = mind->map.count ? winner : EE_WAYS,
                                   .wins_late = turns->wins_late || late,
                                   .fresh = true};
}
