#include "agents/graph/goals.h"

#include <math.h>

enum {
    LARGEST_PIECE = 256, /* cells; anything larger is scenery */
    MOST_PIECES = 24,    /* of one colour; more are a texture */
    SMALLEST_SHAPE = 4,  /* cells; specks match by chance */
    WIDEST_FIT = 4,      /* cells by which an outline may be wider than what it is for */
    SMALLEST_AREA = 16,
    GAP_SCALE = 4,

    /* In experiments. A guess's turn starts again whenever it comes closer. */
    OPENING_TURN = 20,
    FREE_TURN = 12,
    GUESS_TURN = 25,

    /* How many more turns a guess gets than one about two unrelated colours. */
    CLEAR = 2,
    SAME_SHAPE = 3,
    SAME_COLOR = 6,
    MATCH_ALL = 10,
    WON_BEFORE = 10
};

typedef struct piece {
    uint64_t shape;
    int x, y; /* of its middle, in half cells */
    int size, width, height;
} piece;

typedef struct pieces {
    size_t count;
    piece items[MOST_PIECES];
} pieces;

static void sort_by_color(pieces *colors, const ee_objects *scene) {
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
            same->items[same->count] =
                (piece){object->shape, object->left + object->right, object->top + object->bottom,
                        object->size,  object->right - object->left, object->bottom - object->top};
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
        int nearest = INT32_MAX;
        for (size_t j = 0; j < to->count; j++) {
            const piece *b = &to->items[j];
            const int distance = (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
            const bool partner = from != to || a->shape != b->shape || (from->count == 2 && i != j);
            if (partner && distance < nearest) {
                nearest = distance;
            }
        }
        if (nearest == INT32_MAX) {
            return EE_NO_GAP;
        }
        sum += (int)(GAP_SCALE * sqrtf((float)nearest));
    }
    return from->count ? (uint16_t)(sum / (int)from->count) : EE_NO_GAP;
}

/* Whether the colour has a part in EE_GOAL_MATCH_ALL. */
static bool is_matched(const ee_goals *goals, size_t color) {
    const ee_goal *own = &goals->guesses[color * EE_ARC_COLORS + color];
    return own->first != EE_NO_GAP && !own->idle;
}

static void measure_areas(uint16_t *areas, const ee_objects *scene) {
    memset(areas, 0, EE_ARC_COLORS * sizeof *areas);
    for (size_t i = 0; i < scene->count; i++) {
        if (scene->objects[i].color < EE_ARC_COLORS) {
            areas[scene->objects[i].color] += scene->objects[i].size;
        }
    }
}

static void measure(const ee_goals *goals, ee_gaps *gaps, const ee_objects *scene) {
    pieces colors[EE_ARC_COLORS];
    sort_by_color(colors, scene);
    for (size_t i = 0; i < EE_GOAL_PAIRS; i++) {
        gaps->of[i] = gap_between(&colors[i / EE_ARC_COLORS], &colors[i % EE_ARC_COLORS]);
    }
    measure_areas(&gaps->of[EE_GOAL_CLEAR], scene);
    gaps->of[EE_GOAL_MATCH_ALL] = 0;
    for (size_t color = 0; color < EE_ARC_COLORS; color++) {
        const uint16_t first = goals->guesses[color * EE_ARC_COLORS + color].first;
        const uint16_t gap = gaps->of[color * EE_ARC_COLORS + color];
        gaps->layouts[color] = 0;
        gaps->anchors[color] = 0;
        int largest = 0;
        for (size_t i = 0; i < colors[color].count; i++) {
            const piece *item = &colors[color].items[i];
            gaps->layouts[color] += (uint32_t)ee_mix(color, (uint64_t)item->x << 8 | item->y);
            if (item->size > largest) {
                largest = item->size;
                gaps->anchors[color] = (uint16_t)(item->x << 8 | item->y);
            }
        }
        if (is_matched(goals, color)) {
            gaps->of[EE_GOAL_MATCH_ALL] += gap == EE_NO_GAP ? first : gap;
        }
    }
}

/* The same shape, or an outline that fits closely around it. */
static bool suits(const piece *a, const piece *b) {
    const int wider = b->width - a->width;
    const bool hollow =
        b->size <= 2 * (b->width + b->height) && b->size < (b->width + 1) * (b->height + 1);
    return a->shape == b->shape ||
           (hollow && wider == b->height - a->height && wider >= 0 && wider <= WIDEST_FIT);
}

static bool share_a_shape(const pieces *from, const pieces *to) {
    for (size_t i = 0; i < from->count; i++) {
        for (size_t j = 0; j < to->count; j++) {
            if (from->items[i].size >= SMALLEST_SHAPE &&
                (suits(&from->items[i], &to->items[j]) || suits(&to->items[j], &from->items[i]))) {
                return true;
            }
        }
    }
    return false;
}

