#include "agents/graph/goals.h"

#include <stdlib.h>

enum {
    LARGEST_PIECE = 256, /* cells; anything larger is scenery */
    MOST_PIECES = 24,    /* of one colour; more are a texture */
    SMALLEST_SHAPE = 4,  /* cells; specks match by chance */
    GAP_SCALE = 4,

    /* In experiments. A guess's turn starts again whenever it comes closer. */
    OPENING_TURN = 20,
    FREE_TURN = 12,
    GUESS_TURN = 25,

    /* How many more turns a guess gets than one about two unrelated colours. */
    SAME_SHAPE = 3,
    SAME_COLOR = 6,
    MATCH_ALL = 10,
    WON_BEFORE = 10
};

typedef struct piece {
    uint64_t shape;
    int x, y; /* of its middle, in half cells */
    int size;
} piece;

typedef struct pieces {
    size_t count;
    piece items[MOST_PIECES];
} pieces;

static void sort_by_color(pieces *colors, const ee_scene *scene) {
    for (size_t color = 0; color < EE_ARC_COLORS; color++) {
        colors[color].count = 0;
    }
    for (size_t i = 0; i < scene->count; i++) {
        const ee_object *object = &scene->objects[i];
        if (object->color >= EE_ARC_COLORS || object->size > LARGEST_PIECE) {
            continue;
        }
        pieces *same = &colors[object->color];
        if (same->count < MOST_PIECES) {
            same->items[same->count] = (piece){object->shape, object->left + object->right,
                                               object->top + object->bottom, object->size};
        }
        same->count++;
    }
    for (size_t color = 0; color < EE_ARC_COLORS; color++) {
        colors[color].count = colors[color].count > MOST_PIECES ? 0 : colors[color].count;
    }
}

/* The mean distance from each of `from` to the nearest of `to`. */
static uint16_t gap_between(const pieces *from, const pieces *to) {
    int sum = 0;
    for (size_t i = 0; i < from->count; i++) {
        const piece *a = &from->items[i];
        int nearest = EE_NO_GAP;
        for (size_t j = 0; j < to->count; j++) {
            const piece *b = &to->items[j];
            const int distance = abs(a->x - b->x) + abs(a->y - b->y);
            const bool partner = from != to || a->shape != b->shape || (from->count == 2 && i != j);
            if (partner && distance < nearest) {
                nearest = distance;
            }
        }
        if (nearest == EE_NO_GAP) {
            return EE_NO_GAP;
        }
        sum += nearest;
    }
    return from->count ? (uint16_t)(GAP_SCALE * sum / (int)from->count) : EE_NO_GAP;
}

static void measure(const ee_goals *goals, ee_gaps *gaps, const ee_scene *scene) {
    pieces colors[EE_ARC_COLORS];
    sort_by_color(colors, scene);
    for (size_t i = 0; i < EE_GOAL_PAIRS; i++) {
        gaps->of[i] = gap_between(&colors[i / EE_ARC_COLORS], &colors[i % EE_ARC_COLORS]);
    }
    gaps->of[EE_GOAL_MATCH_ALL] = 0;
    for (size_t color = 0; color < EE_ARC_COLORS; color++) {
        const uint16_t first = goals->guesses[color * EE_ARC_COLORS + color].first;
        const uint16_t gap = gaps->of[color * EE_ARC_COLORS + color];
        gaps->layouts[color] = 0;
        for (size_t i = 0; i < colors[color].count; i++) {
            const piece *item = &colors[color].items[i];
            gaps->layouts[color] += (uint32_t)ee_mix(color, (uint64_t)item->x << 8 | item->y);
        }
        if (first != EE_NO_GAP) {
            gaps->of[EE_GOAL_MATCH_ALL] += gap == EE_NO_GAP ? first : gap;
        }
    }
}

