#include "stats/betting.h"

#include "stats/counting.h"

#include <math.h>

/* Each bet stakes a fixed share of its own wealth. The best stake is about the gap over the
 * variance, and one over twice that loses, so small gaps need the small stakes. They start with
 * only an eighth of the wealth, which is what they cost the large gaps. */
static const struct {
    double stake, wealth;
} BETS[EE_BETS] = {{0.95, 14}, {0.75, 14}, {0.5, 14},   {0.35, 14},  {0.25, 14},
                   {0.18, 14}, {0.12, 14}, {0.08, 14},  {0.04, 6},   {0.02, 4},
                   {0.01, 2},  {0.005, 2}, {0.0025, 1}, {0.00125, 1}};
static const double FIRST_WEALTH = 128;

static const double MOST_RETURN = 0x1p200;
static const double RESCALED_BEYOND = 0x1p500;
static const int HALVINGS = 52;

ee_bettor ee_bettor_start(ee_betting_null null) {
    ee_bettor bettor = {.null = null, .p = 1};
    for (size_t i = 0; i < EE_BETS; i++) {
        bettor.wealth[i] = BETS[i].wealth;
    }
    return bettor;
}

static bool is_within(const ee_betting_null *null, double value) {
    return null->lowest - value <= null->tolerance && value - null->highest <= null->tolerance;
}

/* What a stake of 1 gains: at least -1, and under the null at most 0 on average. It only falls as
 * the null mean rises, so p only rises. Halves keep the widest bounds finite. */
static double gain(const ee_betting_null *null, double value) {
    const double height = fmin(fmax(value, null->lowest), null->highest) / 2 - null->lowest / 2;
    const double price = null->mean / 2 - null->lowest / 2 + null->tolerance / 2;
    if (price <= 0) {
        return height > price ? MOST_RETURN : 0;
    }
    return fmin(height / price, MOST_RETURN) - 1;
}

static double scaled(double wealth, int64_t exponent) {
    if (exponent < -(int64_t)2 * DBL_MAX_EXP) {
        return 0;
    }
    return exponent ? ldexp(wealth, (int)exponent) : wealth;
}

void ee_bettor_add(ee_bettor *bettor, double value) {
    if (bettor->voided || !is_within(&bettor->null, value)) {
        bettor->voided = true;
        bettor->p = 1;
        return;
    }
    if (bettor->p == DBL_MIN) {
        return;
    }
    const double gained = gain(&bettor->null, value);
    double total = 0;
    for (size_t i = 0; i < EE_BETS; i++) {
        double wealth = bettor->wealth[i] * (1 + BETS[i].stake * gained);
        if (wealth > RESCALED_BEYOND || wealth < 1 / RESCALED_BEYOND) {
            int exponent;
            wealth = frexp(wealth, &exponent);
            bettor->exponents[i] += exponent;
        }
        bettor->wealth[i] = wealth;
        total += scaled(wealth / FIRST_WEALTH, bettor->exponents[i]);
    }
    if (total > 1) {
        bettor->p = fmin(bettor->p, ee_as_p(1 / total));
    }
}

/* The values, or with a sign of -1 their mirror image. */
typedef struct sample {
    const double *values;
    size_t count;
    double sign;
} sample;

static bool rejects(const sample *data, ee_betting_null null, double alpha) {
    ee_bettor bettor = ee_bettor_start(null);
    for (size_t i = 0; i < data->count && bettor.p > alpha; i++) {
        ee_bettor_add(&bettor, data->sign * data->values[i]);
    }
    return bettor.p <= alpha;
}

/* The largest null mean that is rejected, or the lowest bound. Starting from the tested mean keeps
 * rounding from setting the bound against the test. */
static double lower_bound(const sample *data, ee_betting_null null, double alpha) {
    double rejected = null.lowest;
    double kept = null.highest;
    for (int i = 0; i <= HALVINGS; i++) {
        if (rejects(data, null, alpha)) {
            rejected = fmax(rejected, null.mean);
        } else {
            kept = fmin(kept, null.mean);
        }
        null.mean = rejected / 2 + kept / 2;
    }
    return fmin(rejected, kept);
}

bool ee_betting(ee_test_result *out, const double *values, size_t count, ee_betting_null null,
                double alpha) {
    ee_bettor bettor = ee_bettor_start(null);
    double total = 0; /* scaled by a power of two, which keeps it finite */
    const double scale = fmax(fabs(null.lowest), fabs(null.highest)) > 0x1p900 ? 0x1p-64 : 1;
    for (size_t i = 0; i < count; i++) {
        ee_bettor_add(&bettor, values[i]);
        total += values[i] * scale;
    }
    const double mean = count ? total / (double)count / scale : 0;
    *out = (ee_test_result){bettor.p, 1 / bettor.p, mean, -INFINITY, INFINITY};
    if (bettor.voided) {
        return false;
    }
    const ee_betting_null mirrored = {-null.highest, -null.lowest, -null.mean, null.tolerance};
    out->low = lower_bound(&(sample){values, count, 1}, null, alpha);
    out->high = 0 - lower_bound(&(sample){values, count, -1}, mirrored, alpha);
    return true;
}

double ee_betting_floor(size_t count, ee_betting_null null) {
    ee_bettor bettor = ee_bettor_start(null);
    for (size_t i = 0; i < count && bettor.p > DBL_MIN; i++) {
        ee_bettor_add(&bettor, null.highest);
    }
    return bettor.p;
}
