/* Replays one order, and then ranks all 720, over version 2's whole history. Prints JSON. */
#include "studies/dream/selection.h"
#include "support/bodies.h"

#include <stdio.h>
#include <time.h>

enum {
    ORDERS = 720,
    REPEATS = 15
};

static ee_policy order_at(size_t number) {
    ee_policy policy = ee_policy_fixed(EE_POLICY_SIX);
    for (size_t left = policy.count; left > 1; left--) {
        const size_t place = number % left;
        const uint8_t moved = policy.order[place];
        policy.order[place] = policy.order[left - 1];
        policy.order[left - 1] = moved;
        number /= left;
    }
    return policy;
}

/* The least processor time for scoring all orders, `together` at a time. */
static double seconds_to_score(ee_summary *out, ee_scorer *scorer, const ee_policy *orders,
                               size_t together, int repeats) {
    double least = 0;
    for (int repeat = 0; repeat < repeats; repeat++) {
        const clock_t start = clock();
        for (size_t i = 0; i < ORDERS; i += together) {
            assert_ok(ee_score_policies(out + i, scorer, orders + i, together));
        }
        const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        least = repeat == 0 || seconds < least ? seconds : least;
    }
    return least;
}

int main(void) {
    static ee_policy orders[ORDERS];
    static ee_summary alone[ORDERS];
    static ee_summary ranked[ORDERS];
    EE_AUTO(ee_archive_free) ee_archive archive = {ee_policy_fixed(EE_POLICY_SIX)};
    size_t cases = 0;
    for (size_t i = 0; i < 7; i++) {
        add_bodies(&archive, i < 4 ? INITIAL_HISTORY[i] : VERSION_2_EXAMS[i - 4]);
        cases += archive.batches[i].count;
    }
    for (size_t i = 0; i < ORDERS; i++) {
        orders[i] = order_at(i);
    }
    ee_scorer scorer = {&archive, archive.catalogue};
    const uint64_t steps_before = ee_archive_physics_steps(&archive);
    const double one = seconds_to_score(alone, &scorer, orders, 1, 2) / ORDERS;
    const double all = seconds_to_score(ranked, &scorer, orders, ORDERS, REPEATS);
    for (size_t i = 0; i < ORDERS; i++) {
        assert_memory_equal(&alone[i].score, &ranked[i].score, sizeof(ee_score));
    }
    printf("{\"cases\": %zu, \"one\": %g, \"all\": %g, \"physics_steps\": %llu}\n", cases, one, all,
           (unsigned long long)(ee_archive_physics_steps(&archive) - steps_before));
    return 0;
}