static bool share_a_shape(const pieces *from, const pieces *to) {
    for (size_t i = 0; i < from->count; i++) {
        for (size_t j = 0; j < to->count; j++) {
            if (from->items[i].size >= SMALLEST_SHAPE &&
                from->items[i].shape == to->items[j].shape) {
                return true;
            }
        }
    }
    return false;
}

void ee_goals_start(ee_goals *goals, const ee_scene *scene) {
    pieces colors[EE_ARC_COLORS];
    sort_by_color(colors, scene);
    uint16_t all = 0;
    for (size_t i = 0; i < EE_GOAL_PAIRS; i++) {
        const pieces *from = &colors[i / EE_ARC_COLORS];
        const pieces *to = &colors[i % EE_ARC_COLORS];
        const uint16_t gap = gap_between(from, to);
        const float likeness = from == to ? SAME_COLOR : share_a_shape(from, to) ? 3 : 1;
        const float rarity = 6.0F / (float)(4 + from->count + to->count);
        goals->guesses[i] = (ee_goal){goals->guesses[i].belief, likeness * rarity, gap, gap, gap};
        all += from == to && gap != EE_NO_GAP ? gap : 0;
    }
    ee_goal *match_all = &goals->guesses[EE_GOAL_MATCH_ALL];
    *match_all = (ee_goal){match_all->belief, MATCH_ALL, all, all, all};
    goals->current = EE_NO_GOAL;
    goals->patience = OPENING_TURN;
}

void ee_goals_see(ee_goals *goals, ee_gaps *gaps, const ee_scene *scene) {
    measure(goals, gaps, scene);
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
            if (i == goals->current) {
                goals->patience = GUESS_TURN;
            }
        }
    }
}

uint32_t ee_goals_layout(const ee_goals *goals, int guess, const ee_gaps *gaps) {
    if (guess != EE_GOAL_MATCH_ALL) {
        return gaps->layouts[guess / EE_ARC_COLORS] + gaps->layouts[guess % EE_ARC_COLORS];
    }
    uint32_t layout = 0;
    for (size_t color = 0; color < EE_ARC_COLORS; color++) {
        const bool counts = goals->guesses[color * EE_ARC_COLORS + color].first != EE_NO_GAP;
        layout += counts ? gaps->layouts[color] : 0;
    }
    return layout;
}

static int most_deserving(const ee_goals *goals) {
    int best = EE_NO_GOAL;
    float best_claim = 0;
    for (int i = 0; i < EE_GOALS; i++) {
        const ee_goal *goal = &goals->guesses[i];
        const float claim =
            goal->prior * (1 + WON_BEFORE * goal->belief) / (float)(1 + goal->turns);
        if (goal->most > goal->least && claim > best_claim) {
            best = i;
            best_claim = claim;
        }
    }
    return best;
}

void ee_goals_spend(ee_goals *goals) {
    if (--goals->patience > 0) {
        return;
    }
    goals->current = goals->current == EE_NO_GOAL ? most_deserving(goals) : EE_NO_GOAL;
    if (goals->current == EE_NO_GOAL) {
        goals->patience = FREE_TURN;
    } else {
        goals->patience = GUESS_TURN;
        goals->guesses[goals->current].turns++;
    }
}

void ee_goals_credit(ee_goals *goals, const ee_scene *scene) {
    ee_gaps gaps;
    measure(goals, &gaps, scene);
    for (size_t i = 0; i < EE_GOALS; i++) {
        ee_goal *goal = &goals->guesses[i];
        const uint16_t gap = gaps.of[i];
        if (goal->first == EE_NO_GAP) {
            continue;
        }
        /* A piece that has arrived may hide its target, or merge with it. */
        const float reached = gap == EE_NO_GAP ? goal->least : gap;
        float closed = 0;
        if (reached <= goal->least && reached < goal->first) {
            closed = 1 - reached / (float)goal->first;
        }
        goal->belief = goal->belief / 2 + closed * closed;
    }
}
