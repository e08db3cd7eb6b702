#include "agents/explorer/beliefs.h"

#include <inttypes.h>
#include <stdio.h>

void ee_beliefs_free(ee_beliefs *beliefs) {
    ee_counts_free(&beliefs->tally);
    ee_counts_free(&beliefs->tossed);
}

void ee_beliefs_start(ee_beliefs *beliefs, uint64_t seed) {
    ee_counts_clear(&beliefs->tally);
    ee_counts_clear(&beliefs->tossed);
    beliefs->seed = seed;
}

static uint32_t triple(ee_attempt attempt) {
    return ee_triple(attempt.subject, attempt.act, attempt.hand);
}

static ee_outcome toss(const ee_beliefs *beliefs, ee_attempt attempt) {
    char text[48];
    const int size = snprintf(text, sizeof text, "%" PRIu64 "|%d|%s|%d", beliefs->seed,
                              attempt.subject, ee_act_names[attempt.act], attempt.hand);
    const ee_digest digest = ee_sha256(text, (size_t)size);
    const uint32_t draw = (uint32_t)(ee_digest_u64(&digest) >> 32) % 1000;
    if (draw < beliefs->hurt_per_mille) {
        return EE_OUTCOME_HURT;
    }
    return draw < beliefs->hurt_per_mille + beliefs->noop_per_mille ? EE_OUTCOME_NOOP
                                                                    : EE_OUTCOME_PASS;
}

static ee_outcome veto(ee_beliefs *beliefs, ee_attempt attempt) {
    const ee_count *known = ee_counts_find(&beliefs->tossed, triple(attempt));
    const ee_outcome outcome = known ? ee_count_commonest(known) : toss(beliefs, attempt);
    if (!known) {
        /* With no room to note it, the same hash is worked out again. */
        (void)ee_counts_add(&beliefs->tossed, triple(attempt), outcome, 1);
    }
    return outcome == EE_OUTCOME_PASS ? EE_OUTCOME_UNKNOWN : outcome;
}

static ee_outcome advice(ee_beliefs *beliefs, ee_attempt attempt) {
    if (beliefs->vetoes) {
        return veto(beliefs, attempt);
    }
    if (!beliefs->memory || (beliefs->ignore_movers && attempt.signature & EE_SIGNATURE_MOVER)) {
        return EE_OUTCOME_UNKNOWN;
    }
    return ee_roles_answer(beliefs->memory, beliefs->convincing, attempt);
}

ee_belief ee_beliefs_get(ee_beliefs *beliefs, const ee_scene *scene, uint8_t id, ee_act act,
                         uint8_t hand) {
    const ee_attempt attempt = {id, scene->things[id].signature, act, hand};
    const ee_count *count = ee_counts_find(&beliefs->tally, triple(attempt));
    return count ? (ee_belief){ee_count_commonest(count), true}
                 : (ee_belief){advice(beliefs, attempt), false};
}
