/* The pass over a result's receipts: it checks every chain, and adds up what the calls cost. */
#ifndef EE_RESULT_LEDGERS_H
#define EE_RESULT_LEDGERS_H

#include "cell/runtime.h"
#include "llm/accounts.h"

/* What an arm, or the study, asked of its model. */
typedef struct ee_model_use {
    const char *name;
    bool is_study;
    json_t *provider; /* its identity */
    json_t *served;   /* how many replies named each model */
    ee_model_costs costs;
    double money; /* NaN with no prices */
} ee_model_use;

/* Starts zeroed. */
typedef struct ee_ledgers {
    ee_model_use *models; /* of those that made a call */
    size_t model_count;
    ee_buffer episodes; /* for ee_ledgers_measure */
    uint64_t chains, receipts;
    ee_digest digest; /* of every chain's name and content */
} ee_ledgers;

/* `locked` is the lock's "model". */
ee_status ee_ledgers_gather(ee_ledgers *out, const ee_runtime *runtime, const json_t *locked);
void ee_ledgers_free(ee_ledgers *ledgers);

/* Fills in an episode's EE_MODEL_METRICS values. One is NaN if a server did not count it. */
void ee_ledgers_measure(double *out, const ee_ledgers *ledgers, const ee_cell *cell,
                        size_t episode);

/* Warns of calls that failed or were not made, and says what the lock cannot show of a model. */
ee_status ee_ledgers_remark(const ee_ledgers *ledgers, const ee_protocol *protocol,
                            ee_warnings *warnings, json_t *limitations);

/* Whether a script stands in for this player's model or the study's; with NULL, for any model. */
bool ee_is_scripted(const ee_protocol *protocol, const ee_player *player, const json_t *locked);
/* Whether any provider of the lock's "model" is no script. */
bool ee_locks_real_model(const json_t *locked);

#endif
