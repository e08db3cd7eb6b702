/* What the engine asks of the study while it runs. */
#include "studies/dream/dream.h"

#include "agents/diagnoser/diagnoser.h"
#include "protocol/parse.h"
#include "studies/dream/campaign.h"
#include "worlds/body/body.h"

enum {
    CASE_LIMIT = 100000,
    /* Annealing may collect thousands of probes, each with eight bytes for every case. */
    ANNEALED_CASE_LIMIT = 16384
};

static ee_status conduct(ee_study_context *context) {
    EE_AUTO(ee_dream_campaign_free) ee_dream_campaign campaign = {context};
    return ee_dream_campaign_run(&campaign);
}

static bool is_selected(const json_t *study, const char *arm) {
    const json_t *selections = json_object_get(study, "selections");
    for (size_t i = 0; i < json_array_size(selections); i++) {
        if (ee_json_is(json_array_get(selections, i), "arm", arm)) {
            return true;
        }
    }
    return false;
}

/* An arm gets its policy only from the stored selection, so none can take the exam before that is
 * on disk. */
static ee_status assign(json_t **out, const ee_protocol *protocol, const char *folder,
                        const ee_cell *cell) {
    const char *arm = cell->player->name;
    if (!is_selected(protocol->study_entry, arm)) {
        return EE_OK;
    }
    json_auto_t *selection = NULL;
    const ee_path name = ee_record_name("selection", cell->block + 1);
    EE_TRY(ee_record_load(&selection, folder, name.text, NULL));
    const json_t *chosen = json_object_get(json_object_get(selection, "selected"), arm);
    ee_policy policy;
    if (ee_policy_read(&policy, json_object_get(chosen, "policy")) != EE_OK) {
        return ee_fail(EE_BAD_EVIDENCE, "selection_mismatch", "%s gives this arm no policy",
                       name.text);
    }
    return ee_json_give(out, json_pack("{so}", "policy", ee_policy_json(&policy)));
}

static ee_status unsuited(const char *key, const char *message) {
    return ee_at(key, ee_fail(EE_BAD_INPUT, "study_unsuited", "%s", message));
}

static ee_status check_selection(const ee_protocol *protocol, const ee_dream_selection *selection) {
    const ee_arm *arm;
    EE_TRY(ee_at("arm", ee_find_arm(&arm, protocol, selection->arm)));
    const ee_player *player = &protocol->players[arm->first_player];
    if (player->kind != &ee_diagnoser_agent || json_object_get(player->entry, "policy") ||
        json_object_get(player->entry, "choose")) {
        return unsuited("arm", "the campaign gives this arm its policy; write the arm as "
                               "{\"agent\": \"diagnoser\"}, with no \"policy\" or \"choose\"");
    }
    return EE_OK;
}

static ee_status check_arms(const ee_protocol *protocol, const ee_dream_plan *plan) {
    for (size_t i = 0; i < plan->selection_count; i++) {
        EE_TRY(
            ee_at("selections", ee_at_index(i, check_selection(protocol, &plan->selections[i]))));
    }
    const json_t *floors = json_object_get(plan->source, "floors");
    for (size_t i = 0; i < json_array_size(floors); i++) {
        const ee_arm *arm;
        const char *name = json_string_value(json_array_get(floors, i));
        EE_TRY(ee_at("floors", ee_at_index(i, ee_find_arm(&arm, protocol, name))));
    }
    return EE_OK;
}

static ee_status check_size(const ee_protocol *protocol, const ee_dream_plan *plan) {
    const size_t batches =
        json_array_size(json_object_get(plan->source, "history")) + protocol->blocks;
    const size_t cases = plan->history_cases + protocol->blocks * protocol->episodes;
    const size_t most =
        json_object_get(plan->source, "annealing") ? ANNEALED_CASE_LIMIT : CASE_LIMIT;
    if (batches > EE_ARCHIVE_BATCHES || cases > most) {
        return ee_at("history",
                     ee_fail(EE_BAD_INPUT, "out_of_range",
                             "with the exams, the archive would hold %zu batches and %zu cases; "
                             "keep to %d and %zu",
                             batches, cases, EE_ARCHIVE_BATCHES, most));
    }
    return EE_OK;
}

static ee_status check(const ee_protocol *protocol) {
    if (protocol->world_count != 1 || protocol->worlds[0].kind != &ee_body_world) {
        return unsuited("worlds", "a campaign has one world, " EE_BODY_WORLD_ID);
    }
    if (protocol->player_count != protocol->arm_count) {
        return unsuited("arms", "a campaign's arms have no replicates; list each as an arm");
    }
    ee_dream_plan plan;
    EE_TRY(ee_at("study", ee_dream_plan_read(&plan, protocol->study_entry)));
    EE_TRY(ee_at("study", check_size(protocol, &plan)));
    return ee_at("study", check_arms(protocol, &plan));
}

const ee_study ee_dream_study = {
    .name = "dream",
    .fields = ee_dream_fields,
    .rules = 1,
    .checks = ee_dream_checks,
    .audited = "every selection, promotion, version and recording was made again, with no model",
    .conduct = conduct,
    .verify = ee_dream_verify,
    .check = check,
    .assign = assign,
    .page = ee_dream_page,
    .forgeries = ee_dream_forgeries,
    .changed_reply = "selection_mismatch",
};
