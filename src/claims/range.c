/* {"range": [LOW, HIGH]}: every episode's value lies in it. */
#include "claims/requirement.h"
#include "protocol/parse.h"

#include <math.h>

static ee_status read_range(ee_metric *out, const ee_requirement *self) {
    return ee_at("range",
                 ee_parse_range(&out->low, &out->high, json_object_get(self->entry, "range")));
}

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    (void)protocol;
    return read_range(&(ee_metric){0}, self);
}

static void require(ee_judgement *out, const ee_judging *judging, ee_metric range) {
    if (isinf(range.low) != isinf(range.high)) {
        const bool upper = isinf(range.low);
        ee_judgement_require(out, judging, "at %s %g", upper ? "most" : "least",
                             upper ? range.high : range.low);
    } else if (range.low == range.high) {
        ee_judgement_require(out, judging, "%g", range.low);
    } else {
        ee_judgement_require(out, judging, "from %g to %g", range.low, range.high);
    }
    ee_buffer_text(&out->required, " in every episode");
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    const ee_tally *tally = judging->tally;
    ee_metric range;
    EE_TRY(read_range(&range, self));
    require(out, judging, range);
    ee_amount lowest = {INFINITY};
    ee_amount highest = {-INFINITY};
    ee_cell cell;
    for (size_t at = 0; ee_requirement_next_cell(&cell, &at, self, tally->protocol, self->arm);) {
        const ee_figures *figures = ee_tally_at(tally, cell.index, self->column);
        lowest = figures->lowest.value < lowest.value ? figures->lowest : lowest;
        highest = figures->highest.value > highest.value ? figures->highest : highest;
        out->failures += tally->counts[cell.index].failures;
        if (isnan(figures->scored.value)) {
            out->reason = "some episodes have no value for the metric";
        }
    }
    if (out->failures) {
        out->reason = "an episode failed, and so lies in no range";
    }
    if (!ee_related(judging, lowest, EE_AT_LEAST, ee_amount_stated(range.low))) {
        ee_judgement_miss(out, "the lowest value", lowest.value, range.low);
    } else if (!ee_related(judging, highest, EE_AT_MOST, ee_amount_stated(range.high))) {
        ee_judgement_miss(out, "the highest value", highest.value, range.high);
    } else {
        out->holds = true;
    }
    ee_buffer_printf(&out->measured, "from %g to %g", lowest.value, highest.value);
    return ee_judgement_add(
        out, json_pack("{s:o, s:o, s:I}", "lowest", ee_json_number(lowest.value), "highest",
                       ee_json_number(highest.value), "failures", (json_int_t)out->failures));
}

static const ee_field fields[] = {{"range", EE_FIELD_LIST, true}, {0}};

const ee_requirement_kind ee_range_kind = {"range", fields, ee_measure_fields, judge, check};
