#include "agents/graph/route.h"

enum {
    MOST_SURPRISES = 2, /* a move that strays more often is no way to anywhere */
    MOST_TIME_OUTS = 1,
    CEILING_LIFE = 100 /* searches */
};

typedef struct choice {
    float worth;
    ee_leg leg;
    int walk;
} choice;

void ee_graph_route_clear(ee_graph_route *route) {
    route->length = 0;
    route->searches += CEILING_LIFE;
    memset(route->drift, 0, sizeof route->drift);
}

void ee_graph_route_note_drift(ee_graph_route *route, const ee_graph_move *move,
                               const ee_state *from, const ee_state *to) {
    int16_t *drift = route->drift[move->spot % EE_COUNT(route->drift)];
    for (size_t i = 0; i < EE_GOALS; i++) {
        const bool known = from->gaps.of[i] != EE_NO_GAP && to->gaps.of[i] != EE_NO_GAP;
        drift[i] = (int16_t)(known ? to->gaps.of[i] - from->gaps.of[i] : 0);
    }
}

/* Up to 1: a move that last widened the gap is less likely to close it now. */
static float heading(const ee_graph_route *route, int guess, const ee_graph_move *move) {
    if (guess == EE_NO_GOAL) {
        return 1;
    }
    const int drift = route->drift[move->spot % EE_COUNT(route->drift)][guess];
    if (drift < 0) {
        return 1;
    }
    return drift == 0 ? 0.7F : 0.35F;
}

/* Up to 1: how much a state is worth exploring from. */
static float appeal(const ee_graph_outlook *outlook, const ee_state *state) {
    const float freshness = ee_map_freshness(outlook->map, state);
    if (outlook->goals->current == EE_NO_GOAL) {
        return freshness;
    }
    const ee_goal *goal = &outlook->goals->guesses[outlook->goals->current];
    const uint16_t gap = state->gaps.of[outlook->goals->current];
    const float excess = fmaxf(0, (float)(gap - outlook->goals->record));
    const float behind = gap == EE_NO_GAP ? 1 : excess / (float)(goal->most - goal->least + 1);
    const float closeness = 1 / (1 + 12 * behind);
    return ee_power_eighths(freshness, 2) * closeness * closeness * closeness;
}

/* Some games only judge an answer when it is handed in, so each closest layout gets one try. */
static bool should_submit(const ee_goals *goals, const ee_state *state, const ee_graph_move *move) {
    return move->id == EE_ARC_INTERACT && goals->current != EE_NO_GOAL &&
           state->gaps.of[goals->current] == goals->guesses[goals->current].least;
}

/* Weighs a state's untried moves. `here.worth` is how near the state is. */
static void consider(ee_graph_route *route, const ee_graph_outlook *outlook, choice *best,
                     choice here) {
    const int number = here.leg.state;
    ee_state *state = &outlook->map->states[number];
    const bool judged =
        number != outlook->here && route->searches - route->judged[number] < CEILING_LIFE;
    const float ceiling = judged ? route->ceiling[number] : 1;
    if (here.worth * ceiling <= best->worth) {
        return;
    }
    const float scale = here.worth * appeal(outlook, state);
    if (scale * ceiling <= best->worth) {
        return;
    }
    route->judged[number] = route->searches;
    route->ceiling[number] = 0;
    const int guess = outlook->goals->current;
    const uint32_t layout = ee_goals_layout(outlook->goals, &state->gaps);
    for (int i = 0; i < state->move_count; i++) {
        ee_graph_move *move = &state->moves[i];
        if (move->tries || move->time_outs > MOST_TIME_OUTS) {
            continue;
        }
        if (move->foreseen && move->target == EE_NOWHERE) {
            ee_state_link(state, move, ee_map_find(outlook->map, move->foreseen));
        }
        const float odds = ee_odds_of(outlook->odds, state, move);
        const float luck = 1 - 0.6F * (float)(ee_splitmix64_next(outlook->generator) >> 56) / 256;
        route->ceiling[number] = odds > route->ceiling[number] ? odds : route->ceiling[number];
        float worth = scale * odds * luck * heading(route, guess, move);
        if (guess != EE_NO_GOAL && *ee_map_tried(outlook->map, layout, move)) {
            worth /= 5;
        } else if (should_submit(outlook->goals, state, move)) {
            worth = scale / 2;
        }
        if (worth > best->worth) {
            *best = (choice){worth, {here.leg.state, (int16_t)i}, here.walk};
        }
    }
}

/* Queues the states that this one leads to, and returns the queue's new end. */
static int spread(ee_graph_route *route, struct ee_walk *walk, const ee_graph_outlook *outlook,
                  int16_t number, int end) {
    const ee_state *state = &outlook->map->states[number];
    for (size_t i = 0; i < state->exit_count; i++) {
        const ee_graph_move *move = &state->moves[state->exits[i]];
        if (move->target != EE_NOWHERE && move->surprises <= MOST_SURPRISES &&
            walk->seen[move->target] != route->searches) {
            walk->seen[move->target] = route->searches;
            walk->via[move->target] = (ee_leg){number, state->exits[i]};
            walk->reach[move->target] =
                (int16_t)(move->refills ? outlook->reach_from_start : walk->reach[number] - 1);
            walk->queue[end++] = move->target;
        }
    }
    return end;
}

/* Walk 0 sets out from here. Walk 1 sets out from the start, which costs a reset. */
static void search(ee_graph_route *route, const ee_graph_outlook *outlook, choice *best,
                   int which) {
    struct ee_walk *walk = &route->walks[which];
    const int16_t origin = (int16_t)(which ? outlook->start : outlook->here);
    walk->queue[0] = origin;
    walk->seen[origin] = route->searches;
    walk->via[origin] = (ee_leg){EE_NOWHERE, EE_ROUTE_RESET};
    walk->reach[origin] = (int16_t)(which ? outlook->reach_from_start : outlook->reach_from_here);
    for (int cost = which, next = 0, end = 1; next < end; cost++) {
        const float nearness = 1.6F / (1.6F + (float)cost);
        if (nearness <= best->worth) {
            return;
        }
        for (const int last = end; next < last; next++) {
            const int16_t number = walk->queue[next];
            if (walk->reach[number] > 0) {
                consider(route, outlook, best, (choice){nearness, {number}, which});
                end = spread(route, walk, outlook, number, end);
            }
        }
    }
}

void ee_graph_route_plan(ee_graph_route *route, const ee_graph_outlook *outlook) {
    choice best = {0};
    route->searches++;
    route->length = 0;
    search(route, outlook, &best, 0);
    if (outlook->may_reset) {
        search(route, outlook, &best, 1);
    }
    if (best.worth == 0) {
        return;
    }
    for (ee_leg leg = best.leg; leg.state != EE_NOWHERE;
         leg = route->walks[best.walk].via[leg.state]) {
        route->legs[route->length++] = leg;
    }
    if (best.walk == 1) {
        route->legs[route->length++] = (ee_leg){(int16_t)outlook->here, EE_ROUTE_RESET};
    }
}
