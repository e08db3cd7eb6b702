/* The order of a campaign's stages. A run, a resume and an audit all go through it from the start:
 * what is stored already is made again and compared, and no model is asked twice. */
#ifndef EE_STUDIES_DREAM_CAMPAIGN_H
#define EE_STUDIES_DREAM_CAMPAIGN_H

#include "cell/venue.h"
#include "studies/dream/proposals.h"
#include "studies/dream/records.h"

/* One arm's exam in one cycle. */
typedef struct ee_dream_sitting {
    ee_standing standing;
    bool diagnoses; /* it is a diagnoser, with this strategy */
    ee_strategy strategy;
    bool replayed;
    uint32_t differing; /* cases in which replay is not what happened live */
} ee_dream_sitting;

typedef struct ee_dream_cycle {
    ee_dream_choice choice;
    ee_dream_sitting *sittings; /* by arm */
    ee_buffer objection;        /* to the promotion, or empty */
    ee_digest version;
} ee_dream_cycle;

/* Starts zeroed but for its first four members. */
typedef struct ee_dream_campaign {
    const ee_venue *venue;
    ee_ledger *ledger;
    /* Plays a cycle's cells. NULL in an audit, which then writes nothing either. */
    ee_status (*examine)(void *context, size_t cycle);
    void *context;

    ee_dream_plan plan;
    ee_dream_records records;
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

/* The arm's position, or -1. */
int ee_dream_arm_find(const ee_protocol *protocol, const char *name);

/* A new object with a standing's six counts, or NULL. */
json_t *ee_standing_json(const ee_standing *standing);

#endif
