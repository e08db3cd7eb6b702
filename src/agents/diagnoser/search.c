#include "agents/diagnoser/search.h"

#include "base/splitmix64.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 1024
};

/* Both are sums over the hypotheses, as if each were the truth once. */
typedef struct worth {
    uint32_t resolved, steps;
} worth;

typedef struct ee_plan_entry {
    ee_situation situation;
    worth worth;
    uint8_t action;
    bool filled;
} entry;

/* The situation's entry, or the free one where it belongs. The table is never full. */
static entry *slot(const ee_plan_table *table, const ee_situation *situation) {
    uint64_t words[5] = {0};
    _Static_assert(sizeof *situation <= sizeof words, "a situation is hashed as five words");
    memcpy(words, situation, sizeof *situation);
    uint64_t hash = 0;
    for (size_t i = 0; i < EE_COUNT(words); i++) {
        hash ^= words[i];
        hash = ee_splitmix64_next(&hash);
    }
    for (;; hash++) {
        entry *found = &table->entries[hash & (table->capacity - 1)];
        if (!found->filled || memcmp(&found->situation, situation, sizeof *situation) == 0) {
            return found;
        }
    }
}

static const entry *find(const ee_plan_table *table, const ee_situation *situation) {
    const entry *found = table->count ? slot(table, situation) : NULL;
    return found && found->filled ? found : NULL;
}

/* The situation is not in the table yet. */
static ee_status insert(ee_plan_table *table, const entry *item) {
    if (2 * table->count >= table->capacity) {
        ee_plan_table grown = {NULL, table->capacity ? 2 * table->capacity : FIRST_CAPACITY,
                               table->count};
        EE_NEW(grown.entries, grown.capacity);
        for (size_t i = 0; i < table->capacity; i++) {
            if (table->entries[i].filled) {
                *slot(&grown, &table->entries[i].situation) = table->entries[i];
            }
        }
        free(table->entries);
        *table = grown;
    }
    *slot(table, &item->situation) = *item;
    table->count++;
    return EE_OK;
}

/* The situations that an action can lead to. There are none if it is not allowed. `forecast` is
 * carried past the action. */
static size_t follow(ee_situation out[EE_OUTCOME_LIMIT], const ee_situation *from,
                     ee_forecast *forecast, int action) {
    if (action == EE_BODY_RESTORE) {
        const bool moved = forecast->steps > 0;
        out[0] = (ee_situation){.hypotheses = from->hypotheses, .steps_left = from->steps_left};
        *forecast = (ee_forecast){0};
        return moved;
    }
    ee_forecast_step(forecast, action);
    if (forecast->steps > EE_PROBE_LIMIT || !ee_hypotheses_survive(&from->hypotheses, forecast)) {
        return 0;
    }
    ee_hypotheses outcomes[EE_OUTCOME_LIMIT];
    const size_t count = ee_hypotheses_split(outcomes, &from->hypotheses, forecast);
    for (size_t i = 0; i < count; i++) {
        out[i] = *from;
        out[i].hypotheses = outcomes[i];
        out[i].moves[action]++;
        out[i].steps_left--;
    }
    return count;
}

static bool is_over(const ee_situation *situation) {
    return situation->steps_left == 0 ||
           ee_hypotheses_answer(&situation->hypotheses) != EE_LABEL_UNKNOWN;
}

/* Adds the situation's worth under the best plan to `total`. */
static ee_status solve(ee_plan_table *table, worth *total, const ee_situation *situation,
                       const ee_forecast *forecast) {
    if (is_over(situation)) {
        const bool resolved = ee_hypotheses_answer(&situation->hypotheses) != EE_LABEL_UNKNOWN;
        total->resolved += resolved ? ee_hypotheses_count(&situation->hypotheses) : 0;
        return EE_OK;
    }
    const entry *known = find(table, situation);
    entry best = known ? *known : (entry){*situation, {0, 0}, EE_BODY_ANSWER, true};
    for (int action = 0; !known && action <= EE_BODY_RESTORE; action++) {
        ee_situation next[EE_OUTCOME_LIMIT];
        ee_forecast after = *forecast;
        const size_t count = follow(next, situation, &after, action);
        worth tried = {0, action < EE_BODY_MOVES ? ee_hypotheses_count(&situation->hypotheses) : 0};
        for (size_t i = 0; i < count; i++) {
            EE_TRY(solve(table, &tried, &next[i], &after));
        }
        if (tried.resolved > best.worth.resolved ||
            (tried.resolved == best.worth.resolved && tried.steps < best.worth.steps)) {
            best.worth = tried;
            best.action = (uint8_t)action;
        }
    }
    total->resolved += best.worth.resolved;
    total->steps += best.worth.steps;
    return known ? EE_OK : insert(table, &best);
}

/* Keeps the few situations that the best plan can reach. */
static ee_status keep_plan(ee_search *search, const ee_situation *situation, ee_forecast forecast) {
    const entry *chosen = find(&search->scratch, situation);
    if (!chosen || find(&search->plans, situation)) {
        return EE_OK;
    }
    EE_TRY(insert(&search->plans, chosen));
    ee_situation next[EE_OUTCOME_LIMIT];
    const size_t count =
        chosen->action == EE_BODY_ANSWER ? 0 : follow(next, situation, &forecast, chosen->action);
    for (size_t i = 0; i < count; i++) {
        EE_TRY(keep_plan(search, &next[i], forecast));
    }
    return EE_OK;
}

static ee_status plan(ee_search *search, const ee_situation *situation) {
    ee_forecast forecast = {0};
    for (int move = 0; move < EE_BODY_MOVES; move++) {
        for (int i = 0; i < situation->moves[move]; i++) {
            ee_forecast_step(&forecast, move);
        }
    }
    ee_plan_table *scratch = &search->scratch;
    if (scratch->count) {
        memset(scratch->entries, 0, scratch->capacity * sizeof(entry));
        scratch->count = 0;
    }
    worth total = {0};
    EE_TRY(solve(scratch, &total, situation, &forecast));
    search->searches++;
    if (scratch->count > search->most_states) {
        search->most_states = scratch->count;
    }
    return keep_plan(search, situation, forecast);
}

ee_status ee_search_next(ee_search *search, int *action, const ee_situation *situation) {
    if (!is_over(situation) && !find(&search->plans, situation)) {
        EE_TRY(plan(search, situation));
    }
    const entry *chosen = find(&search->plans, situation);
    *action = chosen ? chosen->action : EE_BODY_ANSWER;
    return EE_OK;
}

void ee_search_free(ee_search *search) {
    free(search->plans.entries);
    free(search->scratch.entries);
    *search = (ee_search){0};
}
