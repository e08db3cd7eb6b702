#include "studies/dream/section.h"
#include "claims/kinds.h"

#include "claims/claims.h"
#include "studies/dream/ceiling.h"
#include "worlds/body/body.h"

#include <math.h>

static json_t *name_of(const ee_policy *policy) {
    EE_AUTO(ee_buffer_free) ee_buffer name = {0};
    ee_policy_name(&name, policy);
    return json_string(name.data);
}

/* A summary from a selection, without its batches. */
static json_t *brief(const json_t *summary) {
    ee_policy policy;
    return ee_policy_read(&policy, json_object_get(summary, "policy")) == EE_OK
               ? json_pack("{so sO}", "policy", name_of(&policy), "score",
                           json_object_get(summary, "score"))
               : NULL;
}

static ee_status add_proposers(json_t *out, json_t *proposers) {
    const char *name;
    json_t *offer;
    json_object_foreach (proposers, name, offer) {
        json_t *listed = json_array();
        EE_TRY(ee_json_set(out, name,
                           json_pack("{sO* sO* so}", "outcome", json_object_get(offer, "outcome"),
                                     "rejected", json_object_get(offer, "rejected"), "proposals",
                                     listed)));
        const json_t *summaries = json_object_get(offer, "proposals");
        for (size_t i = 0; i < json_array_size(summaries); i++) {
            EE_TRY(ee_json_push(listed, brief(json_array_get(summaries, i))));
        }
    }
    return EE_OK;
}

static ee_status add_arm(json_t *arms, const char *name, const ee_dream_arm *arm,
                         const json_t *selected) {
    json_t *row = ee_standing_json(&arm->standing);
    EE_TRY(ee_json_set(arms, name, row));
    const bool ordered = arm->diagnoses && arm->strategy.choice == EE_CHOOSE_IN_ORDER;
    return ee_json_merge(row,
                         json_pack("{so? sO* sO* so?}", "policy",
                                   ordered ? name_of(&arm->strategy.policy) : NULL, "from",
                                   json_object_get(selected, "from"), "proposals_seen",
                                   json_object_get(selected, "proposals_seen"), "replay_differs",
                                   arm->replayed ? json_integer(arm->differing) : NULL));
}

/* The fewest correct cases with which the promoted arm would meet the deciding margins on success,
 * or NULL if it has none. */
static json_t *needed_for_margins(const ee_dream_campaign *campaign, const ee_dream_cycle *cycle) {
    const ee_protocol *protocol = campaign->context->protocol;
    double needed = NAN;
    for (size_t i = 0; i < protocol->claim_count; i++) {
        const ee_claim *claim = &protocol->claims[i];
        for (size_t j = 0; claim->decides && j < claim->count;
             j += 1 + claim->requirements[j].options) {
            const ee_requirement *margin = &claim->requirements[j];
            if (margin->kind == &ee_margin_kind && margin->column == EE_VALUE_SUCCESS &&
                margin->relation <= EE_AT_LEAST &&
                strcmp(margin->arm->name, campaign->plan.selections[0].arm) == 0) {
                const double edge =
                    cycle->arms[margin->control - protocol->arms].standing.correct + margin->number;
                needed =
                    fmax(needed, margin->relation == EE_GREATER ? floor(edge) + 1 : ceil(edge));
            }
        }
    }
    return ee_json_number(needed);
}

/* The cases of a batch whose body is in an earlier one. */
static json_int_t count_known(const ee_archive *archive, size_t last) {
    bool known[EE_BODY_TOP + 1][EE_BODY_TOP + 1] = {0};
    json_int_t count = 0;
    for (size_t number = 0; number <= last; number++) {
        const ee_archive_batch *batch = &archive->batches[number];
        for (size_t i = 0; i < batch->count; i++) {
            const ee_body_case body = ee_body_world_case(batch->practice->world, batch->seeds[i]);
            bool *mark = &known[body.initial[EE_ENERGY]][body.initial[EE_TEMPERATURE]];
            count += number == last && *mark;
            *mark = *mark || number < last;
        }
    }
    return count;
}

