/* What the engine does for an agent while it plays: it calls the model, and keeps receipts.
 * Use it in `act` and `end`, with the turn's lane. Pass a failure on as it is. */
#ifndef EE_CONTRACT_SERVICE_H
#define EE_CONTRACT_SERVICE_H

#include "base/json.h"

typedef struct ee_service ee_service;
struct ee_service {
    /* As ee_ledger_complete, charged to the lane's episode. A malformed request, or one from an
     * arm with no "model" in its entry, is EE_AGENT_FAILED. */
    ee_status (*complete)(ee_service *service, json_t **reply, uint32_t lane,
                          const json_t *request);
    /* As ee_ledger_note. */
    ee_status (*note)(ee_service *service, uint32_t lane, const json_t *note);
};

#endif
