/* Whether a claim's tests have enough units to pass at all. */
#include "protocol/claims.h"
#include "stats/stats.h"

size_t ee_requirement_units(const ee_protocol *protocol, const ee_requirement *test) {
    return test->unit == EE_UNIT_WORLD ? test->world_count : protocol->blocks;
}

static double smallest_p(const ee_requirement *test, size_t units) {
    if (test->unit != EE_UNIT_REPLICATE) {
        return ee_wilcoxon_floor(units);
    }
    return ee_permutation_floor(units, test->control->replicated ? units : 1);
}

static ee_status refuse(const ee_protocol *protocol, const ee_claim *claim,
                        const ee_requirement *test, double floor, size_t tests) {
    const double level = protocol->alpha / (double)tests;
    size_t needed = 1;
    while (needed < EE_WILCOXON_LIMIT && smallest_p(test, needed) > level) {
        needed++;
    }
    const char *unit = ee_unit_words[test->unit];
    const bool replicates = test->unit == EE_UNIT_REPLICATE;
    return ee_fail(
        EE_BAD_INPUT, ee_path_of("too_few_%ss", unit).text,
        "the claim \"%s\" could never pass: with %zu %s(s) the smallest p-value is %.3g, "
        "and alpha %g over %zu test(s) asks for %.3g; it needs at least %zu %ss%s",
        claim->name, replicates ? test->arm->player_count : ee_requirement_units(protocol, test),
        unit, floor, protocol->alpha, tests, level, needed, unit,
        replicates && test->control->replicated ? " in each arm" : "");
}

static ee_status best_case(double *floor, const ee_protocol *protocol, const ee_requirement *test) {
    const size_t units = ee_requirement_units(protocol, test);
    const size_t ours = test->arm->player_count;
    const size_t theirs = test->control->player_count;
    const bool replicates = test->unit == EE_UNIT_REPLICATE;
    if (replicates && !ee_permutation_fits(ours, theirs)) {
        return ee_fail(EE_BAD_INPUT, "test_too_large",
                       "the exact test cannot count %zu replicates against %zu; use at most %d in "
                       "each arm",
                       ours, theirs, EE_PERMUTATION_LIMIT);
    }
    if (!replicates && units > EE_WILCOXON_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "test_too_large",
                       "the exact test takes at most %d blocks; use fewer, with more episodes each",
                       EE_WILCOXON_LIMIT);
    }
    *floor = replicates ? ee_permutation_floor(ours, theirs) : ee_wilcoxon_floor(units);
    return EE_OK;
}

ee_status ee_claim_check_power(const ee_protocol *protocol, const ee_claim *claim) {
    double floors[EE_REQUIREMENT_LIMIT] = {0};
    size_t positions[EE_REQUIREMENT_LIMIT];
    bool holds[EE_REQUIREMENT_LIMIT];
    size_t tests = 0;
    for (size_t i = 0; i < claim->count; i++) {
        holds[i] = true;
        if (claim->requirements[i].kind == EE_REQUIRE_TEST) {
            EE_TRY(best_case(&floors[tests], protocol, &claim->requirements[i]));
            positions[tests++] = i;
        }
    }
    bool rejected[EE_REQUIREMENT_LIMIT];
    double adjusted[EE_REQUIREMENT_LIMIT];
    ee_holm(rejected, adjusted, floors, tests, ee_claims_level(protocol, protocol->format));
    size_t weakest = 0;
    for (size_t i = 0; i < tests; i++) {
        holds[positions[i]] = rejected[i];
        weakest = floors[i] > floors[weakest] ? i : weakest;
    }
    if (tests == 0 || ee_claim_holds(claim, holds)) {
        return EE_OK;
    }
    return refuse(protocol, claim, &claim->requirements[positions[weakest]], floors[weakest],
                  tests);
}

ee_status ee_claim_list_floors(json_t *list, const ee_protocol *protocol, const ee_claim *claim) {
    for (size_t i = 0; i < claim->count; i++) {
        const ee_requirement *test = &claim->requirements[i];
        if (test->kind == EE_REQUIRE_TEST) {
            double floor;
            EE_TRY(best_case(&floor, protocol, test));
            EE_TRY(ee_json_push(list,
                                json_pack("{s:s, s:s, s:s, s:s, s:s, s:f}", "claim", claim->name,
                                          "metric", protocol->columns[test->column], "arm",
                                          test->arm->name, "than", test->control->name, "unit",
                                          ee_unit_words[test->unit], "smallest_p_value", floor)));
        }
    }
    return EE_OK;
}