static float prior_of(const pieces *from, const pieces *to) {
    const int of_shape = share_a_shape(from, to) ? SAME_SHAPE : 1;
    const int likeness = from == to ? SAME_COLOR : of_shape;
    const float pairing = from != to && from->count == to->count ? 1.5F : 1;
    return (float)likeness * (6.0F / (float)(4 + from->count + to->count) * pairing);
}

void ee_goals_start(ee_goals *goals, const ee_objects *scene) {
    pieces colors[EE_ARC_COLORS];
    sort_by_color(colors, scene);
    uint16_t all = 0;
    for (size_t i = 0; i < EE_GOAL_PAIRS; i++) {
        const pieces *from = &colors[i / EE_ARC_COLORS];
        const pieces *to = &colors[i % EE_ARC_COLORS];
        const uint16_t gap = gap_between(from, to);
        ee_goal *goal = &goals->guesses[i];
        *goal = (ee_goal){goal->belief, prior_of(from, to), gap, gap, gap, .idle = goal->idle};
        all += from == to && is_matched(goals, i / EE_ARC_COLORS) ? gap : 0;
    }
    ee_goal *match_all = &goals->guesses[EE_GOAL_MATCH_ALL];
    *match_all = (ee_goal){match_all->belief, MATCH_ALL, all, all, all};
    uint16_t areas[EE_ARC_COLORS];
    measure_areas(areas, scene);
    for (size_t color = 0; color < EE_ARC_COLORS; color++) {
        ee_goal *goal = &goals->guesses[EE_GOAL_CLEAR + color];
        const uint16_t area = areas[color] < SMALLEST_AREA ? EE_NO_GAP : areas[color];
        *goal = (ee_goal){goal->belief, CLEAR, area, area, area, .idle = goal->idle};
    }
    goals->states = 0;
    goals->current = EE_NO_GOAL;
    goals->patience = OPENING_TURN;
}

void ee_goals_see(ee_goals *goals, ee_gaps *gaps, const ee_objects *scene) {
    measure(goals, gaps, scene);
    if (goals->states++ == 0) {
        memcpy(goals->first_anchors, gaps->anchors, sizeof gaps->anchors);
        memset(goals->stirred, 0, sizeof goals->stirred);
    }
    for (size_t color = 0; color < EE_ARC_COLORS; color++) {
        goals->stirred[color] += gaps->anchors[color] != goals->first_anchors[color];
    }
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
    if (guess >= EE_GOAL_CLEAR) {
        return gaps->of[guess];
    }
    if (guess != EE_GOAL_MATCH_ALL) {
        return gaps->layouts[guess / EE_ARC_COLORS] + gaps->layouts[guess % EE_ARC_COLORS];
    }
    uint32_t layout = 0;
    for (size_t color = 0; color < EE_ARC_COLORS; color++) {
        layout += is_matched(goals, color) ? gaps->layouts[color] : 0;
    }
    return layout;
}

/* Up to 1. A target tends to lie still, and a guess that came true without a win was wrong. */
static float plausibility(const ee_goals *goals, int guess) {
    const int from = guess / EE_ARC_COLORS;
    const int to = guess % EE_ARC_COLORS;
    const ee_goal *goal = &goals->guesses[guess];
    const float idle = goal->idle ? 0.3F : 1;
    const float refuted = goal->least == 0 ? 0.2F : idle;
    if (guess >= EE_GOAL_CLEAR) {
        return refuted * fminf(1, 4 * (float)(goal->most - goal->least) / (float)goal->most);
    }
    if (guess == EE_GOAL_MATCH_ALL || from == to) {
        return refuted;
    }
    const int stiller = goals->stirred[from] < goals->stirred[to] ? from : to;
    return refuted * (1 - 0.8F * (float)goals->stirred[stiller] / (float)goals->states);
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

void ee_goals_credit(ee_goals *goals, const ee_objects *scene) {
    ee_gaps gaps;
    measure(goals, &gaps, scene);
    for (size_t i = 0; i < EE_GOALS; i++) {
        ee_goal *goal = &goals->guesses[i];
        const uint16_t gap = gaps.of[i];
        if (goal->first == EE_NO_GAP) {
            continue;
        }
        /* A piece that has arrived may hide its target, or merge with it. */
        const int reached = gap == EE_NO_GAP ? goal->least : gap;
        float closed = 0;
        if (reached <= goal->least && reached < goal->first) {
            closed = 1 - (float)reached / (float)goal->first;
        }
        goal->belief = goal->belief / 2 + closed * closed;
        goal->idle =
            i != EE_GOAL_MATCH_ALL && goal->belief < 0.1F && gap != EE_NO_GAP && gap > goal->least;
    }
}
