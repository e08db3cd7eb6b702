/* {"test": "wilcoxon"}: the signed-rank test over pairs of blocks or worlds. */
#include "base/text.h"
#include "claims/test.h"

enum {
    NAMED_WORLDS = 30
};

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(ee_test_check(self, protocol, EE_UNIT_BLOCK));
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
    const double alpha = judging->tally->protocol->alpha;
    const bool by_first_rules = judging->format == EE_FORMAT_1;
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_test_measure(&sides, out, judging));
    if (out->reason) {
        return EE_OK;
    }
    const size_t count = sides.ours.units;
    ee_amount amounts[EE_WILCOXON_LIMIT];
    double leads[EE_WILCOXON_LIMIT];
    for (size_t i = 0; i < count; i++) {
        amounts[i] = ee_sides_lead(&sides, i);
        amounts[i].value *= ee_wants_more(out->requirement) ? 1 : -1;
        amounts[i].slack *= !by_first_rules;
    }
    ee_test_outcome outcome = {.episodes = sides.ours.episodes / (double)count *
                                           sides.ours.players * sides.theirs.players};
    EE_TRY(ee_amounts_settle(leads, amounts, count));
    EE_TRY(ee_wilcoxon(&outcome.result, leads, count, alpha));
    outcome.units = by_first_rules ? count : drop_repeats(leads, &sides);
    outcome.repeats = count - outcome.units;
    if (outcome.repeats) {
        /* To drop repeats must not help a claim, as it would where they are its losses. */
        ee_test_result distinct;
        EE_TRY(ee_wilcoxon(&distinct, leads, outcome.units, alpha));
        outcome.result = distinct.p >= outcome.result.p ? distinct : outcome.result;
    }
    return ee_test_report(out, &sides, &outcome);
}

static double difference(const ee_sides *sides, size_t unit) {
    return ee_side_unit_mean(&sides->ours, unit) - ee_side_unit_mean(&sides->theirs, unit);
}

static void chart(ee_page *page, const char *title, const ee_judgement *judgement,
                  const ee_sides *sides) {
    const ee_requirement *self = judgement->requirement;
    const ee_protocol *protocol = sides->ours.protocol;
    const ee_test_result *test = &judgement->test;
    if (self->unit == EE_UNIT_WORLD && sides->ours.units <= NAMED_WORLDS) {
        ee_page_chart(page, EE_CHART_BARS, title, "difference per episode", NULL);
        for (size_t world = 0, i = 0; i < sides->ours.units; world++) {
            if (self->worlds[world]) {
                ee_page_bar(page, protocol->worlds[world].name, difference(sides, i++));
            }
        }
        return;
    }
    ee_page_chart(page, EE_CHART_DOTS, title, ee_unit_words[self->unit], "difference per episode");
    ee_page_span(page, 0, test->effect);
    ee_page_level(page, ee_phrase_of("effect %s", ee_figure(test->effect).text).text, test->effect);
    ee_page_band(page, ee_phrase_of("%g%% interval", 100 - 200 * protocol->alpha).text, test->low,
                 test->high);
    for (size_t i = 0; i < sides->ours.units && i < EE_CHARTED_UNITS; i++) {
        ee_page_point(page, (double)i, difference(sides, i));
    }
}

const ee_requirement_kind ee_wilcoxon_test = {
    "wilcoxon", ee_test_fields, ee_comparison_fields, judge, check, chart, floor_of};
