#include "studies/dream/campaign.h"

#include "agents/diagnoser/diagnoser.h"
#include "studies/dream/judge.h"

#include <stdlib.h>

int ee_dream_arm_find(const ee_protocol *protocol, const char *name) {
    for (size_t arm = 0; arm < protocol->arm_count; arm++) {
        if (strcmp(protocol->arms[arm].name, name) == 0) {
            return (int)arm;
        }
    }
    return -1;
}

json_t *ee_standing_json(const ee_standing *standing) {
    return json_pack("{si si si si si si}", "correct", (int)standing->correct, "resolved",
                     (int)standing->resolved, "steps", (int)standing->steps, "wrong",
                     (int)standing->wrong, "terminal", (int)standing->terminal, "broken",
                     (int)standing->broken);
}

/* There is one world and no replicate, so an arm's position is its player's. */
static ee_cell cell_of(const ee_protocol *protocol, size_t arm, size_t cycle) {
    return ee_cell_at(protocol, ee_cell_index(protocol, 0, arm, cycle));
}

static ee_status keep_batches(ee_dream_campaign *self, size_t number, size_t first) {
    json_auto_t *batches = json_array();
    for (size_t i = first; i < self->archive.count; i++) {
        EE_TRY(ee_json_push(batches, ee_archive_json(&self->archive.batches[i])));
    }
    return ee_dream_records_keep(&self->records, EE_RECORD_ARCHIVE, number,
                                 json_pack("{sO}", "batches", batches));
}

static ee_status begin(ee_dream_campaign *self) {
    EE_TRY(ee_dream_plan_read(&self->plan, self->venue->protocol->study_entry));
    const bool by_path = self->plan.version == EE_POLICY_EIGHT;
    self->records = (ee_dream_records){self->venue->folder, self->examine != NULL};
    self->archive.catalogue = ee_policy_fixed(by_path ? EE_POLICY_EIGHT : EE_POLICY_SIX);
    self->archive.by_path = by_path;
    self->scorer = (ee_scorer){&self->archive, self->archive.catalogue};
    self->incumbent = self->plan.incumbent;
    EE_TRY(ee_dream_records_keep(&self->records, EE_RECORD_VERSION, 0,
                                 json_pack("{so}", "policy", ee_policy_json(&self->incumbent))));
    self->history_batches = json_array_size(json_object_get(self->plan.source, "history"));
    for (size_t batch = 0; batch < self->history_batches; batch++) {
        json_auto_t *entry = ee_dream_history_entry(&self->plan, batch);
        EE_TRY(entry ? ee_archive_add(&self->archive, entry, NULL, 0) : ee_fail_memory());
    }
    self->history_steps = ee_archive_physics_steps(&self->archive);
    self->history_calibration_steps = self->archive.calibration_steps;
    return keep_batches(self, 0, 0);
}

static ee_status choose(void *context, size_t index, size_t worker) {
    (void)index;
    (void)worker;
    ee_dream_campaign *self = context;
    const size_t number = self->cycle_count - 1;
    const ee_dream_proposers proposers = {&self->plan, &self->scorer, self->ledger,
                                          &self->venue->stop};
    return ee_dream_choose(&self->cycles[number].choice, &proposers, &self->incumbent, number);
}

/* The choice is made as a task, so that a wish to stop reaches a long model call or annealing. */
static ee_status select_policies(ee_dream_campaign *self, const ee_dream_cycle *cycle) {
    EE_TRY(ee_venue_parallel((ee_venue *)self->venue, 1, choose, self));
    const ee_digest recordings = ee_archive_digest(&self->archive);
    const json_t *provider = ee_ledger_accounts(self->ledger)->provider;
    json_auto_t *members = json_pack("{so ss?}", "recordings_sha256", ee_json_hex(&recordings),
                                     "provider", ee_json_text(provider, "kind", NULL));
    EE_TRY(json_object_update(members, cycle->choice.document) == 0 ? EE_OK : ee_fail_memory());
    return ee_dream_records_keep(&self->records, EE_RECORD_SELECTION, self->cycle_count,
                                 json_incref(members));
}

static ee_status judge_arms(const ee_dream_campaign *self, ee_dream_cycle *cycle) {
    const ee_protocol *protocol = self->venue->protocol;
    EE_NEW(cycle->sittings, protocol->arm_count);
    for (size_t arm = 0; arm < protocol->arm_count; arm++) {
        const ee_cell cell = cell_of(protocol, arm, self->cycle_count - 1);
        ee_dream_sitting *sitting = &cycle->sittings[arm];
        EE_TRY(ee_cell_blame(&cell, ee_dream_judge(&sitting->standing, self->venue, &cell)));
        sitting->diagnoses = cell.player->kind == &ee_diagnoser_agent;
        EE_TRY(sitting->diagnoses ? ee_diagnoser_strategy(&sitting->strategy, cell.player->entry,
                                                          self->venue->host.base)
                                  : EE_OK);
    }
    for (size_t i = 0; i < self->plan.selection_count; i++) {
        const int arm = ee_dream_arm_find(protocol, self->plan.selections[i].arm);
        cycle->sittings[arm].strategy.policy = cycle->choice.policies[i];
    }
    return EE_OK;
}