static ee_status add_cycle(json_t *cycles, const ee_dream_campaign *campaign, size_t number) {
    const ee_protocol *protocol = campaign->context->protocol;
    const ee_dream_cycle *cycle = &campaign->cycles[number];
    const json_t *selection = cycle->choice.document;
    const size_t batch = campaign->history_batches + number;
    json_auto_t *proposers = json_object();
    json_auto_t *arms = json_object();
    json_auto_t *ceiling = NULL;
    EE_TRY(add_proposers(proposers, json_object_get(selection, "proposers")));
    for (size_t arm = 0; arm < protocol->arm_count; arm++) {
        const char *name = protocol->arms[arm].name;
        EE_TRY(add_arm(arms, name, &cycle->arms[arm],
                       json_object_get(json_object_get(selection, "selected"), name)));
    }
    EE_TRY(ee_ceiling(&ceiling, &campaign->archive.batches[batch], &campaign->archive.catalogue));
    EE_TRY(ee_json_set(ceiling, "needed", needed_for_margins(campaign, cycle)));
    EE_TRY(ee_json_set(ceiling, "after_the_fact", json_true()));
    return ee_json_push(
        cycles, json_pack("{sI sI sI so sO sb sO sb ss? so sO}", "cycle", (json_int_t)number + 1,
                          "cases", (json_int_t)protocol->episodes, "cases_of_known_bodies",
                          count_known(&campaign->archive, batch), "incumbent",
                          brief(json_object_get(selection, "incumbent")), "proposers", proposers,
                          "improved", cycle->choice.improved, "arms", arms, "promoted",
                          !cycle->objection.size, "objection", cycle->objection.data,
                          "version_sha256", ee_json_hex(&cycle->version), "ceiling", ceiling));
}

static json_t *archive_costs(uint64_t collection, uint64_t calibration) {
    return json_pack("{sI sI}", "collection_steps", (json_int_t)collection, "calibration_steps",
                     (json_int_t)calibration);
}

static json_t *list_costs(const ee_dream_campaign *campaign) {
    json_int_t live = 0;
    json_int_t proposals = 0;
    for (size_t i = 0; i < campaign->cycle_count; i++) {
        const ee_dream_cycle *cycle = &campaign->cycles[i];
        for (size_t arm = 0; arm < campaign->context->protocol->arm_count; arm++) {
            live += cycle->arms[arm].standing.steps;
        }
        proposals += (json_int_t)cycle->choice.valid_proposals;
    }
    const ee_scorer *scorer = &campaign->scorer;
    const ee_model_costs *model = &ee_ledger_accounts(campaign->ledger)->costs;
    const json_int_t asked =
        (json_int_t)campaign->cycle_count * (json_int_t)campaign->plan.call_count;
    return json_pack(
        "{so so s{sI} s{sI sI sI sI sI} s{sI sI sI sI so}}", "history",
        archive_costs(campaign->history_steps, campaign->history_calibration_steps),
        "new_recordings",
        archive_costs(ee_archive_physics_steps(&campaign->archive) - campaign->history_steps,
                      campaign->archive.calibration_steps - campaign->history_calibration_steps),
        "live", "steps", live, "replay", "policies", (json_int_t)scorer->policies, "queries",
        (json_int_t)scorer->queries, "steps_stood_for", (json_int_t)scorer->steps_stood_for,
        "physics_steps", (json_int_t)scorer->physics_steps, "model_calls",
        (json_int_t)(model->calls + model->refused_calls) - asked, "model", "calls",
        (json_int_t)model->calls, "valid_proposals", proposals, "input_tokens",
        (json_int_t)model->input_tokens, "output_tokens", (json_int_t)model->output_tokens,
        "seconds", ee_json_number(round(model->seconds * 10) / 10));
}

ee_status ee_dream_section(json_t *out, const ee_dream_campaign *campaign) {
    const json_t *provider = ee_ledger_accounts(campaign->ledger)->provider;
    json_t *head = json_pack("{ss? ss so s[]}", "provider", ee_json_text(provider, "kind", NULL),
                             "arm", campaign->plan.selections[0].arm, "final_policy",
                             name_of(&campaign->incumbent), "cycles");
    EE_TRY(ee_json_merge(out, head));
    for (size_t i = 0; i < campaign->cycle_count; i++) {
        EE_TRY(add_cycle(json_object_get(out, "cycles"), campaign, i));
    }
    return ee_json_set(out, "costs", list_costs(campaign));
}
