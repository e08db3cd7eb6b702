/* The order of a campaign's stages. A run, a resume and an audit all go through it from the start:
 * what is stored already is made again and compared, and no model is asked twice. */
#ifndef EE_STUDIES_DREAM_CAMPAIGN_H
#define EE_STUDIES_DREAM_CAMPAIGN_H

#include "evidence/records.h"
#include "studies/dream/judge.h"
#include "studies/dream/proposals.h"

typedef struct ee_dream_cycle {
    ee_dream_choice choice;
    ee_dream_arm *arms;
    ee_buffer objection; /* to the promotion, or empty */
    ee_digest version;
} ee_dream_cycle;

/* Starts zeroed but for its first member. */
typedef struct ee_dream_campaign {
    ee_study_context *context;
    ee_ledger *ledger;
    ee_dream_plan plan;
    ee_record_chain records; /* in their names cycles count from 1, and 0 is what comes before */
    ee_archive archive;
    ee_scorer scorer;
    ee_policy incumbent;
    size_t history_batches;
    uint64_t history_steps, history_calibration_steps;
    size_t cycle_count; /* those begun */
    ee_dream_cycle cycles[EE_ARCHIVE_BATCHES];
} ee_dream_campaign;

/* The caller frees the campaign, even after a failure. */
ee_status ee_dream_campaign_run(ee_dream_campaign *campaign);
void ee_dream_campaign_free(ee_dream_campaign *campaign);

/* A new object with a standing's six counts, or NULL. */
json_t *ee_standing_json(const ee_standing *standing);

#endif
