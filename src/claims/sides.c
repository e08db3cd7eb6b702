#include "claims/sides.h"

#include <math.h>
#include <stdlib.h>

enum {
    LISTED_WEIGHTS = 100 /* report.json leaves out the weights of more worlds */
};

void ee_side_free(ee_side *side) {
    free(side->totals);
    free(side->traces);
}

void ee_sides_free(ee_sides *sides) {
    ee_side_free(&sides->ours);
    ee_side_free(&sides->theirs);
}

/* A failure counts against the claim on either side. */
static double score_failure(const ee_requirement *requirement, const ee_judging *judging,
                            const ee_cell *cell) {
    const ee_protocol *protocol = judging->tally->protocol;
    const bool claimed = &protocol->arms[cell->player->arm] == requirement->arm;
    ee_metric bounds = ee_tally_bounds(judging->tally, cell, requirement->column);
    if (judging->format == EE_FORMAT_1) {
        const ee_figures *own = ee_tally_at(judging->tally, cell->index, requirement->column);
        bounds = ee_column_bounds(protocol, cell->world, cell->player, bounds.name);
        bounds.low = fmin(bounds.low, own->lowest.value);
        bounds.high = fmax(bounds.high, own->highest.value);
    }
    return claimed == ee_wants_more(requirement) ? bounds.low : bounds.high;
}

static ee_amount score_cell(ee_judgement *judgement, const ee_judging *judging,
                            const ee_cell *cell) {
    const ee_requirement *requirement = judgement->requirement;
    const ee_amount scored = ee_tally_at(judging->tally, cell->index, requirement->column)->scored;
    const uint32_t failures = judging->tally->counts[cell->index].failures;
    const double worst = failures ? score_failure(requirement, judging, cell) : 0;
    judgement->failures += failures;
    if (isnan(worst)) {
        judgement->reason =
            "an episode failed, and the metric's bounds cannot score that, since some "
            "episode lies outside them; correct the bounds";
    } else if (isinf(worst)) {
        judgement->reason = "an episode failed, and the metric has no bound to score that with; "
                            "state one in \"bounds\"";
    } else if (isnan(scored.value)) {
        judgement->reason = "some episodes have no value for the metric";
    }
    return ee_amount_add(scored, ee_amount_times(ee_amount_stated(worst), failures));
}

static uint64_t trace_of(const ee_requirement *requirement, const ee_judging *judging,
                         const ee_cell *cell) {
    if (judging->format == EE_FORMAT_1) {
        return cell->index;
    }
    return ee_compares_runs(requirement)
               ? judging->tally->identities[cell->index / judging->tally->protocol->blocks]
               : judging->tally->counts[cell->index].trace;
}

ee_status ee_side_measure(ee_side *out, ee_judgement *judgement, const ee_judging *judging,
                          const ee_arm *arm) {
    const ee_requirement *requirement = judgement->requirement;
    const ee_protocol *protocol = out->protocol = judging->tally->protocol;
    const size_t earlier_failures = judgement->failures;
    const size_t runs =
        arm->player_count * (requirement->unit == EE_UNIT_RUN ? requirement->world_count : 1);
    out->units = ee_compares_runs(requirement) ? runs : ee_requirement_units(requirement, protocol);
    out->players = (double)arm->player_count;
    out->episodes =
        (double)(requirement->world_count * protocol->blocks * requirement->episodes.count);
    EE_NEW(out->totals, out->units);
    EE_NEW(out->traces, out->units);
    ee_cell cell;
    for (size_t next = 0, done = 0;
         ee_requirement_next_cell(&cell, &next, requirement, protocol, arm); done++) {
        const size_t units[] = {[EE_UNIT_BLOCK] = cell.block,
                                [EE_UNIT_WORLD] = done / (arm->player_count * protocol->blocks),
                                [EE_UNIT_REPLICATE] = cell.player->replicate,
                                [EE_UNIT_RUN] = done / protocol->blocks};
        const size_t unit = units[requirement->unit];
        const ee_amount total = score_cell(judgement, judging, &cell);
        out->totals[unit] = ee_amount_add(out->totals[unit], total);
        out->traces[unit] = out->traces[unit] * 31 + trace_of(requirement, judging, &cell);
        out->total = ee_amount_add(out->total, total);
    }
    out->failures = judgement->failures - earlier_failures;
    if (!judgement->reason && !(fabs(out->total.value) < 1e150)) {
        judgement->reason = "the totals are too large to compare";
    }
    if (!judgement->reason && judging->format != EE_FORMAT_1 &&
        (double)out->failures == out->episodes * out->players) {
        judgement->reason = "every episode of an arm failed, so nothing of it was measured";
    }
    return EE_OK;
}

