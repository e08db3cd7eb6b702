#include "claims/test.h"

#include "base/text.h"

const ee_field ee_test_fields[] = {
    {"test", EE_FIELD_TEXT, true}, {"unit", EE_FIELD_TEXT, .choices = ee_unit_words}, {0}};

ee_status ee_test_check(ee_requirement *self, const ee_protocol *protocol, ee_unit usual) {
    self->unit = ee_field_choice(self->entry, "unit", ee_unit_words, usual);
    if (self->relation != EE_GREATER && self->relation != EE_LESS) {
        return ee_requirement_refuse(
            "is", "a test can show only \"greater\" or \"less\"; use a ratio or a margin for this");
    }
    if ((usual == EE_UNIT_REPLICATE) != (self->unit == EE_UNIT_REPLICATE)) {
        return ee_requirement_refuse(
            "unit", "\"wilcoxon\" pairs blocks or worlds, and \"permutation\" compares replicates");
    }
    if (self->unit == EE_UNIT_REPLICATE && !self->arm->replicated) {
        return ee_requirement_refuse(
            "arm", "this test compares training runs, so give this arm \"replicates\"");
    }
    if (self->unit == EE_UNIT_BLOCK && !protocol->sealed &&
        protocol->seeds.block_stride < protocol->episodes) {
        return ee_fail(
            EE_BAD_INPUT, "seeds_overlap",
            "blocks that share seeds are not independent; make seeds.block_stride at least %zu",
            protocol->episodes);
    }
    return EE_OK;
}

ee_status ee_test_measure(ee_sides *out, ee_judgement *judgement, const ee_judging *judging) {
    const ee_requirement *self = judgement->requirement;
    ee_judgement_require(judgement, judging, "%s that of %s by test",
                         ee_relation_phrases[self->relation], self->control->name);
    return ee_sides_measure(out, judgement, judging);
}

ee_status ee_test_report(ee_judgement *out, const ee_sides *sides, const ee_test_outcome *outcome) {
    const ee_requirement *self = out->requirement;
    const bool more = ee_wants_more(self);
    const double scale = more ? outcome->episodes : -outcome->episodes;
    const double level = 1 - 2 * sides->ours.protocol->alpha;
    const char *unit = ee_unit_words[self->unit];
    const char *shows = self->unit == EE_UNIT_REPLICATE && outcome->units > 1 ? "method" : "agent";
    ee_test_result *test = &out->test;
    *test = outcome->result;
    test->effect /= scale;
    test->low = (more ? outcome->result.low : outcome->result.high) / scale;
    test->high = (more ? outcome->result.high : outcome->result.low) / scale;
    ee_buffer_printf(&out->measured,
                     "means %s and %s; effect %s per episode (%.10g%% interval %s to %s); %s %s%s",
                     ee_figure(ee_side_mean(&sides->ours)).text,
                     ee_figure(ee_side_mean(&sides->theirs)).text, ee_figure(test->effect).text,
                     100 * level, ee_figure(test->low).text, ee_figure(test->high).text,
                     ee_figure((double)outcome->units).text, unit,
                     ee_plural((double)outcome->units));
    if (outcome->repeats) {
        ee_buffer_printf(&out->measured, " and %zu that only repeat them", outcome->repeats);
    }
    ee_buffer_printf(&out->measured, ", so about the %s", shows);
    ee_buffer_text(&out->missed,
                   outcome->result.effect < 0 ? "The effect points the other way. " : "");
    return ee_judgement_add(
        out, json_pack("{s:s, s:I, s:o*, s:s, s:o, s:[o, o], s:o, s:o}", "unit", unit, "units",
                       (json_int_t)outcome->units, "repeats",
                       outcome->repeats ? json_integer((json_int_t)outcome->repeats) : NULL,
                       "shows", shows, "effect", ee_json_number(test->effect), "interval",
                       ee_json_number(test->low), ee_json_number(test->high), "level",
                       ee_json_number(level), "p_value", ee_json_number(test->p)));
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
