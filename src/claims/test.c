#include "claims/test.h"

#include "base/text.h"
#include "worlds/scale.h"

#include <math.h>

static const char *const units[] = {"block", "world", "replicate", NULL};

const ee_field ee_test_fields[] = {{"test", EE_FIELD_TEXT, true},
                                   {"unit", EE_FIELD_TEXT, .choices = units},
                                   {"by", EE_FIELD_REAL},
                                   {0}};

ee_status ee_test_check(ee_requirement *self, const ee_protocol *protocol, ee_unit unit) {
    const char *own = ee_unit_words[unit];
    self->unit = unit;
    if (self->control && self->relation != EE_GREATER && self->relation != EE_LESS) {
        return ee_requirement_refuse("is", "a test can show only \"greater\" or \"less\"; for \"no "
                                           "worse than\", add a negative \"by\"");
    }
    if (!self->control && json_object_get(self->entry, "by")) {
        return ee_requirement_refuse("by",
                                     "this shifts a comparison of arms; move \"than\" instead");
    }
    if (strcmp(ee_json_text(self->entry, "unit", own), own) != 0) {
        return ee_requirement_refuse("unit",
                                     "\"wilcoxon\" pairs blocks or worlds, and "
                                     "\"permutation\" and \"stratified\" compare replicates");
    }
    if (ee_compares_runs(self) && !self->arm->replicated) {
        return ee_requirement_refuse(
            "arm", "this test compares training runs, so give this arm \"replicates\"");
    }
    const bool by_seed = unit == EE_UNIT_BLOCK || (unit == EE_UNIT_EPISODE && protocol->blocks > 1);
    if (by_seed && !protocol->sealed && protocol->seeds.block_stride < protocol->episodes) {
        return ee_fail(
            EE_BAD_INPUT, "seeds_overlap",
            "blocks that share seeds are not independent; make seeds.block_stride at least %zu",
            protocol->episodes);
    }
    return EE_OK;
}

void ee_test_require(ee_judgement *judgement, const ee_judging *judging) {
    const ee_requirement *self = judgement->requirement;
    const char *relation = ee_relation_phrases[self->relation];
    if (!self->control) {
        ee_judgement_require(judgement, judging, "%s %g", relation, self->number);
    } else {
        ee_judgement_require(judgement, judging,
                             self->by != 0 ? "%s that of %s %+g" : "%s that of %s", relation,
                             self->control->name, ee_test_shift(self));
    }
    ee_buffer_printf(&judgement->required, " by the %s test", self->kind->name);
    if (!ee_compares_runs(self)) {
        judgement->caveat = "A test over blocks or worlds is about these particular agents, not "
                            "about the method that trained them.";
    }
}

static ee_status warn_of_raw_shift(const ee_requirement *self, const ee_judging *judging) {
    const ee_protocol *protocol = judging->tally->protocol;
    if (self->by == 0 || self->column != EE_VALUE_RETURN) {
        return EE_OK;
    }
    for (size_t i = 0; i < protocol->world_count; i++) {
        ee_scale scale;
        if (self->worlds[i] && ee_scale_of(&scale, protocol->worlds[i].entry) &&
            scale.one - scale.zero != 1) {
            return ee_warn(
                judging->warnings,
                "\"by\": %g is in units of the return as measured, alike in every world; "
                "a \"scale\" does not apply to it.",
                self->by);
        }
    }
    return EE_OK;
}

ee_status ee_test_measure(ee_sides *out, ee_judgement *judgement, const ee_judging *judging) {
    ee_test_require(judgement, judging);
    EE_TRY(warn_of_raw_shift(judgement->requirement, judging));
    EE_TRY(ee_sides_measure(out, judgement, judging));
    /* The worlds of a stratified test may have scales that no mean should mix. */
    if (out->theirs.units && judgement->requirement->unit != EE_UNIT_RUN) {
        const ee_estimate means[] = {{ee_side_mean(&out->ours), NAN, NAN},
                                     {ee_side_mean(&out->theirs), NAN, NAN}};
        ee_digits digits = {0};
        ee_digits_take(&digits, &means[0], 1);
        ee_digits_take(&digits, &means[1], 1);
        ee_buffer_printf(&judgement->measured, "means %s and %s; ",
                         ee_figure_with(&digits, means[0].value).text,
                         ee_figure_with(&digits, means[1].value).text);
    }
    return EE_OK;
}

static ee_runs list_runs(double *room, const ee_side *side, size_t world, double shift) {
    const size_t players = (size_t)side->players;
    const ee_amount *totals = side->totals + world * players;
    const uint64_t *traces = side->traces + world * players;
    const ee_amount moved = ee_amount_times(ee_amount_stated(-shift),
                                            side->episodes * side->players / (double)side->units);
    ee_runs runs = {room};
    for (size_t i = 0; i < players; i++) {
        ee_amount total = {0};
        double copies = 0;
        for (size_t j = 0; j < players && (j >= i || traces[j] != traces[i]); j++) {
            if (traces[j] == traces[i]) {
                total = ee_amount_add(total, ee_amount_add(totals[j], moved));
                copies++;
            }
        }
        if (copies > 0) {
            room[runs.count++] = total.value / copies;
            runs.slack = fmax(runs.slack, total.slack / copies);
        }
    }
    return runs;
}

