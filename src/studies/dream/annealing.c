#include "studies/dream/annealing.h"

#include "base/splitmix64.h"

/* Worth is in millionths of the cases. One more step in every case costs as much as resolving one
 * case in a thousand less. A loss as large as the temperature is accepted half of the time. */
enum {
    RESOLVED_WORTH = 1000000,
    STEP_WORTH = 1000,
    FIRST_TEMPERATURE = 30000,
    LAST_TEMPERATURE = 1000
};

typedef struct probe_list {
    ee_probe probes[EE_POLICY_PROBES];
    size_t count;
} probe_list;

typedef enum change {
    CHANGE_MOVE,
    INSERT_MOVE,
    REMOVE_MOVE,
    INSERT_PROBE,
    REMOVE_PROBE,
    SWAP_PROBES,
    CHANGES
} change;

static char random_move(uint64_t *generator) {
    return (char)('0' + ee_splitmix64_below(generator, EE_BODY_MOVES));
}

static bool change_moves(ee_probe *probe, change kind, uint64_t *generator) {
    const size_t length = (size_t)ee_probe_length(probe);
    const size_t place = ee_splitmix64_below(generator, length + (kind == INSERT_MOVE));
    char *at = probe->moves + place;
    if (kind == REMOVE_MOVE) {
        memmove(at, at + 1, length - place);
        return length > 1;
    }
    if (kind == INSERT_MOVE && length == EE_PROBE_LIMIT) {
        return false;
    }
    memmove(at + (kind == INSERT_MOVE), at, length - place);
    const char before = *at;
    *at = random_move(generator);
    return kind == INSERT_MOVE || *at != before;
}

/* False if the change drawn cannot be made, or changes nothing. */
static bool change_list(probe_list *list, uint64_t *generator) {
    if (list->count == 0) {
        return false;
    }
    const change kind = (change)ee_splitmix64_below(generator, CHANGES);
    const size_t place = ee_splitmix64_below(generator, list->count + (kind == INSERT_PROBE));
    ee_probe *at = list->probes + place;
    if (kind == INSERT_PROBE && list->count < EE_POLICY_PROBES) {
        memmove(at + 1, at, (list->count++ - place) * sizeof *at);
        *at = (ee_probe){0};
        for (size_t i = 1 + ee_splitmix64_below(generator, EE_PROBE_LIMIT); i-- > 0;) {
            at->moves[i] = random_move(generator);
        }
        return true;
    }
    if (kind == REMOVE_PROBE) {
        memmove(at, at + 1, (--list->count - place) * sizeof *at);
        return list->count > 0;
    }
    if (kind == SWAP_PROBES) {
        ee_probe *other = list->probes + ee_splitmix64_below(generator, list->count);
        const ee_probe moved = *at;
        *at = *other;
        *other = moved;
        return at != other;
    }
    return kind != INSERT_PROBE && change_moves(at, kind, generator);
}

static bool has_duplicate(const probe_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcmp(list->probes[i].moves, list->probes[j].moves) == 0) {
                return true;
            }
        }
    }
    return false;
}

static probe_list neighbour(const probe_list *list, uint64_t *generator) {
    probe_list changed;
    do {
        changed = *list;
    } while (!change_list(&changed, generator) || has_duplicate(&changed));
    return changed;
}

static ee_status score_list(ee_summary *out, ee_scorer *scorer, const probe_list *list) {
    const ee_policy policy = ee_policy_open(list->probes, list->count, EE_BODY_BUDGET);
    return ee_score_policies(out, scorer, &policy, 1);
}

static int64_t worth(const ee_score *score, const ee_archive *archive) {
    int64_t cases = 0;
    for (size_t i = 0; i < archive->count; i++) {
        cases += (int64_t)archive->batches[i].count;
    }
    return cases ? (RESOLVED_WORTH * score->resolved + STEP_WORTH * score->minus_steps) / cases : 0;
}

/* With a chance near 2^(-loss / temperature): each zero bit in a row allows one more temperature,
 * and a second draw fills in between. */
static bool accepts(int64_t loss, int64_t temperature, uint64_t *generator) {
    const int64_t whole = __builtin_ctzll(ee_splitmix64_next(generator) | 1ULL << 63);
    const int64_t part = (int64_t)ee_splitmix64_below(generator, (uint64_t)temperature);
    return loss <= whole * temperature + part;
}

ee_status ee_anneal(ee_policy *out, ee_scorer *scorer, const ee_policy *start, uint64_t seed,
                    uint32_t tries, const _Atomic bool *stop) {
    probe_list current = {.count = start->count};
    for (size_t i = 0; i < current.count; i++) {
        current.probes[i] = start->probes[start->order[i]];
    }
    ee_summary best;
    EE_TRY(score_list(&best, scorer, &current));
    int64_t current_worth = worth(&best.score, scorer->archive);
    for (int64_t i = 0; i < tries; i++) {
        if (stop && *stop) {
            return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while annealing");
        }
        const probe_list changed = neighbour(&current, &seed);
        ee_summary tried;
        EE_TRY(score_list(&tried, scorer, &changed));
        best = *ee_select(&best, &tried, 1);
        const int64_t tried_worth = worth(&tried.score, scorer->archive);
        const int64_t cooled = (FIRST_TEMPERATURE - LAST_TEMPERATURE) * i / tries;
        if (accepts(current_worth - tried_worth, FIRST_TEMPERATURE - cooled, &seed)) {
            current = changed;
            current_worth = tried_worth;
        }
    }
    *out = best.policy;
    return EE_OK;
}
