/* Makes the whole campaign again from the protocol, the receipts and the traces, with no model, and
 * gives its checks. */
#include "studies/dream/dream.h"

#include "studies/dream/section.h"

const char *const ee_dream_checks[] = {"proposals", "improvement", "promotion", "clean",
                                       "replay",    "fresh",       NULL};

/* Adds a sentence to `fault` if a cycle of the section falls short. */
typedef void cycle_check(ee_buffer *fault, json_t *cycle);

static void check_proposals(ee_buffer *fault, json_t *cycle) {
    const char *name;
    json_t *offer;
    json_object_foreach (json_object_get(cycle, "proposers"), name, offer) {
        const char *code = ee_json_text(offer, "rejected", NULL);
        const char *outcome = ee_json_text(offer, "outcome", "");
        if (!code || fault->size) {
            continue;
        }
        if (strcmp(outcome, "interrupted") == 0) {
            ee_buffer_printf(fault,
                             "the run or the server was stopped during the call %s, and no call is "
                             "made twice; this is no fault of the model",
                             name);
        } else {
            ee_buffer_printf(fault, "the call %s (outcome %s) was rejected as %s", name, outcome,
                             code);
        }
    }
}

static void check_promotion(ee_buffer *fault, json_t *cycle) {
    ee_buffer_text(fault, ee_json_text(cycle, "objection", ""));
}

static void check_count(ee_buffer *fault, json_t *cycle, const char *key, const char *phrase) {
    const char *name;
    json_t *arm;
    json_object_foreach (json_object_get(cycle, "arms"), name, arm) {
        const long long count = ee_json_int(arm, key, 0);
        if (count && !fault->size) {
            ee_buffer_printf(fault, "in %lld cases %s %s", count, name, phrase);
        }
    }
}

static void check_clean(ee_buffer *fault, json_t *cycle) {
    check_count(fault, cycle, "wrong", "gave a wrong answer");
    check_count(fault, cycle, "terminal", "reached a terminal state");
    check_count(fault, cycle, "broken", "failed or broke an invariant");
}

static void check_replay(ee_buffer *fault, json_t *cycle) {
    check_count(fault, cycle, "replay_differs", "did live what replay does not give");
}

static void check_fresh(ee_buffer *fault, json_t *cycle) {
    const long long known = ee_json_int(cycle, "cases_of_known_bodies", 0);
    if (known) {
        ee_buffer_printf(fault, "%lld cases have a body that was in the archive already", known);
    }
}

static ee_status set_check(json_t *checks, const char *name, bool passed, json_t *detail) {
    return ee_json_set(checks, name,
                       json_pack("{ss so}", "state", passed ? "pass" : "fail", "detail", detail));
}

static ee_status check_cycles(ee_study_findings *out, const char *name, cycle_check *check,
                              const char *success) {
    const json_t *cycles = json_object_get(out->section, "cycles");
    EE_AUTO(ee_buffer_free) ee_buffer fault = {0};
    for (size_t i = 0; i < json_array_size(cycles); i++) {
        check(&fault, json_array_get(cycles, i));
        EE_TRY(ee_buffer_status(&fault));
        if (fault.size) {
            return set_check(out->checks, name, false,
                             json_sprintf("cycle %zu: %s", i + 1, fault.data));
        }
    }
    return set_check(out->checks, name, true, json_string(success));
}

static ee_status check_all(ee_study_findings *out, const ee_dream_campaign *campaign) {
    size_t improved = 0;
    for (size_t i = 0; i < campaign->cycle_count; i++) {
        improved += campaign->cycles[i].choice.improved;
    }
    EE_TRY(check_cycles(out, "proposals", check_proposals, "every call gave a valid proposal"));
    EE_TRY(set_check(out->checks, "improvement", improved,
                     json_sprintf("%zu of %zu selections beat their incumbent's score", improved,
                                  campaign->cycle_count)));
    EE_TRY(check_cycles(out, "promotion", check_promotion, "every promotion was allowed"));
    EE_TRY(check_cycles(out, "clean", check_clean,
                        "no arm has a wrong answer, a terminal state or a broken invariant"));
    EE_TRY(check_cycles(out, "replay", check_replay,
                        "replay equals live in every case of every arm that was replayed"));
    return check_cycles(out, "fresh", check_fresh,
                        "no exam has a body that was archived before it");
}

static ee_status warn_of_order(json_t *limitations, const ee_protocol *protocol) {
    const bool ordered =
        !protocol->sealed && !json_object_get(protocol->worlds[0].entry, "shuffle");
    for (size_t i = 0; ordered && i < protocol->player_count; i++) {
        if (protocol->players[i].kind->foreign) {
            return ee_json_push(limitations,
                                json_string("The conditions come in a fixed order, so outside code "
                                            "that counts episodes could answer without probing."));
        }
    }
    return EE_OK;
}

ee_status ee_dream_verify(ee_study_findings *out, ee_study_context *context) {
    EE_AUTO(ee_dream_campaign_free) ee_dream_campaign campaign = {context};
    EE_TRY(ee_dream_campaign_run(&campaign));
    EE_TRY(ee_ledger_check_used(campaign.ledger));
    EE_TRY(ee_record_chain_end(&campaign.records));
    ee_hash_add(&out->evidence, &campaign.records.last, sizeof campaign.records.last);
    EE_TRY(ee_dream_section(out->section, &campaign));
    EE_TRY(warn_of_order(out->limitations, context->protocol));
    return check_all(out, &campaign);
}
