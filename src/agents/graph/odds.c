#include "agents/graph/odds.h"

enum {
    NEGLECT_SCALE = 400, /* experiments */
    SCENERY_TRIES = 20   /* an area has so many places that it is never used up */
};

static size_t sequel_of(const ee_state *state, const ee_graph_move *move) {
    return (state->arrival * 31 + move->kind) % EE_MAP_TALLIES;
}

static size_t return_of(const ee_state *state, const ee_graph_move *move) {
    return (state->arrival_spot * 31 + move->spot) % EE_MAP_TALLIES;
}

static void fade(ee_hit_rate *tallies, size_t count) {
    const float most = 3;
    for (size_t i = 0; i < count; i++) {
        if (tallies[i].tries > most) {
            tallies[i] = (ee_hit_rate){most, tallies[i].hits * most / tallies[i].tries};
        }
    }
}

void ee_odds_fade(ee_odds *odds) {
    fade(odds->colors[0], EE_ARC_COLORS);
    fade(odds->colors[1], EE_ARC_COLORS);
    fade(odds->kinds, EE_MAP_TALLIES);
    fade(odds->sequels, EE_MAP_TALLIES);
    fade(odds->misses, EE_MAP_TALLIES);
    fade(odds->finds, EE_MAP_TALLIES);
    fade(odds->settings, EE_MAP_TALLIES);
    fade(odds->returns, EE_MAP_TALLIES);
    memset(odds->spots, 0, sizeof odds->spots);
}

static void add(ee_hit_rate *tally, float hit) {
    tally->tries += 1;
    tally->hits += hit;
}

void ee_odds_count(ee_odds *odds, const ee_state *state, const ee_graph_move *move, float effect) {
    ee_hit_rate *kind = &odds->kinds[move->kind % EE_MAP_TALLIES];
    ee_hit_rate *spot = &odds->spots[move->spot % EE_MAP_TALLIES];
    if (move->id == EE_ARC_CLICK && spot->tries == 0) {
        add(&odds->colors[move->scenery][move->color], effect);
    }
    odds->latest[move->id] = ++odds->clock;
    add(kind, effect);
    add(spot, effect);
    add(&odds->settings[move->setting % EE_MAP_TALLIES], effect);
    add(&odds->sequels[sequel_of(state, move)], effect);
}

void ee_odds_count_find(ee_odds *odds, const ee_graph_move *move, bool new_state) {
    add(&odds->finds[move->kind % EE_MAP_TALLIES], new_state);
}

void ee_odds_count_foresight(ee_odds *odds, const ee_graph_move *move, bool right) {
    add(&odds->misses[move->kind % EE_MAP_TALLIES], right ? 0.0F : 1.0F);
}

void ee_odds_count_return(ee_odds *odds, const ee_state *state, const ee_graph_move *move,
                          int target) {
    if (state->parent != EE_NOWHERE) {
        const bool returned = target == state->parent;
        add(&odds->returns[return_of(state, move)], returned);
    }
}

bool ee_odds_returns(const ee_odds *odds, const ee_state *state, const ee_graph_move *move) {
    const ee_hit_rate *returns = &odds->returns[return_of(state, move)];
    return state->parent != EE_NOWHERE && 3 * returns->hits > 2 * returns->tries;
}

/* The tally's rate, drawn towards `prior` as by `weight` more tries. */
static float blend(const ee_hit_rate *tally, float prior, float weight) {
    return (tally->hits + prior * weight) / (tally->tries + weight);
}

/* Each hit rate in turn is drawn towards the broader one before it. */
static float chance_of_change(const ee_odds *odds, const ee_state *state,
                              const ee_graph_move *move) {
    const ee_hit_rate *color = &odds->colors[move->scenery][move->color];
    const ee_hit_rate *spot = &odds->spots[move->spot % EE_MAP_TALLIES];
    const float prior = move->scenery ? 0.2F : 0.7F;
    const float broad = move->id == EE_ARC_CLICK ? blend(color, prior, 3) : 1;
    const float kind = blend(&odds->kinds[move->kind % EE_MAP_TALLIES], broad, 1);
    /* Some moves work only after another, as placing does after picking up. */
    const float sequel = blend(&odds->sequels[sequel_of(state, move)], kind, 2);
    float chance = fminf(1, blend(spot, kind, 2) * (sequel + 0.02F) / (kind + 0.02F));
    if (spot->tries == 0 && !move->scenery) {
        chance = fmaxf(chance, 0.1F / (1 + odds->kinds[move->kind % EE_MAP_TALLIES].tries));
    }
    return move->setting ? blend(&odds->settings[move->setting % EE_MAP_TALLIES], chance, 0.3F)
                         : chance;
}

static float times_tried(const ee_odds *odds, const ee_graph_move *move) {
    const float tries = move->scenery
                            ? fminf(SCENERY_TRIES, odds->kinds[move->kind % EE_MAP_TALLIES].tries)
                            : odds->spots[move->spot % EE_MAP_TALLIES].tries;
    return move->setting ? fminf(tries, odds->settings[move->setting % EE_MAP_TALLIES].tries)
                         : tries;
}

float ee_odds_of(const ee_odds *odds, const ee_state *state, const ee_graph_move *move) {
    /* Steeper than the chance itself, since the discounts below fall on useful moves alone. */
    float chance = ee_power_eighths(chance_of_change(odds, state, move), 12);
    const float doubt = blend(&odds->misses[move->kind % EE_MAP_TALLIES], 0.1F, 1);
    if (move->target != EE_NOWHERE) {
        chance *= doubt / 2;
    } else if (move->foreseen) {
        chance += (1 - chance) * (1 - doubt) / 2;
    } else {
        chance *= blend(&odds->finds[move->kind % EE_MAP_TALLIES], 1, 2);
    }
    /* Without this, moves that often work would starve one that failed at its first try. */
    chance *= ee_power_eighths(1 / (1 + times_tried(odds, move)), 2);
    if (move->id == EE_ARC_CLICK || move->target != EE_NOWHERE) {
        return chance;
    }
    /* A few keys must not be forgotten among many objects to click. */
    const float neglect = (float)(odds->clock - odds->latest[move->id]) / NEGLECT_SCALE;
    return fmaxf(chance, fminf(0.5F, neglect));
}
