/* Answers each JSON line {"test", ...} of standard input with one of results. */
#include "stats/aggregates.h"
#include "stats/betting.h"
#include "stats/binomial.h"
#include "stats/power.h"
#include "stats/stratified.h"
#include "support/check.h"

#include <stdio.h>

/* The lists of one request, one after another. */
static double pool[1 << 20];
static size_t pool_used;

static ee_run_scores numbers(const json_t *list) {
    double *values = pool + pool_used;
    pool_used += json_array_size(list);
    require(pool_used <= EE_COUNT(pool));
    for (size_t i = 0; i < json_array_size(list); i++) {
        values[i] = json_number_value(json_array_get(list, i));
    }
    return (ee_run_scores){values, json_array_size(list)};
}

static ee_run_scores list_at(const json_t *request, const char *key) {
    return numbers(json_object_get(request, key));
}

static double real_at(const json_t *request, const char *key) {
    return ee_json_real(request, key, 0);
}

static size_t count_at(const json_t *request, const char *key) {
    return (size_t)ee_json_int(request, key, 0);
}

static json_t *test_result(const ee_test_result *result) {
    return json_pack("{sf so so so so}", "p", result->p, "statistic",
                     ee_json_number(result->statistic), "effect", ee_json_number(result->effect),
                     "low", ee_json_number(result->low), "high", ee_json_number(result->high));
}

static json_t *joined(json_t *object, json_t *more) {
    require(json_object_update_new(object, more) == 0);
    return object;
}

static json_t *estimate(const ee_estimate *one) {
    return json_pack("[fff]", one->value, one->low, one->high);
}

static json_t *estimates(const ee_estimate *list, size_t count) {
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        assert_ok(ee_json_push(rows, estimate(&list[i])));
    }
    return rows;
}

static json_t *holm(const json_t *request) {
    const ee_run_scores p = list_at(request, "a");
    EE_AUTO_FREE bool *rejected = ee_alloc(p.count, sizeof(bool));
    EE_AUTO_FREE double *adjusted = ee_alloc(p.count, sizeof(double));
    require(rejected && adjusted);
    ee_holm(rejected, adjusted, p.scores, p.count, real_at(request, "alpha"));
    json_t *rows = json_array();
    for (size_t i = 0; i < p.count; i++) {
        assert_ok(ee_json_push(rows, json_pack("[bf]", rejected[i], adjusted[i])));
    }
    return rows;
}

static json_t *wilcoxon(const json_t *request) {
    const ee_run_scores a = list_at(request, "a");
    ee_test_result result;
    assert_ok(ee_wilcoxon(&result, a.scores, a.count, real_at(request, "alpha")));
    return test_result(&result);
}

static json_t *permutation(const json_t *request) {
    const ee_run_scores a = list_at(request, "a");
    const ee_run_scores b = list_at(request, "b");
    ee_test_result result;
    assert_ok(ee_permutation(&result, a.scores, a.count, b.scores, b.count, 0,
                             real_at(request, "alpha")));
    return test_result(&result);
}

/* "a" and "b" hold a list for each world. */
static ee_stratum *strata(size_t *count, const json_t *request) {
    *count = json_array_size(json_object_get(request, "a"));
    ee_stratum *worlds = ee_alloc(*count, sizeof *worlds);
    require(worlds);
    for (size_t i = 0; i < *count; i++) {
        const ee_run_scores a = numbers(json_array_get(json_object_get(request, "a"), i));
        const ee_run_scores b = numbers(json_array_get(json_object_get(request, "b"), i));
        worlds[i] =
            (ee_stratum){a.scores, b.scores, a.count, b.count, real_at(request, "tolerance")};
    }
    return worlds;
}

static json_t *stratified(const json_t *request) {
    size_t count;
    EE_AUTO_FREE ee_stratum *worlds = strata(&count, request);
    ee_test_result result;
    assert_ok(ee_stratified(&result, worlds, count));
    return joined(test_result(&result),
                  json_pack("{sb sf}", "exact", ee_stratified_is_exact(worlds, count), "floor",
                            ee_stratified_floor(worlds, count)));
}

static json_t *improvement(const json_t *request) {
    size_t count;
    EE_AUTO_FREE ee_stratum *worlds = strata(&count, request);
    ee_estimate chance;
    assert_ok(ee_improvement(&chance, worlds, count));
    return estimate(&chance);
}

static json_t *aggregates(const json_t *request) {
    const json_t *lists = json_object_get(request, "a");
    const size_t count = json_array_size(lists);
    const ee_run_scores thresholds = list_at(request, "thresholds");
    EE_AUTO_FREE ee_run_scores *worlds = ee_alloc(count, sizeof *worlds);
    EE_AUTO_FREE ee_estimate *found = ee_alloc(count + thresholds.count, sizeof *found);
    require(worlds && found);
    for (size_t i = 0; i < count; i++) {
        worlds[i] = numbers(json_array_get(lists, i));
    }
    ee_aggregates all = {.world_means = found,
                         .profile = found + count,
                         .thresholds = thresholds.scores,
                         .threshold_count = thresholds.count};
    assert_ok(ee_aggregate(&all, worlds, count));
    return json_pack("{so so so so so so}", "median", estimate(&all.median), "iqm",
                     estimate(&all.interquartile_mean), "mean", estimate(&all.mean),
                     "optimality_gap", estimate(&all.optimality_gap), "worlds",
                     estimates(found, count), "profile", estimates(all.profile, thresholds.count));
}

static json_t *binomial(const json_t *request) {
    const size_t episodes = count_at(request, "n");
    const double rate = real_at(request, "rate");
    const double alpha = real_at(request, "alpha");
    ee_test_result result;
    assert_ok(ee_binomial(&result, count_at(request, "k"), episodes, rate, alpha));
    return joined(test_result(&result),
                  json_pack("{sf}", "power",
                            ee_binomial_power(episodes, real_at(request, "truth"), rate, alpha)));
}

static json_t *paired_power(const json_t *request) {
    return json_real(ee_paired_power(count_at(request, "n"), real_at(request, "win"),
                                     real_at(request, "loss"), real_at(request, "alpha")));
}

static json_t *betting(const json_t *request) {
    const ee_run_scores a = list_at(request, "a");
    const ee_betting_null null = {real_at(request, "lowest"), real_at(request, "highest"),
                                  real_at(request, "mean"), real_at(request, "tolerance")};
    ee_test_result result;
    const bool valid = ee_betting(&result, a.scores, a.count, null, real_at(request, "alpha"));
    return joined(test_result(&result),
                  json_pack("{sb sf}", "valid", valid, "floor", ee_betting_floor(a.count, null)));
}

static const struct {
    const char *name;
    json_t *(*answer)(const json_t *request);
} TESTS[] = {{"holm", holm},
             {"wilcoxon", wilcoxon},
             {"permutation", permutation},
             {"stratified", stratified},
             {"improvement", improvement},
             {"aggregates", aggregates},
             {"binomial", binomial},
             {"paired_power", paired_power},
             {"betting", betting}};

int main(void) {
    json_t *request;
    while ((request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
        size_t test = 0;
        while (strcmp(TESTS[test].name, ee_json_text(request, "test", "")) != 0) {
            require(++test < EE_COUNT(TESTS));
        }
        pool_used = 0;
        json_auto_t *reply = TESTS[test].answer(request);
        json_decref(request);
        json_dumpf(reply, stdout, JSON_ENCODE_ANY);
        putchar('\n');
    }
    return 0;
}
