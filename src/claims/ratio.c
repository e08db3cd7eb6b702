/* {"ratio": X}: the arm's total against so many times the control's. */
#include "base/text.h"
#include "claims/sides.h"

static int sign_of(ee_amount amount) {
    return ee_amount_compare(amount, (ee_amount){0});
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    ee_judgement_require(out, judging, "%s %sthat of %s", ee_relation_phrases[self->relation],
                         self->number == 1 ? "" : ee_phrase_of("%g times ", self->number).text,
                         self->control->name);
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_sides_measure(&sides, out, judging));
    const ee_amount a = ee_amount_times(sides.ours.total, sides.theirs.players);
    const ee_amount b = ee_amount_times(sides.theirs.total, sides.ours.players);
    const bool meaningless = sign_of(a) < 0 || sign_of(b) < 0 || sign_of(a) + sign_of(b) == 0;
    if (!out->reason && meaningless && judging->format != EE_FORMAT_1) {
        out->reason = "a ratio means nothing where a total is negative or both are 0; use a margin "
                      "or a test";
    }
    if (out->reason) {
        return EE_OK;
    }
    const double ratio = a.value / b.value;
    out->holds =
        judging->format == EE_FORMAT_1 && b.value > 0
            ? ee_related(judging, (ee_amount){ratio}, self->relation, (ee_amount){self->number})
            : ee_related(judging, a, self->relation, ee_amount_times(b, self->number));
    const double ours = sides.ours.total.value / sides.ours.players;
    const double theirs = sides.theirs.total.value / sides.theirs.players;
    ee_buffer_printf(&out->measured, "totals %.10g and %.10g", ours, theirs);
    if (theirs != 0) {
        ee_buffer_printf(&out->measured, ", a ratio of %.4g", ratio);
    }
    ee_judgement_miss(out, "the total", ours, self->number * theirs);
    EE_TRY(ee_judgement_add(out, json_pack("{s:o}", "measured_ratio", ee_json_number(ratio))));
    return ee_sides_weigh(out, judging, self->number, 0);
}

static const ee_field fields[] = {{"ratio", EE_FIELD_REAL, true, 0, 1e9}, {0}};

const ee_requirement_kind ee_ratio_kind = {"ratio", fields, ee_comparison_fields, judge};
