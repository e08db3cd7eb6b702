#include "agents/diagnoser/interpreter.h"

#include "base/mt19937.h"

/* The most labels and the most hypotheses that an outcome of a probe leaves. */
typedef struct worst_case {
    uint32_t labels, hypotheses;
} worst_case;

ee_strategy ee_strategy_for_case(const ee_strategy *strategy, uint64_t seed) {
    ee_strategy drawn = *strategy;
    if (strategy->choice == EE_CHOOSE_SHUFFLED) {
        ee_mt19937 generator;
        ee_mt19937_seed(&generator, seed);
        uint8_t *order = drawn.policy.order;
        for (size_t i = drawn.policy.count - 1U; i > 0; i--) {
            const size_t j = ee_mt19937_below(&generator, i + 1);
            const uint8_t moved = order[i];
            order[i] = order[j];
            order[j] = moved;
        }
    }
    return drawn;
}

bool ee_probe_safe(const ee_probe *probe, const ee_hypotheses *hypotheses) {
    ee_forecast forecast = {0};
    for (const char *move = probe->moves; *move; move++) {
        ee_forecast_step(&forecast, *move - '0');
        if (!ee_hypotheses_survive(hypotheses, &forecast)) {
            return false;
        }
    }
    return true;
}

static bool is_open(const ee_inquiry *inquiry) {
    const unsigned labels = ee_hypotheses_labels(&inquiry->hypotheses);
    return (labels & (labels - 1)) != 0;
}

static bool qualifies(const ee_inquiry *inquiry, const ee_policy *policy, int number) {
    const ee_probe *probe = &policy->probes[number];
    return (policy->enabled & ~inquiry->used) >> number & 1 &&
           inquiry->spent + ee_probe_length(probe) <= policy->budget &&
           ee_probe_safe(probe, &inquiry->hypotheses);
}

unsigned ee_inquiry_options(const ee_inquiry *inquiry, const ee_policy *policy) {
    unsigned options = 0;
    for (int number = is_open(inquiry) ? policy->count : 0; number-- > 0;) {
        options |= (unsigned)qualifies(inquiry, policy, number) << number;
    }
    return options;
}

int ee_inquiry_first(const ee_inquiry *inquiry, const ee_policy *policy) {
    const int places = is_open(inquiry) ? policy->count : 0;
    for (int place = 0; place < places; place++) {
        if (qualifies(inquiry, policy, policy->order[place])) {
            return policy->order[place];
        }
    }
    return -1;
}

static void find_worst(worst_case *worst, const ee_hypotheses *hypotheses, ee_forecast forecast,
                       const char *moves) {
    if (!*moves) {
        const uint32_t labels = (uint32_t)__builtin_popcount(ee_hypotheses_labels(hypotheses));
        const uint32_t count = ee_hypotheses_count(hypotheses);
        worst->labels = labels > worst->labels ? labels : worst->labels;
        worst->hypotheses = count > worst->hypotheses ? count : worst->hypotheses;
        return;
    }
    ee_forecast_step(&forecast, *moves - '0');
    ee_hypotheses outcomes[EE_OUTCOME_LIMIT];
    const size_t count = ee_hypotheses_split(outcomes, hypotheses, &forecast);
    for (size_t i = 0; i < count; i++) {
        find_worst(worst, &outcomes[i], forecast, moves + 1);
    }
}

static int most_informative(const ee_inquiry *inquiry, const ee_policy *policy) {
    uint64_t least = UINT64_MAX;
    int best = -1;
    for (unsigned options = ee_inquiry_options(inquiry, policy); options; options &= options - 1) {
        const int number = __builtin_ctz(options);
        const ee_probe *probe = &policy->probes[number];
        worst_case worst = {0};
        find_worst(&worst, &inquiry->hypotheses, (ee_forecast){0}, probe->moves);
        const uint64_t rank = (uint64_t)worst.labels << 40 | (uint64_t)worst.hypotheses << 8 |
                              (uint64_t)ee_probe_length(probe);
        if (rank < least) {
            least = rank;
            best = number;
        }
    }
    return best;
}

int ee_inquiry_next(const ee_inquiry *inquiry, const ee_strategy *strategy) {
    return strategy->choice == EE_CHOOSE_ACTIVE ? most_informative(inquiry, &strategy->policy)
                                                : ee_inquiry_first(inquiry, &strategy->policy);
}

void ee_inquiry_charge(ee_inquiry *inquiry, const ee_policy *policy, int probe) {
    inquiry->used |= (uint8_t)(1U << probe);
    inquiry->spent += (uint8_t)ee_probe_length(&policy->probes[probe]);
}
