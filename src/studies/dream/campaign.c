#include "studies/dream/campaign.h"

#include "agents/diagnoser/diagnoser.h"
#include "protocol/parse.h"

#include <stdlib.h>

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

/* A new record of the archive's batches from `first` on, or NULL. */
static json_t *list_batches(const ee_archive *archive, size_t first) {
    json_auto_t *batches = json_array();
    for (size_t i = first; i < archive->count; i++) {
        ee_json_append(&batches, ee_archive_json(&archive->batches[i]));
    }
    return json_pack("{sO}", "batches", batches);
}

static ee_status begin(ee_dream_campaign *self) {
    ee_study_context *context = self->context;
    EE_TRY(context->open_ledger(context, &self->ledger));
    EE_TRY(ee_dream_plan_read(&self->plan, context->protocol->study_entry));
    const bool by_path = self->plan.version == EE_POLICY_EIGHT;
    self->records = (ee_record_chain){context->folder, context->play != NULL};
    self->archive.catalogue = ee_policy_fixed(by_path ? EE_POLICY_EIGHT : EE_POLICY_SIX);
    self->archive.by_path = by_path;
    self->scorer = (ee_scorer){&self->archive, self->archive.catalogue};
    self->incumbent = self->plan.incumbent;
    EE_TRY(ee_record_chain_add(&self->records, "version", 0,
                               json_pack("{so}", "policy", ee_policy_json(&self->incumbent))));
    self->history_batches = json_array_size(json_object_get(self->plan.source, "history"));
    for (size_t batch = 0; batch < self->history_batches; batch++) {
        json_auto_t *entry = ee_dream_history_entry(&self->plan, batch);
        if (!entry) {
            return ee_fail_memory();
        }
        EE_TRY(ee_archive_add(&self->archive, context, entry, NULL, 0));
    }
    self->history_steps = ee_archive_physics_steps(&self->archive);
    self->history_calibration_steps = self->archive.calibration_steps;
    return ee_record_chain_add(&self->records, "archive", 0, list_batches(&self->archive, 0));
}

static ee_status choose(void *context, size_t index, size_t worker) {
    (void)index;
    (void)worker;
    ee_dream_campaign *self = context;
    const size_t number = self->cycle_count - 1;
    const ee_dream_proposers proposers = {&self->plan, &self->scorer, self->ledger,
                                          self->context->host->stop};
    return ee_dream_choose(&self->cycles[number].choice, &proposers, &self->incumbent, number);
}

/* The choice is made as a task, so that a wish to stop reaches a long model call or annealing. */
static ee_status select_policies(ee_dream_campaign *self, const ee_dream_cycle *cycle) {
    EE_TRY(self->context->await(self->context, choose, self));
    const ee_digest recordings = ee_archive_digest(&self->archive);
    const json_t *provider = ee_ledger_accounts(self->ledger)->provider;
    json_auto_t *members = json_pack("{so ss?}", "recordings_sha256", ee_json_hex(&recordings),
                                     "provider", ee_json_text(provider, "kind", NULL));
    EE_TRY(ee_json_merge(members, json_incref(cycle->choice.document)));
    return ee_record_chain_add(&self->records, "selection", self->cycle_count,
                               json_incref(members));
}

static ee_status archive_exam(ee_dream_campaign *self) {
    ee_study_context *context = self->context;
    const size_t count = context->protocol->episodes;
    const ee_cell cell = cell_of(context->protocol, 0, self->cycle_count - 1);
    EE_AUTO_FREE uint64_t *seeds = NULL;
    EE_NEW(seeds, count);
    for (size_t i = 0; i < count; i++) {
        EE_TRY(context->seeds(context, &seeds[i], &(uint64_t){0}, &cell, i));
    }
    return ee_archive_add(&self->archive, context, cell.world->entry, seeds, count);
}

/* A batch starts with the catalogue's recordings. Only one that is keyed by probe can take in
 * others, and only those of a policy that runs in order. */