void ee_test_list_runs(ee_runs both[2], double *room, const ee_requirement *self,
                       const ee_sides *sides, size_t world) {
    both[0] = list_runs(room, &sides->ours, world, ee_test_shift(self));
    both[1] = list_runs(room + both[0].count, &sides->theirs, world, 0);
}

ee_test_result ee_test_per_episode(ee_test_result result, double scale, double shift) {
    const double ends[] = {result.low / scale + shift, result.high / scale + shift};
    return (ee_test_result){result.p, result.statistic, result.effect / scale + shift,
                            ends[scale < 0], ends[scale > 0]};
}

static ee_digits digits_of(const ee_test_result *test) {
    ee_digits digits = {0};
    ee_digits_take(&digits, &(ee_estimate){test->effect, test->low, test->high}, 1);
    return digits;
}

ee_status ee_test_report(ee_judgement *out, const ee_test_summary *summary) {
    const ee_requirement *self = out->requirement;
    const ee_test_result *test = &out->test;
    const char *unit = ee_unit_words[self->unit];
    const char *shows = summary->shows_method ? "method" : "agent";
    out->units = summary->units;
    out->repeats = summary->repeats;
    const ee_digits digits = digits_of(test);
    ee_buffer_printf(
        &out->measured, "%s %s%s (%.10g%% interval %s to %s); %s %s%s",
        summary->effect ? summary->effect : "effect", ee_figure_with(&digits, test->effect).text,
        summary->effect ? "" : " per episode", 100 * summary->level,
        ee_figure_with(&digits, test->low).text, ee_figure_with(&digits, test->high).text,
        ee_figure((double)summary->units).text, unit, ee_plural((double)summary->units));
    if (summary->repeats) {
        ee_buffer_printf(&out->measured, " and %zu that only repeat them", summary->repeats);
    }
    ee_buffer_printf(&out->measured, ", so about the %s", shows);
    /* A probability of improvement is that of the side which is claimed to be higher. */
    const bool rises = ee_wants_more(self) || self->unit == EE_UNIT_RUN;
    if (rises ? test->effect < summary->neutral : test->effect > summary->neutral) {
        ee_buffer_text(&out->missed, "The effect points the other way. ");
    }
    return ee_judgement_add(
        out, json_pack("{s:s, s:I, s:o*, s:s, s:o, s:[o, o], s:o, s:o}", "unit", unit, "units",
                       (json_int_t)summary->units, "repeats",
                       summary->repeats ? json_integer((json_int_t)summary->repeats) : NULL,
                       "shows", shows, "effect", ee_json_number(test->effect), "interval",
                       ee_json_number(test->low), ee_json_number(test->high), "level",
                       ee_json_number(summary->level), "p_value", ee_json_number(test->p)));
}

void ee_test_conclude(ee_judgement *out, double alpha) {
    ee_buffer_printf(&out->measured, "; p = %.3g", out->test.p);
    if (out->p_holm != out->test.p) {
        ee_buffer_printf(&out->measured, " and %.3g after Holm's correction", out->p_holm);
    }
    ee_buffer_printf(
        &out->missed, "Missed: p is %s%s, and the limit is %s.", ee_figure(out->p_holm).text,
        out->p_holm != out->test.p ? " after Holm's correction" : "", ee_figure(alpha).text);
}

void ee_test_chart(ee_page *page, const char *title, const ee_judgement *judgement,
                   const ee_sides *sides) {
    const ee_requirement *self = judgement->requirement;
    const ee_protocol *protocol = sides->ours.protocol;
    const ee_test_result *test = &judgement->test;
    if (self->unit == EE_UNIT_WORLD && sides->ours.units <= EE_CHARTED_WORLDS) {
        ee_page_chart(page, EE_CHART_BARS, title, "difference per episode", NULL);
        for (size_t world = 0, i = 0; i < sides->ours.units; world++) {
            if (self->worlds[world]) {
                ee_page_bar(page, protocol->worlds[world].name, ee_sides_difference(sides, i++));
            }
        }
        return;
    }
    ee_page_chart(page, EE_CHART_DOTS, title, ee_unit_words[self->unit],
                  self->control ? "difference per episode" : "mean per episode");
    ee_page_span(page, 0, test->effect);
    const ee_digits digits = digits_of(test);
    ee_page_level(page, ee_phrase_of("effect %s", ee_figure_with(&digits, test->effect).text).text,
                  test->effect);
    ee_page_band(page, ee_phrase_of("%g%% interval", 100 - 200 * protocol->alpha).text, test->low,
                 test->high);
    for (size_t i = 0; i < sides->ours.units && i < EE_CHARTED_UNITS; i++) {
        ee_page_point(page, (double)i, ee_sides_difference(sides, i));
    }
}
