/* The ledgers of a result: one for each cell whose agent calls a model or takes notes, and one for
 * the study. Each is a chain in receipts/, whose key lies in DIR.authority/. */
#ifndef EE_CELL_CALLS_H
#define EE_CELL_CALLS_H

#include "cell/runtime.h"
#include "llm/ledger.h"

/* Starts zeroed. Below, a NULL `cell` names the study's ledger, whose budget is the "model" of the
 * study's entry. */
typedef struct ee_calls {
    ee_ledger *ledger;
    /* What the ledger points to. */
    ee_chain chain;
    ee_path name, path;
    ee_digest key;
    ee_provider *script;
} ee_calls;

/* The chain's name, which is its file's within the folder. */
ee_path ee_calls_name(const ee_cell *cell);
/* The "model" of the arm or the study, or NULL. */
const json_t *ee_calls_model(const ee_protocol *protocol, const ee_cell *cell);
/* Warns of each built-in agent that has a "model" and never calls it. ee_calls_model gives none. */
ee_status ee_calls_warn_idle(ee_runtime *runtime);
bool ee_calls_exist(const ee_runtime *runtime, const ee_cell *cell);

/* For a run: starts the chain, or goes on with it. */
ee_status ee_calls_open(ee_calls *calls, const ee_runtime *runtime, const ee_cell *cell);
/* For an audit or a verifier: the ledger gives recorded replies, and writes nothing. */
ee_status ee_calls_replay(ee_calls *calls, const ee_runtime *runtime, const ee_cell *cell);
/* Fills in only `chain`, for ee_receipts_read. It has the key if that lies beside the folder. */
ee_status ee_calls_locate(ee_calls *calls, const char *folder, const char *name);
void ee_calls_close(ee_calls *calls);

#endif
