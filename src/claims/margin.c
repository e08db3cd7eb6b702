/* {"margin": X}: in every block, the arm's total minus the control's. */
#include "claims/sides.h"

#include <math.h>

enum {
    MARGINS_SAID = 10
};

static ee_amount margin_in(const ee_sides *sides, size_t block) {
    return ee_amount_over(ee_sides_lead(sides, block),
                          (ee_amount){sides->ours.players * sides->theirs.players});
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    ee_judgement_require(out, judging, "%s that of %s %+g in every block",
                         ee_relation_phrases[self->relation], self->control->name, self->number);
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_sides_measure(&sides, out, judging));
    if (out->reason) {
        return EE_OK;
    }
    json_auto_t *margins = json_array();
    double lowest = INFINITY;
    double highest = -INFINITY;
    out->holds = true;
    for (size_t i = 0; i < sides.ours.units; i++) {
        const ee_amount margin = margin_in(&sides, i);
        out->holds &= ee_related(judging, margin, self->relation, ee_amount_stated(self->number));
        lowest = fmin(lowest, margin.value);
        highest = fmax(highest, margin.value);
        EE_TRY(ee_json_push(margins, ee_json_number(margin.value)));
        if (sides.ours.units <= MARGINS_SAID) {
            ee_buffer_printf(&out->measured, "%s %+g", i ? "," : "margins", margin.value);
        }
    }
    if (sides.ours.units > MARGINS_SAID) {
        ee_buffer_printf(&out->measured, "margins from %+g to %+g", lowest, highest);
    }
    ee_judgement_miss(out, "the worst block's margin", ee_wants_more(self) ? lowest : highest,
                      self->number);
    EE_TRY(ee_judgement_add(out, json_pack("{s:O}", "margins", margins)));
    return ee_sides_weigh(out, judging, 1,
                          self->number * (double)sides.ours.units / sides.ours.episodes);
}

static void chart(ee_page *page, const char *title, const ee_judgement *judgement,
                  const ee_sides *sides) {
    const double required = judgement->requirement->number;
    ee_page_chart(page, EE_CHART_DOTS, title, "block", "difference in the block's total");
    ee_page_span(page, 0, required);
    ee_page_level(page, "required margin", required);
    for (size_t i = 0; i < sides->ours.units && i < EE_CHARTED_UNITS; i++) {
        ee_page_point(page, (double)i, margin_in(sides, i).value);
    }
}

static const ee_field fields[] = {{"margin", EE_FIELD_REAL, true}, {0}};

const ee_requirement_kind ee_margin_kind = {"margin", fields, ee_comparison_fields, judge,
                                            .chart = chart};
