/* Chooses actions from the map of states. */
#include "agents/graph/mind.h"

enum {
    STATES_REVIEWED = 3 /* before each search, since later rules may foresee their moves */
};

static uint64_t foresee_change(const ee_rules *rules, const ee_graph_move *move,
                               ee_subject subject) {
    uint64_t change = ee_rules_foresee(rules, move->spot, 0, EE_REACH_FIXED, subject);
    if (!change && move->id == EE_ARC_CLICK) {
        change =
            ee_rules_foresee(rules, move->kind, ee_graph_move_cell(move), EE_REACH_FIXED, subject);
    }
    return change ? change : ee_rules_foresee(rules, move->spot, 0, EE_REACH_ANYWHERE, subject);
}

static void foresee(ee_mind *mind, ee_state *state) {
    /* The count falls when the rules have run out of room and begun anew. */
    const uint32_t known = ee_rules_count(mind->rules);
    const ee_subject subject = {state->frame, state->rules_tried <= known ? state->rules_tried : 0};
    state->rules_tried = known;
    for (size_t i = 0; i < state->move_count; i++) {
        ee_graph_move *move = &state->moves[i];
        if (move->tries || move->target != EE_NOWHERE) {
            continue;
        }
        if (!move->setting && move->id != EE_ARC_CLICK) {
            move->setting = (uint32_t)ee_rules_setting(mind->rules, move->spot, subject);
        }
        if (ee_odds_returns(&mind->odds, state, move)) {
            move->foreseen = mind->map.states[state->parent].code;
        } else if (!move->foreseen) {
            const uint64_t change = foresee_change(mind->rules, move, subject);
            move->foreseen = change ? state->code ^ change : 0;
        }
        if (move->foreseen) {
            ee_state_link(state, move, ee_map_find(&mind->map, move->foreseen));
        }
    }
}

static void plan(ee_mind *mind, const ee_arc_view *view) {
    ee_state *here = &mind->map.states[mind->here];
    foresee(mind, here);
    for (size_t i = 0; i < here->exit_count; i++) {
        const int next = here->moves[here->exits[i]].target;
        if (next != EE_NOWHERE && next != mind->here) {
            foresee(mind, &mind->map.states[next]);
        }
    }
    for (int i = 0; i < STATES_REVIEWED; i++) {
        mind->reviewed = (mind->reviewed + 1) % mind->map.count;
        foresee(mind, &mind->map.states[mind->reviewed]);
    }
    const ee_graph_outlook outlook = {
        .map = &mind->map,
        .odds = &mind->odds,
        .goals = &mind->goals,
        .generator = &mind->generator,
        .may_reset = mind->turns.lingering == EE_WAY_SEARCH,
        .here = mind->here,
        .start = mind->start,
        .reach_from_here = ee_counters_left(&mind->counters, view->frame) + 1,
        .reach_from_start = ee_counters_left(&mind->counters, mind->opening) + 1,
    };
    ee_graph_route_plan(&mind->route, &outlook);
}

/* With nothing untried in reach, the map must be missing something. */
static ee_arc_action stumble(ee_mind *mind, const ee_arc_view *view) {
    ee_arc_action action = {0};
    uint64_t offered = 0;
    for (int id = EE_ARC_UP; id < EE_ARC_ACTIONS; id++) {
        if (view->action_mask[id] && ee_splitmix64_below(&mind->generator, ++offered) == 0) {
            action.id = id;
        }
    }
    action.x = (int64_t)ee_splitmix64_below(&mind->generator, EE_ARC_SIDE);
    action.y = (int64_t)ee_splitmix64_below(&mind->generator, EE_ARC_SIDE);
    return action;
}

static void count_experiment(ee_mind *mind, const ee_graph_move *move) {
    if (mind->scene_of != mind->here) {
        ee_objects_read(&mind->scene, mind->map.states[mind->here].frame, true);
        mind->scene_of = mind->here;
    }
    ee_map_count_experiment(&mind->map, &mind->scene);
    const ee_gaps *gaps = &mind->map.states[mind->here].gaps;
    *ee_map_tried(&mind->map, ee_goals_layout(&mind->goals, gaps), move) = true;
    ee_goals_spend(&mind->goals, gaps, &mind->generator);
}

ee_arc_action ee_mind_search(ee_mind *mind, const ee_arc_view *view) {
    ee_graph_route *route = &mind->route;
    if (route->length == 0 || route->legs[route->length - 1].state != mind->here) {
        plan(mind, view);
    }
    if (route->length == 0) {
        return stumble(mind, view);
    }
    const ee_leg leg = route->legs[--route->length];
    if (leg.move == EE_ROUTE_RESET) {
        return (ee_arc_action){EE_ARC_RESET};
    }
    ee_graph_move *move = &mind->map.states[mind->here].moves[leg.move];
    if (!view->action_mask[move->id]) {
        /* The game has withdrawn the action since this state was mapped. */
        move->tries = 1;
        move->target = EE_NOWHERE;
        route->length = 0;
        return stumble(mind, view);
    }
    if (route->length == 0) {
        count_experiment(mind, move);
    }
    mind->taken = move;
    return (ee_arc_action){move->id, move->x, move->y};
}
