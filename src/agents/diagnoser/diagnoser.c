#include "agents/diagnoser/diagnoser.h"

#include "agents/diagnoser/search.h"
#include "base/files.h"

#include <math.h>
#include <stdlib.h>

enum {
    POLICY_FILE_LIMIT = 64 << 10
};

/* What is known of the case in hand. */
typedef struct case_notes {
    ee_body_observation start;
    ee_inquiry inquiry;
    ee_forecast forecast;
    uint8_t moves[EE_BODY_MOVES]; /* since the last restore */
    const char *pending;          /* the rest of the probe that is running */
    int last_action;
    bool invalid;
} case_notes;

typedef struct diagnoser {
    ee_agent base;
    bool plans;
    ee_search search;
    ee_strategy strategy, drawn;
    case_notes notes;
} diagnoser;

static const char *const CHOICES[] = {"in order", "shuffled", "active", NULL};

/* Takes in what the last action showed. A restore must bring back the initial bands, and the
 * calibration must never change. */
static void observe(case_notes *notes, const ee_body_observation *seen) {
    const bool restored = notes->forecast.steps == 0;
    if (!restored) {
        ee_hypotheses_observe(&notes->inquiry.hypotheses, &notes->forecast, seen->bands);
    }
    if ((restored && memcmp(seen->bands, seen->calibration[0], sizeof seen->bands) != 0) ||
        memcmp(seen->calibration, notes->start.calibration, sizeof seen->calibration) != 0 ||
        ee_hypotheses_count(&notes->inquiry.hypotheses) == 0) {
        notes->invalid = true;
        notes->inquiry.hypotheses = (ee_hypotheses){0};
    }
}

static void note_action(case_notes *notes, int action) {
    notes->last_action = action;
    if (action < EE_BODY_MOVES) {
        ee_forecast_step(&notes->forecast, action);
        notes->moves[action]++;
    } else if (action == EE_BODY_RESTORE) {
        notes->forecast = (ee_forecast){0};
        memset(notes->moves, 0, sizeof notes->moves);
    }
}

static int follow_policy(diagnoser *self) {
    case_notes *notes = &self->notes;
    if (!*notes->pending) {
        const int probe = ee_inquiry_next(&notes->inquiry, &self->drawn);
        if (probe < 0) {
            return EE_BODY_ANSWER;
        }
        ee_inquiry_charge(&notes->inquiry, &self->drawn.policy, probe);
        notes->pending = self->drawn.policy.probes[probe].moves;
        if (notes->forecast.steps > 0) {
            return EE_BODY_RESTORE;
        }
    }
    return *notes->pending++ - '0';
}

static ee_status follow_plan(diagnoser *self, int *action, const ee_body_observation *seen) {
    ee_situation situation = {.hypotheses = self->notes.inquiry.hypotheses};
    situation.steps_left = seen->steps_left < EE_BODY_BUDGET ? seen->steps_left : EE_BODY_BUDGET;
    memcpy(situation.moves, self->notes.moves, sizeof situation.moves);
    return ee_search_next(&self->search, action, &situation);
}

static ee_status act(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    diagnoser *self = (diagnoser *)agent;
    case_notes *notes = &self->notes;
    ee_body_observation seen;
    memcpy(&seen, turns[0]->observation, sizeof seen);
    if (turns[0]->first) {
        *notes = (case_notes){seen, {ee_hypotheses_calibrate(&seen)}, .pending = ""};
        self->drawn = ee_strategy_for_case(&self->strategy, turns[0]->seed);
    }
    observe(notes, &seen);
    int action = EE_BODY_ANSWER;
    if (!notes->invalid && self->plans) {
        EE_TRY(follow_plan(self, &action, &seen));
    } else if (!notes->invalid) {
        action = follow_policy(self);
    }
    note_action(notes, action);
    if (action == EE_BODY_ANSWER) {
        action += (int)ee_hypotheses_answer(&notes->inquiry.hypotheses);
    }
    ee_element_set(EE_INT64, turns[0]->action, 0, action);
    return EE_OK;
}

