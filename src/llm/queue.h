/* The queue before a provider. Calls are let in by turns, as many at once as the server can hold
 * and the run can still pay for. */
#ifndef EE_LLM_QUEUE_H
#define EE_LLM_QUEUE_H

#include "base/status.h"

#include <pthread.h>

/* The most that a call can take. */
typedef struct ee_demand {
    int64_t tokens;
    double money;
} ee_demand;

/* Starts zeroed but for the first three. */
typedef struct ee_queue {
    _Atomic int64_t slots;
    _Atomic int64_t context; /* the tokens that the calls under way share; 0 for no limit */
    double cap;              /* on `spent`; 0 for none */
    double spent;

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    uint64_t tickets, admitted;
    int64_t running;
    ee_demand held;
    bool capped;
} ee_queue;

/* A call that could pass the cap is EE_LACKING (cost_cap_reached), once no other is under way, and
 * so is every later one. `stop` may be NULL. */
ee_status ee_queue_enter(ee_queue *queue, ee_demand demand, const _Atomic bool *stop);
void ee_queue_leave(ee_queue *queue, ee_demand demand, double money_spent);

#endif
