/* {"test": "wilcoxon"}: the signed-rank test over pairs of blocks or worlds. */
#include "claims/test.h"

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    const bool by_world = ee_json_is(self->entry, "unit", "world");
    EE_TRY(ee_test_check(self, protocol, by_world ? EE_UNIT_WORLD : EE_UNIT_BLOCK));
    if (ee_requirement_units(self, protocol) > EE_WILCOXON_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "test_too_large",
                       "the exact test takes at most %d blocks; use fewer, with more episodes each",
                       EE_WILCOXON_LIMIT);
    }
    return EE_OK;
}

static double floor_of(const ee_requirement *self, const ee_protocol *protocol, size_t units) {
    return ee_wilcoxon_floor(units ? units : ee_requirement_units(self, protocol));
}

/* Keeps the first of the units in which both arms played the very same episodes. */
static size_t drop_repeats(double *leads, const ee_sides *sides) {
    const uint64_t *ours = sides->ours.traces;
    const uint64_t *theirs = sides->theirs.traces;
    size_t kept = 0;
    for (size_t i = 0; i < sides->ours.units; i++) {
        size_t first = 0;
        while (ours[first] != ours[i] || theirs[first] != theirs[i]) {
            first++;
        }
        leads[kept] = leads[i];
        kept += first == i;
    }
    return kept;
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    const double alpha = ee_test_alpha(judging);
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_test_measure(&sides, out, judging));
    if (out->reason) {
        return EE_OK;
    }
    const size_t count = sides.ours.units;
    const double sign = ee_wants_more(self) ? 1 : -1;
    const double episodes =
        sides.ours.episodes / (double)count * sides.ours.players * sides.theirs.players;
    const ee_amount handicap = ee_amount_times(ee_amount_stated(-self->by), episodes);
    ee_amount amounts[EE_WILCOXON_LIMIT];
    double leads[EE_WILCOXON_LIMIT];
    for (size_t i = 0; i < count; i++) {
        amounts[i] = ee_amount_add(ee_amount_times(ee_sides_lead(&sides, i), sign), handicap);
        amounts[i].slack *= judging->format != EE_FORMAT_1;
    }
    ee_test_result result;
    EE_TRY(ee_amounts_settle(leads, amounts, count));
    EE_TRY(ee_wilcoxon(&result, leads, count, alpha));
    const size_t units = drop_repeats(leads, &sides);
    if (units < count) {
        /* To drop repeats must not help a claim, as it would where they are its losses. */
        ee_test_result distinct;
        EE_TRY(ee_wilcoxon(&distinct, leads, units, alpha));
        result = distinct.p >= result.p ? distinct : result;
    }
    out->test = ee_test_per_episode(result, sign * episodes, ee_test_shift(self));
    EE_TRY(ee_test_report(
        out, &(ee_test_summary){NULL, ee_test_shift(self), 1 - 2 * alpha, units, count - units}));
    return ee_sides_weigh(out, judging, 1, ee_test_shift(self));
}

const ee_requirement_kind ee_wilcoxon_test = {
    "wilcoxon", ee_test_fields, ee_comparison_fields, judge, check, ee_test_chart, floor_of};
