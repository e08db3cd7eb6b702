#include "agents/relational/lessons.h"

#include "agents/board/stored.h"

enum {
    SURE = 3,         /* episodes that settle a question */
    SAFE_PERCENT = 85 /* of the outcomes that were not NOOP */
};

static ee_status fail_too_large(void) {
    return ee_fail(EE_BAD_INPUT, "memory_too_large",
                   "a relational memory counts up to %d episodes; use fewer",
                   EE_LESSONS_COUNT_LIMIT);
}

ee_status ee_lessons_add(ee_lessons *lessons, uint8_t traits, ee_act act, ee_outcome outcome,
                         uint32_t times) {
    ee_count *count = &lessons->counts[act][traits];
    if (times > EE_LESSONS_COUNT_LIMIT - count->outcomes[outcome]) {
        return fail_too_large();
    }
    count->outcomes[outcome] += times;
    count->total += times;
    return EE_OK;
}

ee_status ee_lessons_merge(ee_memory *memory, const ee_memory *other) {
    ee_lessons *lessons = (ee_lessons *)memory;
    const ee_lessons *more = (const ee_lessons *)other;
    if (lessons->episodes + more->episodes > EE_LESSONS_COUNT_LIMIT) {
        return fail_too_large();
    }
    lessons->episodes += more->episodes;
    lessons->deaths += more->deaths;
    for (int act = 0; act < EE_ACT_COUNT; act++) {
        for (int traits = 0; traits < EE_TRAIT_SETS; traits++) {
            for (int outcome = 0; outcome < EE_OUTCOME_COUNT; outcome++) {
                EE_TRY(ee_lessons_add(lessons, traits, act, outcome,
                                      more->counts[act][traits].outcomes[outcome]));
            }
        }
    }
    return EE_OK;
}

typedef struct balance {
    uint64_t helped, harmed;
} balance;

static balance balance_of(const ee_count *count) {
    const uint32_t harmed = count->outcomes[EE_OUTCOME_HURT];
    return (balance){count->total - harmed - count->outcomes[EE_OUTCOME_NOOP], harmed};
}

static bool is_safe(balance evidence) {
    return 100 * evidence.helped >= SAFE_PERCENT * (evidence.helped + evidence.harmed);
}

static ee_promise judge_known(const ee_count *count, ee_act act) {
    const balance evidence = balance_of(count);
    const uint64_t passed = count->outcomes[EE_OUTCOME_PASS];
    if (act == EE_ACT_ENTER && passed >= SURE && passed == count->total) {
        return EE_PROMISE_GROUND;
    }
    if (is_safe(evidence)) {
        return evidence.helped ? EE_PROMISE_SAFE : EE_PROMISE_FUTILE;
    }
    if (evidence.helped > evidence.harmed) {
        return EE_PROMISE_RISKY;
    }
    return evidence.harmed < evidence.helped + SURE ? EE_PROMISE_DARING : EE_PROMISE_BARRED;
}

/* Likeness can raise a suspicion, but never makes a thing safe. */
static ee_promise judge_by_likeness(const ee_count counts[EE_TRAIT_SETS], uint8_t traits) {
    balance nearest = {0};
    int least = EE_TRAIT_COUNT;
    for (int other = 0; other < EE_TRAIT_SETS; other++) {
        const int distance = counts[other].total ? __builtin_popcount(other ^ traits) : INT32_MAX;
        if (distance <= least) {
            const balance evidence = balance_of(&counts[other]);
            nearest.helped = evidence.helped + (distance == least ? nearest.helped : 0);
            nearest.harmed = evidence.harmed + (distance == least ? nearest.harmed : 0);
            least = distance;
        }
    }
    if (is_safe(nearest)) {
        return EE_PROMISE_NEW;
    }
    return nearest.helped > nearest.harmed ? EE_PROMISE_RISKY : EE_PROMISE_SUSPECT;
}

ee_promise ee_lessons_judge(const ee_lessons *lessons, uint8_t traits, ee_act act) {
    const ee_count *count = &lessons->counts[act][traits];
    return count->total ? judge_known(count, act) : judge_by_likeness(lessons->counts[act], traits);
}

static void describe_thing(ee_buffer *out, int traits) {
    static const char *const ranks[] = {"", ", the smallest", ", the largest", ", of middle size"};
    ee_buffer_printf(out, "a %s thing of %s", traits & EE_TRAIT_MOVES ? "moving" : "still",
                     traits & EE_TRAIT_LONE ? "one cell" : "several cells");
    if (traits & EE_TRAIT_UNDERFOOT) {
        ee_buffer_text(out, ", underfoot at the start");
    }
    if (traits & (EE_TRAIT_ENCLOSES | EE_TRAIT_ON_EDGE)) {
        ee_buffer_text(out, traits & EE_TRAIT_ENCLOSES ? ", around the board" : ", on the edge");
    }
    ee_buffer_text(out, ranks[traits / EE_TRAIT_HAS_LARGER]);
}

ee_status ee_lessons_explain(const ee_lessons *lessons, json_t *rules) {
    static const char *const verdicts[] = {
        [EE_PROMISE_GROUND] = "walk on it",
        [EE_PROMISE_SAFE] = "try it first",
        [EE_PROMISE_FUTILE] = "nothing happens",
        [EE_PROMISE_RISKY] = "risky, so try it last",
        [EE_PROMISE_DARING] = "avoid it, except to learn",
        [EE_PROMISE_BARRED] = "never",
    };
    for (int act = 0; act < EE_ACT_COUNT; act++) {
        for (int traits = 0; traits < EE_TRAIT_SETS; traits++) {
            const ee_count *count = &lessons->counts[act][traits];
            if (count->total == 0) {
                continue;
            }
            EE_AUTO(ee_buffer_free) ee_buffer thing = {0};
            describe_thing(&thing, traits);
            EE_TRY(ee_buffer_status(&thing));
            EE_TRY(ee_rules_add(rules, act, thing.data,
                                verdicts[ee_lessons_judge(lessons, traits, act)], count));
        }
    }
    return EE_OK;
}
