/* The "study" object of a DREAM-D protocol: what a campaign will do, fixed before it starts. */
#ifndef EE_STUDIES_DREAM_PLAN_H
#define EE_STUDIES_DREAM_PLAN_H

#include "agents/diagnoser/policy.h"
#include "base/fields.h"

enum {
    EE_DREAM_CALL_LIMIT = 16,
    EE_DREAM_SELECTION_LIMIT = 16,
    EE_DREAM_CONTROL_LIMIT = 1024,
    EE_DREAM_RESTART_LIMIT = 64
};

/* What a call's prompt shows of the past. */
typedef enum ee_dream_prompt {
    EE_PROMPT_INITIAL,  /* the incumbent and the controls */
    EE_PROMPT_FEEDBACK, /* those, and the proposals of the call before */
    EE_PROMPT_BLIND
} ee_dream_prompt;

/* Proposers are numbered: the calls from 0, and then these. */
enum {
    EE_PROPOSER_CONTROLS = EE_DREAM_CALL_LIMIT,
    EE_PROPOSER_ANNEALING,
    EE_PROPOSERS
};

typedef struct ee_dream_call {
    const char *name;
    ee_dream_prompt prompt;
} ee_dream_call;

/* How one arm gets its policy in each cycle. With no proposer, it keeps the incumbent. */
typedef struct ee_dream_selection {
    const char *arm;
    size_t count;
    int proposers[EE_PROPOSERS];
    bool take_first; /* the first proposal, whatever its score */
} ee_dream_selection;

/* It borrows from the object that it was read from. */
typedef struct ee_dream_plan {
    const json_t *source;
    ee_policy_version version;
    ee_policy incumbent;
    size_t history_cases;
    size_t call_count;
    ee_dream_call calls[EE_DREAM_CALL_LIMIT];
    size_t selection_count;
    ee_dream_selection selections[EE_DREAM_SELECTION_LIMIT]; /* the first may be promoted */
} ee_dream_plan;

extern const ee_field ee_dream_fields[];

/* Reads an object that was checked against ee_dream_fields. An error has its place set. */
ee_status ee_dream_plan_read(ee_dream_plan *out, const json_t *study);

const char *ee_dream_proposer_name(const ee_dream_plan *plan, int proposer);

/* A new entry of the body world for one batch of the initial history, or NULL. */
json_t *ee_dream_history_entry(const ee_dream_plan *plan, size_t batch);

/* The controls of a cycle, which the caller frees. The first `*shown` are shown in prompts. */
ee_status ee_dream_controls(ee_policy **out, size_t *count, size_t *shown,
                            const ee_dream_plan *plan, size_t cycle);

#endif
