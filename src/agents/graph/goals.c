#include "agents/graph/goals.h"

#include <math.h>

enum {
    SMALLEST_SHAPE = 4, /* cells; specks match by chance */
    WIDEST_FIT = 4,     /* cells by which an outline may be wider than what it is for */
    SMALLEST_AREA = 16,

    /* In experiments. A guess's turn starts again whenever it comes closer. */
    OPENING_TURN = 20,
    FREE_TURN = 12,
    GUESS_TURN = 18,
    LOCAL_PERCENT = 60, /* of the turns; see `record` */

    /* How many more turns a guess gets than one about two unrelated colours. */
    GATHER = 3,
    SAME_SHAPE = 3,
    SAME_COLOR = 6,
    COVER_ALL = 10,
    WON_BEFORE = 10
};

static int own_cover(int color) {
    return EE_GOAL_COVER + color * EE_ARC_COLORS + color;
}

/* Whether the colour has a part in EE_GOAL_COVER_ALL. */
static bool is_matched(const ee_goals *goals, int color) {
    return goals->pieces.movers[color] && goals->pieces.targets[color];
}

static void measure(const ee_goals *goals, ee_gaps *gaps, const uint8_t *frame) {
    ee_gaps_measure(gaps, &goals->pieces, frame);
    gaps->of[EE_GOAL_COVER_ALL] = 0;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        const uint16_t gap = gaps->of[own_cover(color)];
        if (is_matched(goals, color)) {
            gaps->of[EE_GOAL_COVER_ALL] +=
                gap == EE_NO_GAP ? goals->guesses[own_cover(color)].first : gap;
        }
    }
}

/* The same shape, or an outline that fits closely around it. */
static bool suits(const ee_object *piece, const ee_object *place) {
    const int width = place->right - place->left;
    const int height = place->bottom - place->top;
    const int wider = width - (piece->right - piece->left);
    const bool hollow =
        place->size <= 2 * (width + height) && place->size < (width + 1) * (height + 1);
    return piece->shape == place->shape || (hollow && wider >= 0 && wider <= WIDEST_FIT &&
                                            wider == height - (piece->bottom - piece->top));
}

static void weigh_pairs(ee_goals *goals) {
    const ee_pieces *pieces = &goals->pieces;
    const ee_object *objects = pieces->opening.objects;
    bool suited[EE_GOAL_PAIRS] = {0};
    for (size_t i = 0; i < pieces->opening.count; i++) {
        const bool shaped = pieces->moves[i] && objects[i].size >= SMALLEST_SHAPE;
        for (size_t j = 0; shaped && j < pieces->opening.count; j++) {
            if (ee_pieces_is_target(pieces, j) && suits(&objects[i], &objects[j])) {
                suited[objects[j].color * EE_ARC_COLORS + objects[i].color] = true;
            }
        }
    }
    for (int pair = 0; pair < EE_GOAL_PAIRS; pair++) {
        const int targets = pieces->targets[pair / EE_ARC_COLORS];
        const int movers = pieces->movers[pair % EE_ARC_COLORS];
        float prior = 6.0F / (float)(4 + targets + movers);
        prior *= pair / EE_ARC_COLORS == pair % EE_ARC_COLORS ? SAME_COLOR : 1;
        prior *= suited[pair] ? SAME_SHAPE : 1;
        prior *= targets == movers ? 1.5F : 1;
        goals->guesses[EE_GOAL_COVER + pair].prior = movers > targets ? prior / 4 : prior;
        goals->guesses[EE_GOAL_REACH + pair].prior = movers > targets ? prior : prior / 10;
    }
}

void ee_goals_start(ee_goals *goals, const ee_objects *scene) {
    ee_pieces_start(&goals->pieces, scene);
    for (int i = 0; i < EE_GOALS; i++) {
        goals->guesses[i].turns = 0;
    }
    goals->current = EE_NO_GOAL;
    goals->patience = OPENING_TURN;
}

void ee_goals_revise(ee_goals *goals, const uint8_t *opening) {
    ee_gaps gaps;
    measure(goals, &gaps, opening);
    for (int i = 0; i < EE_GOALS; i++) {
        ee_goal *goal = &goals->guesses[i];
        const bool slight = i >= EE_GOAL_CLEAR && gaps.of[i] < SMALLEST_AREA;
        goal->first = goal->least = goal->most = slight ? EE_NO_GAP : gaps.of[i];
    }
    goals->record = EE_NO_GAP;
    weigh_pairs(goals);
    float parts = 0;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        parts += is_matched(goals, color) ? goals->guesses[own_cover(color)].prior : 0;
    }
    goals->guesses[EE_GOAL_COVER_ALL].prior = fmaxf(COVER_ALL, 1.5F * parts);
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        const int movers = goals->pieces.movers[color];
        goals->guesses[EE_GOAL_GATHER + color].prior = GATHER / fmaxf(1, (float)movers / 2);
        goals->guesses[EE_GOAL_CLEAR + color].prior = movers ? 0.5F : 1.5F;
    }
}