ee_status ee_sides_measure(ee_sides *out, ee_judgement *judgement, const ee_judging *judging) {
    EE_TRY(ee_side_measure(&out->ours, judgement, judging, judgement->requirement->arm));
    if (!judgement->requirement->control) {
        return ee_judgement_add(judgement, json_pack("{s:o, s:I}", "arm_mean",
                                                     ee_json_number(ee_side_mean(&out->ours)),
                                                     "failures", (json_int_t)judgement->failures));
    }
    EE_TRY(ee_side_measure(&out->theirs, judgement, judging, judgement->requirement->control));
    return ee_judgement_add(judgement,
                            json_pack("{s:o, s:o, s:o, s:o, s:I}", "arm_total",
                                      ee_json_number(out->ours.total.value / out->ours.players),
                                      "control_total",
                                      ee_json_number(out->theirs.total.value / out->theirs.players),
                                      "arm_mean", ee_json_number(ee_side_mean(&out->ours)),
                                      "control_mean", ee_json_number(ee_side_mean(&out->theirs)),
                                      "failures", (json_int_t)judgement->failures));
}

double ee_side_mean(const ee_side *side) {
    return side->total.value / side->players / side->episodes;
}

double ee_side_unit_mean(const ee_side *side, size_t unit) {
    return side->totals[unit].value / (side->episodes * side->players / (double)side->units);
}

double ee_sides_difference(const ee_sides *sides, size_t unit) {
    return ee_side_unit_mean(&sides->ours, unit) -
           (sides->theirs.units ? ee_side_unit_mean(&sides->theirs, unit) : 0);
}

ee_amount ee_sides_lead(const ee_sides *sides, size_t unit) {
    return ee_amount_add(ee_amount_times(sides->ours.totals[unit], sides->theirs.players),
                         ee_amount_times(sides->theirs.totals[unit], -sides->ours.players));
}

ee_status ee_sides_of(ee_sides *out, const ee_requirement *requirement, const ee_judging *judging) {
    json_auto_t *unused = json_object();
    return ee_sides_measure(out, &(ee_judgement){requirement, .figures = unused}, judging);
}

static ee_amount world_mean(const ee_side *side, size_t world, double factor) {
    if (!side->units) {
        return (ee_amount){0};
    }
    return ee_amount_times(side->totals[world],
                           factor * (double)side->units / (side->episodes * side->players));
}

ee_status ee_sides_weigh(ee_judgement *judgement, const ee_judging *judging, double factor,
                         double shift) {
    const ee_protocol *protocol = judging->tally->protocol;
    ee_requirement by_world = *judgement->requirement;
    if (by_world.world_count == 1 || by_world.unit == EE_UNIT_WORLD || judging->no_intervals) {
        return EE_OK;
    }
    by_world.unit = EE_UNIT_WORLD;
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_sides_of(&sides, &by_world, judging));
    EE_NEW(judgement->weights, by_world.world_count);
    double total = 0;
    for (size_t i = 0; i < by_world.world_count; i++) {
        const ee_amount ours = world_mean(&sides.ours, i, 1);
        const ee_amount due =
            ee_amount_add(world_mean(&sides.theirs, i, factor), ee_amount_stated(shift));
        judgement->weights[i] = ee_amount_compare(ours, due) ? ours.value - due.value : 0;
        total += fabs(judgement->weights[i]);
    }
    json_auto_t *named = json_object();
    for (size_t world = 0, i = 0; total > 0 && i < by_world.world_count; world++) {
        if (by_world.worlds[world]) {
            judgement->weights[i] /= ee_wants_more(&by_world) ? total : -total;
            EE_TRY(ee_json_set(named, protocol->worlds[world].name,
                               ee_json_number(judgement->weights[i++])));
        }
    }
    return by_world.world_count > LISTED_WEIGHTS
               ? EE_OK
               : ee_judgement_add(judgement, json_pack("{s:O}", "weights", named));
}

ee_status ee_sides_chart(ee_page *page, const char *title, const ee_judgement *judgement,
                         const ee_judging *judging) {
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    const ee_judging own = ee_judging_for(judgement->requirement, judging);
    EE_TRY(ee_sides_of(&sides, judgement->requirement, &own));
    judgement->requirement->kind->chart(page, title, judgement, &sides);
    return EE_OK;
}
