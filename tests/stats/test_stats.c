#include "base/mt19937.h"
#include "stats/stats.h"
#include "support/check.h"

#include <float.h>
#include <math.h>

TEST(the_best_result_is_the_floor) {
    double high[60];
    double low[60];
    for (size_t i = 0; i < EE_COUNT(high); i++) {
        high[i] = (double)i + 1;
        low[i] = -high[i];
    }
    ee_test_result result;
    for (size_t count = 0; count <= EE_COUNT(high); count++) {
        assert_ok(ee_wilcoxon(&result, high, count, 0.01));
        require(result.p == ee_wilcoxon_floor(count));
        require((result.low > 0) == (count >= 7));
        assert_ok(ee_permutation(&result, high, count, low, 3, 0, 0.01));
        require(result.p == ee_permutation_floor(count, 3));
    }
    require(ee_wilcoxon_floor(10) == 1.0 / 1024);
    require(ee_permutation_floor(5, 5) == 1.0 / 252);
    require(ee_permutation_floor(1000000, 1000000) == DBL_MIN);
}

TEST(limits_are_refused_and_p_never_reaches_zero) {
    static double ones[EE_WILCOXON_LIMIT + 1];
    for (size_t i = 0; i < EE_COUNT(ones); i++) {
        ones[i] = 1;
    }
    ee_test_result result;
    assert_ok(ee_wilcoxon(&result, ones, EE_WILCOXON_LIMIT, 0.01));
    require(result.p == DBL_MIN && ee_wilcoxon_floor(EE_WILCOXON_LIMIT) == DBL_MIN);
    assert_refused(ee_wilcoxon(&result, ones, EE_COUNT(ones), 0.01), EE_BAD_INPUT,
                   "sample_too_large");
    require(ee_permutation_fits(22, 22) && ee_permutation_fits(10, 25));
    require(ee_permutation_fits(5, 60) && ee_permutation_fits(1000, 2));
    assert_refused(ee_permutation(&result, ones, 22, ones, 23, 0, 0.01), EE_BAD_INPUT,
                   "sample_too_large");
}

TEST(differences_that_are_equal_but_for_rounding_tie) {
    const double rounded[] = {0.3 - 0.2, 0.1 - 0.2, 0.8 - 0.7, 0.5, 0};
    const double exact[] = {1, -1, 1, 5, 0};
    ee_test_result a;
    ee_test_result b;
    require(rounded[0] != -rounded[1]);
    assert_ok(ee_wilcoxon(&a, rounded, EE_COUNT(rounded), 0.01));
    assert_ok(ee_wilcoxon(&b, exact, EE_COUNT(exact), 0.01));
    require(a.p == b.p && a.statistic == b.statistic);
}

TEST(the_size_of_values_changes_no_p_value) {
    const double scales[] = {1, DBL_MAX / 8, DBL_MIN, DBL_TRUE_MIN};
    for (size_t i = 0; i < EE_COUNT(scales); i++) {
        const double s = scales[i];
        const double a[] = {7 * s, 6 * s, 5 * s, 4 * s, -2 * s};
        const double b[] = {s, 2 * s, 3 * s, -3 * s};
        ee_test_result result;
        assert_ok(ee_wilcoxon(&result, a, EE_COUNT(a), 0.1));
        require(result.p == 2.0 / 32 && isfinite(result.low) && isfinite(result.effect));
        assert_ok(ee_permutation(&result, a, 4, b, 4, 0, 0.1));
        require(result.p == 1.0 / 70 && isfinite(result.low) && isfinite(result.effect));
    }
}

enum {
    STUDIES = 4000,
    REPLICATES = 6,
    BLOCKS = 10
};

/* Skewed, as the scores of training runs are. */
static double training_luck(ee_mt19937 *generator) {
    const double draw = ee_mt19937_uniform(generator);
    return draw * draw * draw;
}

typedef struct greens {
    int by_replicate;
    int by_block;
} greens;

/* Each study trains two methods several times and plays every checkpoint on the same blocks. */
static greens simulate(double advantage, double alpha) {
    ee_mt19937 generator;
    ee_mt19937_seed(&generator, 1);
    greens found = {0};
    for (int study = 0; study < STUDIES; study++) {
        double means[2][REPLICATES] = {{0}};
        double first_checkpoints[BLOCKS] = {0};
        for (int run = 0; run < 2 * REPLICATES; run++) {
            const int method = run % 2;
            const double skill = training_luck(&generator) + (method ? 0 : advantage);
            for (int block = 0; block < BLOCKS; block++) {
                const double score = skill + 0.2 * ee_mt19937_uniform(&generator);
                means[method][run / 2] += score / BLOCKS;
                first_checkpoints[block] += run >= 2 ? 0 : method ? -score : score;
            }
        }
        ee_test_result result;
        assert_ok(ee_permutation(&result, means[0], REPLICATES, means[1], REPLICATES, 0, alpha));
        found.by_replicate += result.p <= alpha;
        assert_ok(ee_wilcoxon(&result, first_checkpoints, BLOCKS, alpha));
        found.by_block += result.p <= alpha;
    }
    print_message("advantage %g: of %d studies, %d green by replicate, %d by block\n", advantage,
                  STUDIES, found.by_replicate, found.by_block);
    return found;
}

TEST(equal_methods_go_green_within_alpha_only_when_tested_by_replicate) {
    const double alpha = 0.05;
    const double allowed = STUDIES * alpha + 3 * sqrt(STUDIES * alpha * (1 - alpha));
    const greens equal = simulate(0, alpha);
    require(equal.by_replicate <= allowed);
    require(equal.by_block > allowed);
    require(simulate(0.6, alpha).by_replicate > STUDIES * 0.8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_result_is_the_floor),
        cmocka_unit_test(limits_are_refused_and_p_never_reaches_zero),
        cmocka_unit_test(differences_that_are_equal_but_for_rounding_tie),
        cmocka_unit_test(the_size_of_values_changes_no_p_value),
        cmocka_unit_test(equal_methods_go_green_within_alpha_only_when_tested_by_replicate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
