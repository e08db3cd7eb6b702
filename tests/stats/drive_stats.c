/* Answers each JSON line {"test", "a", "b", "alpha"} of standard input with one of results. */
#include "stats/stats.h"
#include "support/check.h"

#include <stdio.h>

static double *numbers(const json_t *list) {
    double *values = ee_alloc(json_array_size(list), sizeof(double));
    require(values);
    for (size_t i = 0; i < json_array_size(list); i++) {
        values[i] = json_number_value(json_array_get(list, i));
    }
    return values;
}

static json_t *holm(const double *p, size_t count, double alpha) {
    EE_AUTO_FREE bool *rejected = ee_alloc(count, sizeof(bool));
    EE_AUTO_FREE double *adjusted = ee_alloc(count, sizeof(double));
    require(rejected && adjusted);
    ee_holm(rejected, adjusted, p, count, alpha);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        assert_ok(ee_json_push(rows, json_pack("[bf]", rejected[i], adjusted[i])));
    }
    return rows;
}

static json_t *answer(const json_t *request) {
    const char *test = ee_json_text(request, "test", "");
    const double alpha = ee_json_real(request, "alpha", 0);
    EE_AUTO_FREE double *a = numbers(json_object_get(request, "a"));
    EE_AUTO_FREE double *b = numbers(json_object_get(request, "b"));
    const size_t a_count = json_array_size(json_object_get(request, "a"));
    const size_t b_count = json_array_size(json_object_get(request, "b"));
    if (strcmp(test, "holm") == 0) {
        return holm(a, a_count, alpha);
    }
    ee_test_result result;
    assert_ok(strcmp(test, "wilcoxon") == 0
                  ? ee_wilcoxon(&result, a, a_count, alpha)
                  : ee_permutation(&result, a, a_count, b, b_count, alpha));
    return json_pack("{sf so so so so}", "p", result.p, "statistic",
                     ee_json_number(result.statistic), "effect", ee_json_number(result.effect),
                     "low", ee_json_number(result.low), "high", ee_json_number(result.high));
}

int main(void) {
    json_t *request;
    while ((request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
        json_auto_t *reply = answer(request);
        json_decref(request);
        json_dumpf(reply, stdout, 0);
        putchar('\n');
    }
    return 0;
}