static void note_record(ee_goals *goals, const ee_gaps *gaps) {
    if (goals->current != EE_NO_GOAL && gaps->of[goals->current] < goals->record) {
        goals->record = gaps->of[goals->current];
        goals->patience = GUESS_TURN;
    }
}

void ee_goals_see(ee_goals *goals, ee_gaps *gaps, const uint8_t *frame) {
    measure(goals, gaps, frame);
    for (int i = 0; i < EE_GOALS; i++) {
        ee_goal *goal = &goals->guesses[i];
        const uint16_t gap = gaps->of[i];
        if (gap == EE_NO_GAP || goal->first == EE_NO_GAP) {
            continue;
        }
        goal->most = gap > goal->most ? gap : goal->most;
        if (gap < goal->least) {
            goal->least = gap;
            goal->turns /= 2;
        }
    }
    note_record(goals, gaps);
}

uint32_t ee_goals_layout(const ee_goals *goals, const ee_gaps *gaps) {
    const int guess = goals->current == EE_NO_GOAL ? EE_GOAL_COVER_ALL : goals->current;
    if (guess >= EE_GOAL_CLEAR) {
        return (uint32_t)ee_mix(guess, gaps->of[guess]);
    }
    if (guess >= EE_GOAL_GATHER) {
        return gaps->layouts[guess - EE_GOAL_GATHER];
    }
    if (guess != EE_GOAL_COVER_ALL) {
        return gaps->layouts[guess % EE_ARC_COLORS];
    }
    uint32_t layout = 0;
    for (int color = 0; color < EE_ARC_COLORS; color++) {
        layout += is_matched(goals, color) ? gaps->layouts[color] : 0;
    }
    return layout;
}

/* Up to 1. A guess that came true without a win was wrong. */
static float plausibility(const ee_goals *goals, int guess) {
    const ee_goal *goal = &goals->guesses[guess];
    const float refuted = goal->least == 0 ? 0.2F : 1;
    if (guess >= EE_GOAL_CLEAR) {
        return refuted * fminf(1, 4 * (float)(goal->most - goal->least) / (float)goal->most);
    }
    return refuted;
}

static int most_deserving(const ee_goals *goals) {
    int best = EE_NO_GOAL;
    float best_claim = 0;
    for (int i = 0; i < EE_GOALS; i++) {
        const ee_goal *goal = &goals->guesses[i];
        const float claim = plausibility(goals, i) * goal->prior * (1 + WON_BEFORE * goal->belief) /
                            (float)(1 + goal->turns);
        if (goal->most > goal->least && claim > best_claim) {
            best = i;
            best_claim = claim;
        }
    }
    return best;
}

void ee_goals_spend(ee_goals *goals, const ee_gaps *here, uint64_t *generator) {
    note_record(goals, here);
    if (--goals->patience > 0) {
        return;
    }
    goals->current = goals->current == EE_NO_GOAL ? most_deserving(goals) : EE_NO_GOAL;
    if (goals->current == EE_NO_GOAL) {
        goals->patience = FREE_TURN;
    } else {
        goals->patience = GUESS_TURN;
        ee_goal *goal = &goals->guesses[goals->current];
        goal->turns++;
        const bool local = ee_splitmix64_below(generator, 100) < LOCAL_PERCENT;
        goals->record = local ? here->of[goals->current] : goal->least;
    }
}

void ee_goals_credit(ee_goals *goals, const uint8_t *frame, const ee_gaps *before) {
    ee_gaps gaps;
    measure(goals, &gaps, frame);
    for (size_t i = 0; i < EE_GOALS; i++) {
        ee_goal *goal = &goals->guesses[i];
        if (goal->first == EE_NO_GAP) {
            continue;
        }
        /* The win may have hidden a piece, or repainted it. */
        const int reached = gaps.of[i] < before->of[i] ? gaps.of[i] : before->of[i];
        float closed = 0;
        if (reached < goal->first) {
            closed = 1 - (float)reached / (float)goal->first;
            closed *= reached <= goal->least ? 1 : 0.5F;
        }
        goal->belief = goal->belief / 2 + closed * closed;
    }
}
