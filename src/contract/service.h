/* What the engine does for an agent while it plays: it calls the model, and keeps receipts.
 * Use it in `act` and `end`, with the turn's lane. Pass a failure on as it is. */
#ifndef EE_CONTRACT_SERVICE_H
#define EE_CONTRACT_SERVICE_H

#include "base/json.h"

typedef struct ee_model_call {
    const json_t *request;
    const int64_t *episodes; /* the first pays; a recorded reply may lie with any */
    size_t episode_count;
    bool chat;   /* the request is what ee_chat_read gives, and not one of llm/request.h */
    bool beside; /* others may be under way, so the order of their receipts means nothing */
    const _Atomic bool *abandoned; /* or NULL; once it is set, nobody waits for the reply */
    const char *refusal;           /* or NULL: why the call is only recorded, and not made */
} ee_model_call;

typedef struct ee_service ee_service;
struct ee_service {
    /* As ee_ledger_complete, charged to the lane's episode. A malformed request, or one from an
     * arm with no "model" in its entry, is EE_AGENT_FAILED. */
    ee_status (*complete)(ee_service *service, json_t **reply, uint32_t lane,
                          const json_t *request);
    /* As ee_ledger_note. */
    ee_status (*note)(ee_service *service, uint32_t lane, const json_t *note);

    /* The episode that a lane is playing. */
    int64_t (*episode)(ee_service *service, uint32_t lane);
    /* As `complete`, for any thread and at any time until the agent is closed. */
    ee_status (*call)(ee_service *service, json_t **reply, const ee_model_call *call);
};

#endif
