/* {"test": "permutation"}: the unpaired test over training runs. */
#include "claims/test.h"

#include <math.h>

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

/* One total for each training run, which is the mean of its copies. */
typedef struct runs {
    double totals[EE_PLAYER_LIMIT];
    size_t count;
    double slack; /* the most of any */
} runs;

static void list_runs(runs *out, const ee_side *side, const ee_judging *judging,
                      const ee_arm *arm) {
    const size_t *originals = judging->tally->originals + arm->first_player;
    const bool merges = judging->format != EE_FORMAT_1;
    for (size_t i = 0; i < side->units; i++) {
        ee_amount total = side->totals[i];
        double copies = 1;
        for (size_t j = i + 1; merges && j < side->units; j++) {
            if (originals[j] == originals[i]) {
                total = ee_amount_add(total, side->totals[j]);
                copies++;
            }
        }
        if (!merges || originals[i] == arm->first_player + i) {
            out->totals[out->count++] = total.value / copies;
            out->slack = merges ? fmax(out->slack, total.slack / copies) : 0;
        }
    }
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_test_measure(&sides, out, judging));
    if (out->reason) {
        return EE_OK;
    }
    runs both[2] = {0};
    list_runs(&both[0], &sides.ours, judging, self->arm);
    list_runs(&both[1], &sides.theirs, judging, self->control);
    const runs *high = &both[!ee_wants_more(self)];
    const runs *low = &both[ee_wants_more(self)];
    ee_test_outcome outcome = {.episodes = sides.ours.episodes,
                               .units = both[0].count,
                               .repeats = sides.ours.units + sides.theirs.units - high->count -
                                          low->count};
    EE_TRY(ee_permutation(&outcome.result, high->totals, high->count, low->totals, low->count,
                          high->slack + low->slack, judging->tally->protocol->alpha));
    return ee_test_report(out, &sides, &outcome);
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
