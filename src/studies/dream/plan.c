#include "studies/dream/plan.h"

#include "base/text.h"
#include "llm/request.h"
#include "studies/dream/archive.h"
#include "worlds/body/body.h"

static const char *const PROMPTS[] = {"initial", "feedback", "blind", NULL};
static const char *const TAKES[] = {"best", "first", NULL};

static const ee_field history_fields[] = {{"bodies", EE_FIELD_TEXTS, true}, {0}};

static const ee_field call_fields[] = {
    {"name", EE_FIELD_TEXT, true},
    {"prompt", EE_FIELD_TEXT, true, .choices = PROMPTS},
    {0},
};

static const ee_field seed_fields[] = {
    {"first", EE_FIELD_INT, true, 0, 1e9},
    {"cycle_stride", EE_FIELD_INT, true, 0, 1e6},
    {0},
};

static const ee_field annealing_fields[] = {
    {"seed", EE_FIELD_SEED, true},
    {"restarts", EE_FIELD_INT, true, 1, EE_DREAM_RESTART_LIMIT},
    {"tries", EE_FIELD_INT, true, 1, 1e6},
    {0},
};

static const ee_field selection_fields[] = {
    {"arm", EE_FIELD_TEXT, true},
    {"from", EE_FIELD_TEXTS, true},
    {"take", EE_FIELD_TEXT, .choices = TAKES},
    {0},
};

const ee_field ee_dream_fields[] = {
    {"name", EE_FIELD_TEXT, true},
    {"history", EE_FIELD_LIST, true, .fields = history_fields},
    {"incumbent", EE_FIELD_OBJECT, true},
    {"controls", EE_FIELD_LIST},
    {"cycle_controls", EE_FIELD_LIST},
    {"calls", EE_FIELD_LIST, .fields = call_fields},
    {"call_seeds", EE_FIELD_OBJECT, .fields = seed_fields},
    {"model", EE_FIELD_OBJECT, .fields = ee_budget_fields},
    {"annealing", EE_FIELD_OBJECT, .fields = annealing_fields},
    {"selections", EE_FIELD_LIST, true, .fields = selection_fields},
    {"floors", EE_FIELD_TEXTS, true},
    {0},
};

static ee_status check_count(const json_t *list, size_t least, size_t most) {
    if ((list && !json_is_array(list)) || json_array_size(list) < least ||
        json_array_size(list) > most) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "this must be a list of %zu to %zu items",
                       least, most);
    }
    return EE_OK;
}

/* `out` may be NULL. */
static ee_status read_policies(ee_policy *out, const ee_dream_plan *plan, const json_t *list) {
    EE_TRY(check_count(list, 0, EE_DREAM_CONTROL_LIMIT));
    for (size_t i = 0; i < json_array_size(list); i++) {
        ee_policy unused;
        ee_policy *policy = out ? &out[i] : &unused;
        EE_TRY(ee_at_index(i, ee_policy_read(policy, json_array_get(list, i))));
        if (policy->version != plan->version) {
            return ee_at_index(i, ee_fail(EE_BAD_INPUT, "bad_policy",
                                          "this has the form of version %d; write it like the "
                                          "incumbent, which is of version %d",
                                          policy->version, plan->version));
        }
    }
    return EE_OK;
}

static ee_status check_history(ee_dream_plan *plan, const json_t *history) {
    EE_TRY(check_count(history, 1, EE_ARCHIVE_BATCHES - 1));
    for (size_t i = 0; i < json_array_size(history); i++) {
        json_auto_t *entry = ee_dream_history_entry(plan, i);
        EE_AUTO(ee_body_cases_free) ee_body_cases cases = {0};
        if (!entry) {
            return ee_fail_memory();
        }
        EE_TRY(ee_at_index(i, ee_body_cases_list(&cases, entry)));
        plan->history_cases += cases.count;
    }
    return EE_OK;
}

static ee_status check_controls(const ee_dream_plan *plan) {
    const json_t *controls = json_object_get(plan->source, "controls");
    const json_t *cycles = json_object_get(plan->source, "cycle_controls");
    EE_TRY(ee_at("controls", read_policies(NULL, plan, controls)));
    for (size_t i = 0; i < json_array_size(cycles); i++) {
        const json_t *more = json_array_get(cycles, i);
        EE_TRY(ee_at("cycle_controls", ee_at_index(i, read_policies(NULL, plan, more))));
    }
    return EE_OK;
}

const char *ee_dream_proposer_name(const ee_dream_plan *plan, int proposer) {
    if (proposer == EE_PROPOSER_CONTROLS) {
        return "controls";
    }
    if (proposer == EE_PROPOSER_ANNEALING) {
        return json_object_get(plan->source, "annealing") ? "annealing" : NULL;
    }
    return plan->calls[proposer].name;
}

/* The proposer's number, or -1. */
static int find_proposer(const ee_dream_plan *plan, ee_nearest *nearest) {
    for (int proposer = 0; proposer < EE_PROPOSERS; proposer++) {
        const char *name = ee_dream_proposer_name(plan, proposer);
        if (name && strcmp(name, nearest->word) == 0) {
            return proposer;
        }
        if (name) {
            ee_nearest_offer(nearest, name);
        }
    }
    return -1;
}

