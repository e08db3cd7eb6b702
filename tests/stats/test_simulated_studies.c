/* Seeded studies in which the null is true, so that every green is false, each beside one in which
 * it is not. */
#include "base/mt19937.h"
#include "stats/betting.h"
#include "stats/binomial.h"
#include "stats/stratified.h"
#include "support/check.h"

#include <math.h>

static const double ALPHA = 0.05;

enum {
    STUDIES = 2000,
    WORLDS = 6,
    MOST_RUNS = 5,
    EPISODES = 200,
    LOOKS = 1000
};

typedef bool study(ee_mt19937 *generator, double advantage);

static double share_green(const char *name, study *is_green, double advantage, int studies) {
    ee_mt19937 generator;
    ee_mt19937_seed(&generator, 1);
    int greens = 0;
    for (int i = 0; i < studies; i++) {
        greens += is_green(&generator, advantage);
    }
    print_message("%s, advantage %g: %d of %d green\n", name, advantage, greens, studies);
    return (double)greens / studies;
}

static void check_study(const char *name, study *is_green, double advantage) {
    const double allowed = ALPHA + 3 * sqrt(ALPHA * (1 - ALPHA) / STUDIES);
    require(share_green(name, is_green, 0, STUDIES) <= allowed);
    require(share_green(name, is_green, advantage, STUDIES / 10) > 0.8);
}

static double success(ee_mt19937 *generator, double rate) {
    return ee_mt19937_uniform(generator) < rate;
}

/* Skewed scores with ties, on a scale and in numbers that differ from world to world. */
static bool stratified(ee_mt19937 *generator, double advantage) {
    double scores[WORLDS][2][MOST_RUNS];
    ee_stratum worlds[WORLDS];
    for (size_t i = 0; i < WORLDS; i++) {
        for (size_t run = 0; run < (size_t)2 * MOST_RUNS; run++) {
            const double luck = ee_mt19937_uniform(generator);
            const double skill = luck * luck * luck + (run % 2 ? 0 : advantage);
            scores[i][run % 2][run / 2] = floor(skill * (double)(4 << i));
        }
        worlds[i] = (ee_stratum){scores[i][0], scores[i][1], 3 + i % 3, MOST_RUNS - i % 2};
    }
    ee_test_result result;
    assert_ok(ee_stratified(&result, worlds, WORLDS));
    return result.p <= ALPHA;
}

static bool binomial(ee_mt19937 *generator, double advantage) {
    size_t successes = 0;
    for (int i = 0; i < EPISODES; i++) {
        successes += (size_t)success(generator, 0.9 + advantage);
    }
    return ee_binomial_tail(successes, EPISODES, 0.9) <= ALPHA;
}

/* Looks after every block, and stops at the first green. */
static bool ever_green(ee_mt19937 *generator, double (*block)(ee_mt19937 *, double), double truth,
                       ee_betting_null null, int looks) {
    ee_bettor bettor = ee_bettor_start(null);
    for (int i = 0; i < looks && bettor.p > ALPHA; i++) {
        ee_bettor_add(&bettor, block(generator, truth));
    }
    return bettor.p <= ALPHA;
}

static double pair(ee_mt19937 *generator, double gap) {
    const double control = success(generator, 0.5);
    return success(generator, 0.5 + gap) - control;
}

static double rare_disaster(ee_mt19937 *generator, double mean) {
    return success(generator, (0.05 - mean) / 1.05) > 0 ? -1 : 0.05;
}

static bool betting_on_pairs(ee_mt19937 *generator, double advantage) {
    return ever_green(generator, pair, advantage, (ee_betting_null){-1, 1, 0}, LOOKS);
}

static bool betting_on_no_worse(ee_mt19937 *generator, double advantage) {
    return ever_green(generator, pair, advantage - 0.1, (ee_betting_null){-1, 1, -0.1}, LOOKS);
}

static bool betting_on_disasters(ee_mt19937 *generator, double advantage) {
    return ever_green(generator, rare_disaster, advantage, (ee_betting_null){-1, 1, 0}, LOOKS);
}

static bool betting_on_a_rate(ee_mt19937 *generator, double advantage) {
    return ever_green(generator, success, 0.9 + advantage, (ee_betting_null){0, 1, 0.9}, LOOKS);
}

static bool betting_at_length(ee_mt19937 *generator, double advantage) {
    return ever_green(generator, pair, advantage, (ee_betting_null){-1, 1, 0}, 200 * LOOKS);
}

TEST(false_greens_stay_within_alpha) {
    check_study("stratified", stratified, 0.3);
    check_study("binomial", binomial, 0.06);
}

TEST(they_do_so_with_a_look_after_every_block) {
    check_study("betting on pairs", betting_on_pairs, 0.1);
    check_study("betting on no worse", betting_on_no_worse, 0.1);
    check_study("betting on rare disasters", betting_on_disasters, 0.04);
    check_study("betting on a rate", betting_on_a_rate, 0.05);
}

TEST(the_small_stakes_find_a_small_gap) {
    require(share_green("betting at length", betting_at_length, 0.01, 20) > 0.8);
}

TEST(too_many_episodes_are_refused) {
    ee_test_result result;
    assert_ok(ee_binomial(&result, 1, EE_BINOMIAL_LIMIT, 0.5, ALPHA));
    assert_refused(ee_binomial(&result, 1, EE_BINOMIAL_LIMIT + 1, 0.5, ALPHA), EE_BAD_INPUT,
                   "sample_too_large");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_greens_stay_within_alpha),
        cmocka_unit_test(they_do_so_with_a_look_after_every_block),
        cmocka_unit_test(the_small_stakes_find_a_small_gap),
        cmocka_unit_test(too_many_episodes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
