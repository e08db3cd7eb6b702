#include "studies/dream/replay.h"

#include <stdlib.h>

typedef struct ee_replay_member {
    const ee_policy *policy;
    size_t given_at;
    /* run_end[n] is the first later member that differs from this one in its first n places, or in
     * anything but its order. */
    size_t run_end[EE_POLICY_PROBES + 1];
    /* How its tally differs from the member's before it, so that a whole run is credited at once.
     * The unsigned sums wrap round to the right totals. */
    ee_replay_tally change;
} member;

/* Where a case stands, and what it took to get there. */
typedef struct progress {
    ee_inquiry inquiry;
    size_t key;
    ee_replay_tally tally;
} progress;

static void query(progress *at, const ee_archive_batch *batch, size_t index,
                  const ee_policy *policy, int probe) {
    at->key = ee_archive_key(batch, at->key, policy, probe);
    at->tally.queries++;
    ee_inquiry_charge(&at->inquiry, policy, probe);
    const ee_recording *recording = ee_archive_find(batch, index, at->key);
    if (recording) {
        ee_recording_apply(&at->inquiry.hypotheses, recording, &policy->probes[probe]);
        at->tally.steps += (uint32_t)ee_probe_length(&policy->probes[probe]);
    }
}

ee_replayed_case ee_replay_case(const ee_archive_batch *batch, size_t index,
                                const ee_strategy *strategy, uint64_t seed) {
    const ee_strategy drawn = ee_strategy_for_case(strategy, seed);
    progress at = {{batch->calibrated[index]}};
    for (int probe; (probe = ee_inquiry_next(&at.inquiry, &drawn)) >= 0;) {
        query(&at, batch, index, &drawn.policy, probe);
    }
    return (ee_replayed_case){at.inquiry.hypotheses, at.tally.steps};
}

static int by_bytes(const void *a, const void *b) {
    return memcmp(((const member *)a)->policy, ((const member *)b)->policy, sizeof(ee_policy));
}

ee_status ee_replay_set_open(ee_replay_set *out, const ee_policy *policies, size_t count) {
    *out = (ee_replay_set){count};
    EE_NEW(out->members, count + 1);
    member *members = out->members;
    for (size_t i = 0; i < count; i++) {
        members[i] = (member){&policies[i], i};
    }
    qsort(members, count, sizeof(member), by_bytes);
    for (size_t i = count; i-- > 0;) {
        for (size_t places = 0; places <= EE_POLICY_PROBES; places++) {
            const bool alike = i + 1 < count && memcmp(members[i].policy, members[i + 1].policy,
                                                       offsetof(ee_policy, order) + places) == 0;
            members[i].run_end[places] = alike ? members[i + 1].run_end[places] : i + 1;
        }
    }
    return EE_OK;
}

void ee_replay_set_free(ee_replay_set *set) {
    free(set->members);
    *set = (ee_replay_set){0};
}

static void add_tally(ee_replay_tally *sum, const ee_replay_tally *tally, uint32_t times) {
    sum->resolved += times * tally->resolved;
    sum->steps += times * tally->steps;
    sum->queries += times * tally->queries;
}

/* A policy on its own need not know what else is safe. */
static unsigned options_of(const member *members, size_t first, size_t end,
                           const ee_inquiry *inquiry) {
    if (end - first > 1) {
        return ee_inquiry_options(inquiry, members[first].policy);
    }
    const int probe = ee_inquiry_first(inquiry, members[first].policy);
    return probe < 0 ? 0 : 1U << probe;
}

/* Plays a case on for the members from `first` up to `end`, which differ only in their order and
 * have asked for the same probes so far. */
static void play(member *members, size_t first, size_t end, const ee_archive_batch *batch,
                 size_t index, progress *at) {
    const unsigned options = options_of(members, first, end, &at->inquiry);
    if (!options) {
        at->tally.resolved = ee_hypotheses_answer(&at->inquiry.hypotheses) != EE_LABEL_UNKNOWN;
        add_tally(&members[first].change, &at->tally, 1);
        add_tally(&members[end].change, &at->tally, UINT32_MAX);
        return;
    }
    while (first < end) {
        const ee_policy *policy = members[first].policy;
        int place = 0;
        while (!(options >> policy->order[place] & 1)) {
            place++;
        }
        /* With one option, every order takes it. */
        const size_t alike = members[first].run_end[options & (options - 1) ? place + 1 : 0];
        const size_t next = alike < end ? alike : end;
        progress after = *at;
        query(&after, batch, index, policy, policy->order[place]);
        play(members, first, next, batch, index, &after);
        first = next;
    }
}

void ee_replay_batch(ee_replay_tally *out, ee_replay_set *set, const ee_archive_batch *batch) {
    member *members = set->members;
    for (size_t first = 0; first < set->count; first = members[first].run_end[0]) {
        for (size_t index = 0; index < batch->count; index++) {
            play(members, first, members[first].run_end[0], batch, index,
                 &(progress){{batch->calibrated[index]}});
        }
    }
    ee_replay_tally sum = {0};
    for (size_t i = 0; i < set->count; i++) {
        add_tally(&sum, &members[i].change, 1);
        members[i].change = (ee_replay_tally){0};
        out[members[i].given_at] = sum;
    }
}