static void find_objection(const ee_dream_campaign *self, ee_dream_cycle *cycle) {
    const ee_protocol *protocol = self->venue->protocol;
    const json_t *floors = json_object_get(self->plan.source, "floors");
    const ee_dream_sitting *selected =
        &cycle->sittings[ee_dream_arm_find(protocol, self->plan.selections[0].arm)];
    for (size_t i = 0; i < json_array_size(floors) && !cycle->objection.size; i++) {
        const char *name = json_string_value(json_array_get(floors, i));
        const ee_dream_sitting *floor = &cycle->sittings[ee_dream_arm_find(protocol, name)];
        const char *objection = ee_promotion_objection(&selected->standing, &floor->standing);
        if (objection) {
            ee_buffer_printf(&cycle->objection, "%s %s", objection, name);
        }
    }
}

static ee_status decide_promotion(ee_dream_campaign *self, ee_dream_cycle *cycle) {
    const ee_protocol *protocol = self->venue->protocol;
    find_objection(self, cycle);
    EE_TRY(ee_buffer_status(&cycle->objection));
    const bool promoted = !cycle->objection.size;
    self->incumbent = promoted ? cycle->choice.policies[0] : self->incumbent;
    json_auto_t *exam = json_object();
    for (size_t arm = 0; arm < protocol->arm_count; arm++) {
        EE_TRY(ee_json_set(exam, protocol->arms[arm].name,
                           ee_standing_json(&cycle->sittings[arm].standing)));
    }
    EE_TRY(ee_dream_records_keep(&self->records, EE_RECORD_VERSION, self->cycle_count,
                                 json_pack("{so sb ss? sO}", "policy",
                                           ee_policy_json(&self->incumbent), "promoted", promoted,
                                           "objection", cycle->objection.data, "exam", exam)));
    cycle->version = self->records.last;
    return EE_OK;
}

static ee_status archive_exam(ee_dream_campaign *self) {
    const ee_protocol *protocol = self->venue->protocol;
    const ee_cell cell = cell_of(protocol, 0, self->cycle_count - 1);
    EE_AUTO_FREE uint64_t *seeds = NULL;
    EE_NEW(seeds, protocol->episodes);
    for (size_t i = 0; i < protocol->episodes; i++) {
        EE_TRY(ee_venue_world_seed(&seeds[i], self->venue, &cell, i));
    }
    EE_TRY(ee_archive_add(&self->archive, cell.world->entry, seeds, protocol->episodes));
    return keep_batches(self, self->cycle_count, self->archive.count - 1);
}

/* A batch starts with the catalogue's recordings. Only one that is keyed by probe can take in
 * others, and only those of a policy that runs in order. */
static ee_status replay_arms(ee_dream_campaign *self, ee_dream_cycle *cycle) {
    const ee_protocol *protocol = self->venue->protocol;
    ee_archive_batch *batch = &self->archive.batches[self->archive.count - 1];
    for (size_t arm = 0; arm < protocol->arm_count; arm++) {
        ee_dream_sitting *sitting = &cycle->sittings[arm];
        const ee_strategy *strategy = &sitting->strategy;
        const bool recorded = strategy->policy.version <= self->archive.catalogue.version;
        const bool collectable = !batch->by_path && strategy->choice == EE_CHOOSE_IN_ORDER;
        sitting->replayed = sitting->diagnoses && (recorded || collectable);
        if (sitting->replayed) {
            const ee_cell cell = cell_of(protocol, arm, self->cycle_count - 1);
            EE_TRY(recorded ? EE_OK : ee_archive_collect(batch, &strategy->policy));
            EE_TRY(
                ee_dream_compare_replay(&sitting->differing, self->venue, &cell, batch, strategy));
        }
    }
    return EE_OK;
}

ee_status ee_dream_campaign_run(ee_dream_campaign *campaign) {
    EE_TRY(begin(campaign));
    for (size_t number = 0; number < campaign->venue->protocol->blocks; number++) {
        ee_dream_cycle *cycle = &campaign->cycles[campaign->cycle_count++];
        EE_TRY(select_policies(campaign, cycle));
        EE_TRY(campaign->examine ? campaign->examine(campaign->context, number) : EE_OK);
        EE_TRY(judge_arms(campaign, cycle));
        EE_TRY(decide_promotion(campaign, cycle));
        EE_TRY(archive_exam(campaign));
        EE_TRY(replay_arms(campaign, cycle));
    }
    return EE_OK;
}

void ee_dream_campaign_free(ee_dream_campaign *campaign) {
    for (size_t i = 0; i < campaign->cycle_count; i++) {
        ee_dream_choice_free(&campaign->cycles[i].choice);
        ee_buffer_free(&campaign->cycles[i].objection);
        free(campaign->cycles[i].sittings);
    }
    ee_archive_free(&campaign->archive);
}
