#include "llm/queue.h"

#include <time.h>

static bool can_pay(const ee_queue *queue, ee_demand demand) {
    return queue->cap == 0 || queue->spent + queue->held.money + demand.money <= queue->cap;
}

static bool has_room(const ee_queue *queue, ee_demand demand) {
    return queue->running < queue->slots && can_pay(queue, demand) &&
           (!queue->context || queue->held.tokens + demand.tokens <= queue->context);
}

static ee_status await_turn(ee_queue *queue, ee_demand demand, const _Atomic bool *stop) {
    const uint64_t ticket = queue->tickets++;
    while (!queue->capped &&
           (ticket != queue->admitted || (queue->running && !has_room(queue, demand)))) {
        if (stop && *stop) {
            return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while waiting for the model");
        }
        pthread_cond_timedwait(&queue->changed, &queue->mutex, &(struct timespec){time(NULL) + 2});
    }
    queue->capped = queue->capped || !can_pay(queue, demand);
    if (queue->capped) {
        return ee_fail(EE_LACKING, "cost_cap_reached",
                       "the run has cost %.6g, and the next call could pass its cap of %.6g; raise "
                       "\"max_cost\" in the provider file",
                       queue->spent, queue->cap);
    }
    queue->admitted++;
    queue->running++;
    queue->held.tokens += demand.tokens;
    queue->held.money += demand.money;
    return EE_OK;
}

ee_status ee_queue_enter(ee_queue *queue, ee_demand demand, const _Atomic bool *stop) {
    pthread_mutex_lock(&queue->mutex);
    const ee_status status = await_turn(queue, demand, stop);
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
    return status;
}

void ee_queue_leave(ee_queue *queue, ee_demand demand, double money_spent) {
    pthread_mutex_lock(&queue->mutex);
    queue->running--;
    queue->held.tokens -= demand.tokens;
    queue->held.money = queue->running ? queue->held.money - demand.money : 0;
    queue->spent += money_spent;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
}
