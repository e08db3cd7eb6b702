/* {"test": "permutation"}: the unpaired test over training runs. */
#include "claims/test.h"

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(ee_test_check(self, protocol, EE_UNIT_REPLICATE));
    if (!ee_permutation_fits(self->arm->player_count, self->control->player_count)) {
        return ee_fail(EE_BAD_INPUT, "test_too_large",
                       "the exact test cannot count %zu replicates against %zu; use at most %d in "
                       "each arm",
                       self->arm->player_count, self->control->player_count, EE_PERMUTATION_LIMIT);
    }
    return EE_OK;
}

static double floor_of(const ee_requirement *self, const ee_protocol *protocol, size_t units) {
    (void)protocol;
    if (units) {
        return ee_permutation_floor(units, self->control->replicated ? units : 1);
    }
    return ee_permutation_floor(self->arm->player_count, self->control->player_count);
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    const double alpha = ee_test_alpha(judging);
    const bool more = ee_wants_more(self);
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_test_measure(&sides, out, judging));
    if (out->reason) {
        return EE_OK;
    }
    double room[EE_PLAYER_LIMIT];
    ee_runs both[2];
    ee_test_list_runs(both, room, self, &sides, 0);
    const double slack = judging->format == EE_FORMAT_1 ? 0 : both[0].slack + both[1].slack;
    ee_test_result result;
    EE_TRY(ee_permutation(&result, both[!more].totals, both[!more].count, both[more].totals,
                          both[more].count, slack, alpha));
    out->test =
        ee_test_per_episode(result, (more ? 1 : -1) * sides.ours.episodes, ee_test_shift(self));
    const size_t repeats = sides.ours.units + sides.theirs.units - both[0].count - both[1].count;
    EE_TRY(ee_test_report(out, &(ee_test_summary){NULL, ee_test_shift(self), 1 - 2 * alpha,
                                                  both[0].count, repeats, both[0].count > 1}));
    return ee_sides_weigh(out, judging, 1, ee_test_shift(self));
}

static void chart(ee_page *page, const char *title, const ee_judgement *judgement,
                  const ee_sides *sides) {
    const ee_arm *arms[] = {judgement->requirement->arm, judgement->requirement->control};
    ee_page_chart(page, EE_CHART_DOTS, title, "replicate", "mean per episode");
    for (size_t i = 0; i < 2; i++) {
        const ee_side *side = i ? &sides->theirs : &sides->ours;
        ee_page_series(page, arms[i]->name);
        for (size_t unit = 0; unit < side->units && unit < EE_CHARTED_UNITS; unit++) {
            ee_page_point(page, (double)unit, ee_side_unit_mean(side, unit));
        }
    }
}

const ee_requirement_kind ee_permutation_test = {
    "permutation", ee_test_fields, ee_comparison_fields, judge, check, chart, floor_of};
