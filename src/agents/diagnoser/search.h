/* The exact planner's search: step by step, with free restores and probes of at most
 * EE_PROBE_LIMIT steps. It resolves as many hypotheses as can be, in as few steps as can be, and
 * takes no step that any remaining hypothesis would not survive. */
#ifndef EE_AGENTS_DIAGNOSER_SEARCH_H
#define EE_AGENTS_DIAGNOSER_SEARCH_H

#include "agents/diagnoser/hypotheses.h"

/* All that the best next action depends on. It has no padding. */
typedef struct ee_situation {
    ee_hypotheses hypotheses;
    uint8_t moves[EE_BODY_MOVES]; /* how often each was taken since the last restore */
    uint8_t steps_left;
} ee_situation;

typedef struct ee_plan_table {
    struct ee_plan_entry *entries;
    size_t capacity, count;
} ee_plan_table;

/* Starts zeroed. Only the chosen plans are kept from one search to the next. */
typedef struct ee_search {
    ee_plan_table plans, scratch;
    size_t searches, most_states;
} ee_search;

void ee_search_free(ee_search *search);

/* A move, EE_BODY_RESTORE, or EE_BODY_ANSWER to stop. */
ee_status ee_search_next(ee_search *search, int *action, const ee_situation *situation);

#endif