static ee_status end(ee_agent *agent, ee_turn *const *turns, size_t count) {
    (void)count;
    const case_notes *notes = &((diagnoser *)agent)->notes;
    turns[0]->metrics[0] = ee_hypotheses_count(&notes->inquiry.hypotheses);
    turns[0]->metrics[1] = notes->invalid || notes->last_action != EE_BODY_ANSWER;
    return EE_OK;
}

static void close_agent(ee_agent *agent) {
    ee_search_free(&((diagnoser *)agent)->search);
    free(agent);
}

static ee_status load_policy(ee_policy *out, const char *base, const char *name) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    json_auto_t *document = NULL;
    EE_TRY(ee_file_read(&text, ee_path_join(base, name).text, POLICY_FILE_LIMIT));
    EE_TRY(ee_json_parse(&document, ee_buffer_string(&text), text.size, name));
    return ee_json_locate(ee_policy_read(out, document), name, ee_buffer_string(&text));
}

ee_status ee_diagnoser_strategy(ee_strategy *out, const json_t *entry, const char *base) {
    const json_t *policy = json_object_get(entry, "policy");
    *out = (ee_strategy){ee_policy_fixed(EE_POLICY_SIX),
                         (ee_choice)ee_field_choice(entry, "choose", CHOICES, EE_CHOOSE_IN_ORDER)};
    if (json_is_string(policy)) {
        return load_policy(&out->policy, base, json_string_value(policy));
    }
    return policy ? ee_at("policy", ee_policy_read(&out->policy, policy)) : EE_OK;
}

static ee_status open_with(ee_agent **out, const ee_agent_setup *setup, diagnoser made) {
    static const ee_agent_methods methods = {.act = act, .close = close_agent, .end = end};
    const ee_space *calibration = ee_space_child(setup->observation_space, "calibration");
    if (!calibration || calibration->offset != offsetof(ee_body_observation, calibration) ||
        setup->observation_space->size != sizeof(ee_body_observation) ||
        setup->action_space->type != EE_SPACE_DISCRETE) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                       "the diagnoser and the planner play only the world DreamBody-v0");
    }
    diagnoser *self;
    EE_NEW(self, 1);
    *self = made;
    self->base.methods = &methods;
    *out = &self->base;
    return EE_OK;
}

static ee_status open_diagnoser(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    diagnoser made = {0};
    EE_TRY(ee_diagnoser_strategy(&made.strategy, entry, setup->host->base));
    return open_with(out, setup, made);
}

static ee_status open_planner(ee_agent **out, const json_t *entry, const ee_agent_setup *setup) {
    (void)entry;
    return open_with(out, setup, (diagnoser){.plans = true});
}

static ee_status describe(ee_agent_facts *facts, const json_t *entry) {
    const char *file = ee_json_text(entry, "policy", NULL);
    ee_strategy unused;
    if (file) {
        EE_TRY(ee_at("policy", ee_inputs_add(facts->inputs, file)));
    } else {
        EE_TRY(ee_diagnoser_strategy(&unused, entry, NULL));
    }
    EE_TRY(ee_metrics_add(&facts->metrics, "hypotheses", 0, INFINITY));
    return ee_metrics_add(&facts->metrics, "invalid", 0, 1);
}

static const ee_field diagnoser_fields[] = {
    {"agent", EE_FIELD_TEXT, true},
    {"policy", EE_FIELD_ANY},
    {"choose", EE_FIELD_TEXT, .choices = CHOICES},
    {0},
};

static const ee_field planner_fields[] = {{"agent", EE_FIELD_TEXT, true}, {0}};

const ee_agent_kind ee_diagnoser_agent = {
    .key = "agent",
    .id = "diagnoser",
    .summary = "names a body's fault by running safe probes under a policy",
    .fields = diagnoser_fields,
    .rules = 1,
    .describe = describe,
    .open = open_diagnoser,
};

const ee_agent_kind ee_planner_agent = {
    .key = "agent",
    .id = "planner",
    .summary = "names a body's fault by an exact search, step by step",
    .fields = planner_fields,
    .rules = 1,
    .describe = describe,
    .open = open_planner,
};
