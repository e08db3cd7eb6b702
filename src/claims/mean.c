/* {"mean": X}: the arm's total for each episode, or for each unit of the metric in "per". */
#include "claims/sides.h"

#include <math.h>

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    if (!json_object_get(self->entry, "per")) {
        return EE_OK;
    }
    return ee_requirement_column(&(size_t){0}, self, protocol, "per", self->arm);
}

static ee_amount total_of(ee_judgement *out, const ee_judging *judging, const char *metric) {
    const ee_requirement *self = out->requirement;
    const ee_protocol *protocol = judging->tally->protocol;
    const size_t column = (size_t)ee_column_find(protocol, metric);
    ee_amount total = {0};
    ee_cell cell;
    for (size_t next = 0; ee_requirement_next_cell(&cell, &next, self, protocol, self->arm);) {
        total = ee_amount_add(total, ee_tally_at(judging->tally, cell.index, column)->scored);
    }
    if (out->failures) {
        out->reason = "an episode failed, and so has no worst share of another metric";
    } else if (!isfinite(total.value) || !ee_related(judging, total, EE_GREATER, (ee_amount){0})) {
        out->reason = "the metric in \"per\" has no positive total";
    }
    return total;
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    const char *per = ee_json_text(self->entry, "per", NULL);
    ee_judgement_require(out, judging, "%s %g per %s", ee_relation_phrases[self->relation],
                         self->number, per ? per : "episode");
    EE_AUTO(ee_side_free) ee_side ours = {0};
    EE_TRY(ee_side_measure(&ours, out, judging, self->arm));
    const ee_amount divisor =
        per ? total_of(out, judging, per) : (ee_amount){ours.episodes * ours.players};
    const ee_amount mean = out->reason ? (ee_amount){NAN} : ee_amount_over(ours.total, divisor);
    out->holds = ee_related(judging, mean, self->relation, ee_amount_stated(self->number));
    ee_buffer_printf(&out->measured, "%.10g over %.10g, which is %.4g", ours.total.value,
                     divisor.value, mean.value);
    ee_judgement_miss(out, "the mean", mean.value, self->number);
    if (!per && !out->reason) {
        EE_TRY(ee_sides_weigh(out, judging, 0, self->number));
    }
    return ee_judgement_add(
        out, json_pack("{s:o, s:o, s:o, s:I}", "arm_total", ee_json_number(ours.total.value),
                       "divisor", ee_json_number(divisor.value), "measured_mean",
                       ee_json_number(mean.value), "failures", (json_int_t)out->failures));
}

static const ee_field fields[] = {{"mean", EE_FIELD_REAL, true},
                                  {"per", EE_FIELD_TEXT},
                                  {"is", EE_FIELD_TEXT, true, .choices = ee_relation_words},
                                  {0}};

const ee_requirement_kind ee_mean_kind = {"mean", fields, ee_measure_fields, judge, check};
