/* The pass over a result's receipts: it checks every chain, and adds up what the calls cost. */
#ifndef EE_RESULT_LEDGERS_H
#define EE_RESULT_LEDGERS_H

#include "cell/venue.h"

/* Starts zeroed. */
typedef struct ee_ledgers {
    json_t *models; /* report.json's: a row for each arm or study that called a model */
    uint64_t chains, receipts;
    ee_digest digest; /* of every chain's name and content */
} ee_ledgers;

/* `locked` is the lock's "model". */
ee_status ee_ledgers_gather(ee_ledgers *out, const ee_venue *venue, const json_t *locked);
void ee_ledgers_free(ee_ledgers *ledgers);

/* Whether a script stands in for this player's model or the study's; with NULL, for any model. */
bool ee_is_scripted(const ee_protocol *protocol, const ee_player *player, const json_t *locked);

#endif