static ee_status read_call(ee_dream_plan *plan, const json_t *call) {
    const char *name = ee_json_text(call, "name", "");
    const ee_dream_prompt prompt = (ee_dream_prompt)ee_field_choice(call, "prompt", PROMPTS, 0);
    EE_TRY(ee_at("name", ee_name_check(name)));
    if (strcmp(name, "incumbent") == 0 || find_proposer(plan, &(ee_nearest){name}) >= 0) {
        return ee_at("name",
                     ee_fail(EE_BAD_INPUT, "bad_name",
                             "another source of policies is called \"%s\"; rename this one", name));
    }
    if (prompt == EE_PROMPT_FEEDBACK && plan->call_count == 0) {
        return ee_at("prompt", ee_fail(EE_BAD_INPUT, "bad_study",
                                       "feedback is on the call before; put one before this"));
    }
    plan->calls[plan->call_count++] = (ee_dream_call){name, prompt};
    return EE_OK;
}

static ee_status read_selection(ee_dream_plan *plan, const json_t *entry) {
    const json_t *from = json_object_get(entry, "from");
    ee_dream_selection *selection = &plan->selections[plan->selection_count++];
    selection->arm = ee_json_text(entry, "arm", "");
    selection->take_first = ee_field_choice(entry, "take", TAKES, 0) == 1;
    for (const ee_dream_selection *other = plan->selections; other < selection; other++) {
        if (strcmp(other->arm, selection->arm) == 0) {
            return ee_at("arm", ee_fail(EE_BAD_INPUT, "bad_study",
                                        "this arm has a selection already; remove one"));
        }
    }
    EE_TRY(ee_at("from", check_count(from, 0, EE_PROPOSERS)));
    for (; selection->count < json_array_size(from); selection->count++) {
        ee_nearest nearest = {json_string_value(json_array_get(from, selection->count))};
        selection->proposers[selection->count] = find_proposer(plan, &nearest);
        if (selection->proposers[selection->count] < 0) {
            return ee_at("from",
                         ee_at_index(selection->count, ee_fail_unknown("proposer", &nearest)));
        }
    }
    return EE_OK;
}

static ee_status read_each(ee_dream_plan *plan, const char *key, size_t least, size_t most,
                           ee_status (*read)(ee_dream_plan *plan, const json_t *item)) {
    const json_t *list = json_object_get(plan->source, key);
    EE_TRY(ee_at(key, check_count(list, least, most)));
    for (size_t i = 0; i < json_array_size(list); i++) {
        EE_TRY(ee_at(key, ee_at_index(i, read(plan, json_array_get(list, i)))));
    }
    return EE_OK;
}

ee_status ee_dream_plan_read(ee_dream_plan *out, const json_t *study) {
    *out = (ee_dream_plan){study};
    EE_TRY(
        ee_at("incumbent", ee_policy_read(&out->incumbent, json_object_get(study, "incumbent"))));
    out->version = (ee_policy_version)out->incumbent.version;
    if (json_object_get(study, "annealing") && out->version != EE_POLICY_OPEN) {
        return ee_at("annealing", ee_fail(EE_BAD_INPUT, "bad_study",
                                          "annealing writes probes of its own; write the "
                                          "incumbent as \"probes\", or remove this"));
    }
    EE_TRY(ee_at("history", check_history(out, json_object_get(study, "history"))));
    EE_TRY(check_controls(out));
    EE_TRY(read_each(out, "calls", 0, EE_DREAM_CALL_LIMIT, read_call));
    if (!out->call_count != !json_object_get(study, "model")) {
        return ee_at(out->call_count ? "calls" : "model",
                     ee_fail(EE_BAD_INPUT, "bad_study",
                             "\"calls\" and \"model\" go together; give both, or neither"));
    }
    EE_TRY(ee_at("floors",
                 check_count(json_object_get(study, "floors"), 1, EE_DREAM_SELECTION_LIMIT)));
    return read_each(out, "selections", 1, EE_DREAM_SELECTION_LIMIT, read_selection);
}

json_t *ee_dream_history_entry(const ee_dream_plan *plan, size_t batch) {
    const json_t *listed = json_array_get(json_object_get(plan->source, "history"), batch);
    return json_pack("{ss sO}", "id", EE_BODY_WORLD_ID, "bodies",
                     json_object_get(listed, "bodies"));
}

ee_status ee_dream_controls(ee_policy **out, size_t *count, size_t *shown,
                            const ee_dream_plan *plan, size_t cycle) {
    const json_t *always = json_object_get(plan->source, "controls");
    const json_t *more = json_array_get(json_object_get(plan->source, "cycle_controls"), cycle);
    *shown = json_array_size(always);
    *count = *shown + json_array_size(more);
    EE_NEW(*out, *count);
    EE_TRY(read_policies(*out, plan, always));
    return read_policies(*out + *shown, plan, more);
}