static ee_status judge_arm(ee_dream_campaign *self, ee_dream_cycle *cycle, size_t position) {
    const ee_cell cell = cell_of(self->context->protocol, position, self->cycle_count - 1);
    ee_archive_batch *batch = &self->archive.batches[self->archive.count - 1];
    ee_dream_arm *arm = &cycle->arms[position];
    ee_strategy *strategy = &arm->strategy;
    arm->diagnoses = cell.player->kind == &ee_diagnoser_agent;
    if (arm->diagnoses) {
        EE_TRY(ee_diagnoser_strategy(strategy, cell.player->entry, self->context->host->base));
    }
    for (size_t i = 0; i < self->plan.selection_count; i++) {
        if (strcmp(self->plan.selections[i].arm, cell.player->name) == 0) {
            strategy->policy = cycle->choice.policies[i];
        }
    }
    const bool recorded = strategy->policy.version <= self->archive.catalogue.version;
    const bool collectable = !batch->by_path && strategy->choice == EE_CHOOSE_IN_ORDER;
    arm->replayed = arm->diagnoses && (recorded || collectable);
    if (arm->replayed && !recorded) {
        EE_TRY(ee_archive_collect(batch, &strategy->policy));
    }
    return ee_cell_blame(&cell, ee_dream_judge(arm, self->context, &cell, batch));
}

static ee_status find_objection(const ee_dream_campaign *self, ee_dream_cycle *cycle) {
    const ee_protocol *protocol = self->context->protocol;
    const json_t *floors = json_object_get(self->plan.source, "floors");
    const ee_arm *selected, *floor;
    EE_TRY(ee_find_arm(&selected, protocol, self->plan.selections[0].arm));
    for (size_t i = 0; i < json_array_size(floors) && !cycle->objection.size; i++) {
        EE_TRY(ee_find_arm(&floor, protocol, json_string_value(json_array_get(floors, i))));
        const char *objection =
            ee_promotion_objection(&cycle->arms[selected->first_player].standing,
                                   &cycle->arms[floor->first_player].standing);
        if (objection) {
            ee_buffer_printf(&cycle->objection, "%s %s", objection, floor->name);
        }
    }
    return ee_buffer_status(&cycle->objection);
}

static ee_status decide_promotion(ee_dream_campaign *self, ee_dream_cycle *cycle) {
    const ee_protocol *protocol = self->context->protocol;
    EE_TRY(find_objection(self, cycle));
    const bool promoted = !cycle->objection.size;
    self->incumbent = promoted ? cycle->choice.policies[0] : self->incumbent;
    json_auto_t *exam = json_object();
    for (size_t arm = 0; arm < protocol->arm_count; arm++) {
        EE_TRY(ee_json_set(exam, protocol->arms[arm].name,
                           ee_standing_json(&cycle->arms[arm].standing)));
    }
    EE_TRY(ee_record_chain_add(&self->records, "version", self->cycle_count,
                               json_pack("{so sb ss? sO}", "policy",
                                         ee_policy_json(&self->incumbent), "promoted", promoted,
                                         "objection", cycle->objection.data, "exam", exam)));
    cycle->version = self->records.last;
    return EE_OK;
}

static ee_status run_cycle(ee_dream_campaign *self) {
    ee_study_context *context = self->context;
    ee_dream_cycle *cycle = &self->cycles[self->cycle_count++];
    EE_TRY(select_policies(self, cycle));
    if (context->play) {
        EE_TRY(context->play(context, self->cycle_count - 1));
    }
    EE_TRY(archive_exam(self));
    /* The record has the catalogue's recordings, and none that an arm's replay adds. */
    json_auto_t *archived = list_batches(&self->archive, self->archive.count - 1);
    EE_NEW(cycle->arms, context->protocol->arm_count);
    for (size_t arm = 0; arm < context->protocol->arm_count; arm++) {
        EE_TRY(judge_arm(self, cycle, arm));
    }
    EE_TRY(decide_promotion(self, cycle));
    return ee_record_chain_add(&self->records, "archive", self->cycle_count, json_incref(archived));
}

ee_status ee_dream_campaign_run(ee_dream_campaign *campaign) {
    EE_TRY(begin(campaign));
    while (campaign->cycle_count < campaign->context->protocol->blocks) {
        EE_TRY(run_cycle(campaign));
    }
    return EE_OK;
}

void ee_dream_campaign_free(ee_dream_campaign *campaign) {
    for (size_t i = 0; i < campaign->cycle_count; i++) {
        ee_dream_choice_free(&campaign->cycles[i].choice);
        ee_buffer_free(&campaign->cycles[i].objection);
        free(campaign->cycles[i].arms);
    }
    ee_archive_free(&campaign->archive);
}
