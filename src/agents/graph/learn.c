#include "agents/graph/mind.h"

#include <stdlib.h>

enum {
    SMALLEST_REFILL = 3 /* actions; the gauge's reading wavers by less */
};

ee_status ee_mind_create(ee_mind **out, uint64_t seed) {
    EE_NEW(*out, 1);
    (*out)->generator = seed;
    (*out)->rules = ee_rules_create();
    return (*out)->rules ? EE_OK : EE_LACKING;
}

void ee_mind_free(ee_mind **mind) {
    if (*mind) {
        free((*mind)->rules);
        free(*mind);
    }
    *mind = NULL;
}

/* Measures the newest state, or all of them if it is the first or shows another piece to move. */
static void measure_gaps(ee_mind *mind) {
    ee_state *states = mind->map.states;
    int stale = mind->map.count - 1;
    if (stale == 0) {
        ee_goals_start(&mind->goals, &mind->scene);
    }
    if (stale == 0 || ee_pieces_watch(&mind->goals.pieces, &mind->scene)) {
        ee_goals_revise(&mind->goals, states[0].frame);
        stale = 0;
    }
    for (; stale < mind->map.count; stale++) {
        ee_goals_see(&mind->goals, &states[stale].gaps, states[stale].frame);
    }
}

/* The number of the state that a frame shows, which is added if it is new. */
static int locate(ee_mind *mind, const uint8_t *frame, const ee_arc_view *view) {
    uint8_t hidden[EE_ARC_CELLS];
    ee_counters_hide(&mind->counters, hidden, frame);
    const uint64_t code = ee_frame_code(hidden);
    int number = ee_map_find(&mind->map, code);
    if (number != EE_NOWHERE) {
        return number;
    }
    ee_objects_read(&mind->scene, hidden, true);
    number = ee_map_add(&mind->map, code, &mind->scene, &mind->clicker.board, view->action_mask,
                        &mind->generator);
    ee_state *state = &mind->map.states[number];
    memcpy(state->frame, hidden, EE_ARC_CELLS);
    if (mind->taken) {
        state->arrival = mind->taken->kind;
        state->arrival_spot = mind->taken->spot;
        state->parent = (int16_t)mind->here;
    }
    measure_gaps(mind);
    mind->scene_of = number;
    mind->route.ceiling[number] = 1;
    return number;
}

static void begin_map(ee_mind *mind, const ee_arc_view *view) {
    ee_map_clear(&mind->map);
    ee_graph_route_clear(&mind->route);
    ee_rules_clear(mind->rules);
    mind->taken = NULL;
    mind->start = locate(mind, mind->opening, view);
    mind->here = locate(mind, view->frame, view);
}

static void begin_level(ee_mind *mind, const ee_arc_view *view) {
    const size_t animated = ee_arc_animation_count(view);
    if (mind->map.count && animated) {
        /* The engine draws the solved level just before the next one. */
        uint8_t solved[EE_ARC_CELLS];
        ee_counters_hide(&mind->counters, solved, view->animation[animated - 1]);
        ee_goals_credit(&mind->goals, solved, &mind->map.states[mind->here].gaps);
    }
    if (mind->map.count) {
        ee_odds_fade(&mind->odds);
    }
    ee_mind_begin_turns(mind, view);
    mind->level = view->levels_completed;
    mind->counters.actions = 0;
    mind->counters.cells = 0;
    memcpy(mind->opening, view->frame, EE_ARC_CELLS);
    begin_map(mind, view);
}

typedef struct outcome {
    int target; /* EE_NOWHERE for a loss */
    bool is_new, animated;
} outcome;

static void generalize(ee_mind *mind, const ee_graph_move *move, outcome seen) {
    const ee_state *from = &mind->map.states[mind->here];
    const bool moved = seen.target != EE_NOWHERE && seen.target != mind->here;
    /* A move that plays an animation and changes nothing may be an answer that was wrong. */
    const float shown = seen.animated && seen.target != EE_NOWHERE ? 0.5F : 0;
    ee_odds_count(&mind->odds, from, move, moved ? 1 : shown);
    ee_odds_count_return(&mind->odds, from, move, seen.target);
    if (move->foreseen) {
        const bool right = moved && mind->map.states[seen.target].code == move->foreseen;
        ee_odds_count_foresight(&mind->odds, move, right);
    } else if (moved) {
        ee_odds_count_find(&mind->odds, move, seen.is_new);
    }
    if (moved) {
        ee_graph_route_note_drift(&mind->route, move, from, &mind->map.states[seen.target]);
        const uint8_t *after = mind->map.states[seen.target].frame;
        ee_rules_learn(mind->rules, move->spot, 0, from->frame, after);
        if (move->id == EE_ARC_CLICK) {
            ee_rules_learn(mind->rules, move->kind, ee_graph_move_cell(move), from->frame, after);
        }
    }
}

static void record(ee_mind *mind, ee_graph_move *move, outcome seen) {
    if (move->tries == 0) {
        generalize(mind, move, seen);
    } else if (move->target != seen.target) {
        move->surprises += move->surprises < UINT8_MAX;
    }
    move->tries += move->tries < UINT8_MAX;
    ee_state_link(&mind->map.states[mind->here], move, seen.target);
}

static void follow_step(ee_mind *mind, const ee_arc_view *view) {
    const ee_counters *counters = &mind->counters;
    const bool lost = view->state == EE_ARC_GAME_OVER;
    const int known = mind->map.count;
    const int target = lost ? EE_NOWHERE : locate(mind, view->frame, view);
    /* An empty counter loses the game, or puts the player back and fills up again. */
    const bool timed_out = ee_counters_spent(counters, mind->previous) &&
                           (lost || !ee_counters_spent(counters, view->frame));
    ee_graph_move *move = mind->taken;
    if (move && timed_out) {
        move->time_outs += move->time_outs < UINT8_MAX;
    } else if (move) {
        record(mind, move, (outcome){target, target >= known, view->frames > 1});
        move->refills = ee_counters_left(counters, view->frame) >=
                        ee_counters_left(counters, mind->previous) + SMALLEST_REFILL;
    }
    if (lost) {
        mind->route.length = 0;
        return;
    }
    mind->here = target;
    if (mind->last.id == EE_ARC_RESET) {
        mind->start = target;
        memcpy(mind->opening, view->frame, EE_ARC_CELLS);
    }
}

void ee_mind_learn(ee_mind *mind, const ee_arc_view *shown) {
    const ee_arc_view *view = &mind->view;
    mind->view = *shown;
    const bool playing = view->state != EE_ARC_GAME_OVER;
    const bool new_level =
        mind->map.count == 0 || (playing && view->levels_completed != mind->level);
    if (!new_level) {
        ee_click_marks_erase(&mind->marks, mind->view.frame, mind->previous, &mind->clicker.board,
                             mind->last);
        ee_walker_watch(&mind->walker, mind->last, view);
        ee_clicker_watch(&mind->clicker, mind->last, view);
    }
    if (new_level) {
        begin_level(mind, view);
    } else if (playing && (mind->map.count == EE_MAP_STATES ||
                           (mind->last.id != EE_ARC_RESET &&
                            ee_counters_watch(&mind->counters, mind->previous, view->frame)))) {
        /* A counter that was just found has a part in every state so far. */
        begin_map(mind, view);
    } else {
        follow_step(mind, view);
    }
    memcpy(mind->previous, view->frame, EE_ARC_CELLS);
}
