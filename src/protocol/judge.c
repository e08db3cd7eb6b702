#include "protocol/judge.h"

#include "stats/stats.h"

#include <math.h>
#include <stdlib.h>

/* One arm's totals over the chosen worlds, by unit, with its failed episodes scored. */
typedef struct side {
    double *totals;
    size_t units;
    double total;
    double players; /* pooled in each total */
    size_t failures;
    const char *reason; /* why it cannot be measured, or NULL */
} side;

static void side_free(side *self) {
    free(self->totals);
}

static bool claims_more(ee_relation relation) {
    return relation == EE_GREATER || relation == EE_AT_LEAST;
}

static bool related(double a, ee_relation relation, double b) {
    return relation == EE_GREATER    ? a > b
           : relation == EE_AT_LEAST ? a >= b
           : relation == EE_LESS     ? a < b
                                     : a <= b;
}

/* Steps through the arm's cells in the chosen worlds. *next starts at 0. */
static bool next_cell(ee_cell *out, size_t *next, const ee_protocol *protocol,
                      const ee_requirement *requirement, const ee_arm *arm) {
    const size_t per_world = arm->player_count * protocol->blocks;
    while (*next / per_world < protocol->world_count && !requirement->worlds[*next / per_world]) {
        *next += per_world;
    }
    if (*next / per_world >= protocol->world_count) {
        return false;
    }
    *out = ee_cell_at(protocol, ee_cell_index(protocol, *next / per_world, arm->first_player, 0) +
                                    *next % per_world);
    ++*next;
    return true;
}

/* A failure counts against the claim on either side. */
static double score_cell(side *self, const ee_requirement *requirement, const ee_tally *tally,
                         const ee_cell *cell) {
    const ee_protocol *protocol = tally->protocol;
    const ee_figures *figures = ee_tally_at(tally, cell->index, requirement->column);
    const uint32_t failures = tally->counts[cell->index].failures;
    const ee_metric bounds = ee_column_bounds(protocol, cell->world, cell->player,
                                              protocol->columns[requirement->column]);
    const bool claimed = &protocol->arms[cell->player->arm] == requirement->arm;
    const bool gets_low = claimed == claims_more(requirement->relation);
    /* A bound that an episode has passed would flatter the failures, so it gives way. */
    const double worst =
        gets_low ? fmin(bounds.low, figures->lowest) : fmax(bounds.high, figures->highest);
    self->failures += failures;
    if (failures && !isfinite(worst)) {
        self->reason = "an agent failed, and the metric has no bound to score that with; state one "
                       "in \"bounds\"";
    } else if (isnan(figures->scored_total)) {
        self->reason = "some episodes have no value for the metric";
    }
    return figures->scored_total + (failures ? failures * worst : 0);
}

static ee_status measure_side(side *out, const ee_requirement *requirement, const ee_tally *tally,
                              const ee_arm *arm) {
    const ee_protocol *protocol = tally->protocol;
    const bool by_replicate = requirement->unit == EE_UNIT_REPLICATE;
    out->units = by_replicate ? arm->player_count : ee_requirement_units(protocol, requirement);
    out->players = (double)arm->player_count;
    EE_NEW(out->totals, out->units);
    ee_cell cell;
    for (size_t next = 0, done = 0; next_cell(&cell, &next, protocol, requirement, arm); done++) {
        const size_t unit = by_replicate ? cell.player->replicate
                            : requirement->unit == EE_UNIT_BLOCK
                                ? cell.block
                                : done / (arm->player_count * protocol->blocks);
        const double total = score_cell(out, requirement, tally, &cell);
        out->totals[unit] += total;
        out->total += total;
    }
    if (!out->reason && !(fabs(out->total) < 1e150)) {
        out->reason = "the totals are too large to compare";
    }
    return EE_OK;
}

ee_status ee_requirement_means(double **out, size_t *count, const ee_requirement *requirement,
                               const ee_tally *tally, const ee_arm *arm) {
    const ee_protocol *protocol = tally->protocol;
    side measured = {0};
    const ee_status status = measure_side(&measured, requirement, tally, arm);
    const double episodes =
        (double)(requirement->world_count * protocol->blocks * protocol->episodes) *
        measured.players / (double)measured.units;
    for (size_t i = 0; status == EE_OK && i < measured.units; i++) {
        measured.totals[i] /= episodes;
    }
    *out = measured.totals;
    *count = measured.units;
    return status;
}

static ee_status add_figures(ee_judgement *out, json_t *more) {
    return json_object_update_new(out->figures, more) == 0 ? EE_OK : ee_fail_memory();
}

/* The arm's lead in one unit, times both numbers of players, so that whole totals tie exactly. */
static double scaled_lead(const side *ours, const side *theirs, size_t unit) {
    return ours->totals[unit] * theirs->players - theirs->totals[unit] * ours->players;
}

static ee_status judge_test(ee_judgement *out, const ee_requirement *test,
                            const ee_protocol *protocol, side *ours, side *theirs) {
    const bool more = claims_more(test->relation);
    const bool by_replicate = test->unit == EE_UNIT_REPLICATE;
    double episodes = (double)(test->world_count * protocol->blocks * protocol->episodes);
    ee_test_result result;
    if (by_replicate) {
        const side *a = more ? ours : theirs;
        const side *b = more ? theirs : ours;
        EE_TRY(ee_permutation(&result, a->totals, a->units, b->totals, b->units, protocol->alpha));
    } else {
        for (size_t i = 0; i < ours->units; i++) {
            ours->totals[i] = (more ? 1 : -1) * scaled_lead(ours, theirs, i);
        }
        EE_TRY(ee_wilcoxon(&result, ours->totals, ours->units, protocol->alpha));
        episodes = episodes / (double)ours->units * ours->players * theirs->players;
    }
    /* The report speaks of arm minus control, for one episode. */
    const double scale = more ? episodes : -episodes;
    out->p = result.p;
    return add_figures(out,
                       json_pack("{s:s, s:I, s:s, s:o, s:[o, o], s:o, s:o}", "unit",
                                 ee_unit_words[test->unit], "units", (json_int_t)ours->units,
                                 "shows", ee_test_shows_method(protocol, test) ? "method" : "agent",
                                 "effect", ee_json_number(result.effect / scale), "interval",
                                 ee_json_number((more ? result.low : result.high) / scale),
                                 ee_json_number((more ? result.high : result.low) / scale), "level",
                                 ee_json_number(1 - 2 * protocol->alpha), "p_value",
                                 ee_json_number(result.p)));
}

static ee_status judge_ratio(ee_judgement *out, const ee_requirement *ratio, const side *ours,
                             const side *theirs) {
    const double a = ours->total * theirs->players;
    const double b = theirs->total * ours->players;
    /* 450 / 1500 is the double 0.3, where 0.3 * 1500 need not be 450. */
    out->holds = b > 0 ? related(a / b, ratio->relation, ratio->number)
                       : related(a, ratio->relation, ratio->number * b);
    return add_figures(out, json_pack("{s:o}", "measured_ratio", ee_json_number(a / b)));
}

static ee_status judge_margin(ee_judgement *out, const ee_requirement *margin, const side *ours,
                              const side *theirs) {
    json_t *margins = json_array();
    EE_TRY(ee_json_set(out->figures, "margins", margins));
    out->holds = true;
    for (size_t i = 0; i < ours->units; i++) {
        const double lead = scaled_lead(ours, theirs, i) / (ours->players * theirs->players);
        out->holds = out->holds && related(lead, margin->relation, margin->number);
        EE_TRY(ee_json_push(margins, ee_json_number(lead)));
    }
    return EE_OK;
}

static ee_status judge_comparison(ee_judgement *out, const ee_requirement *requirement,
                                  const ee_tally *tally) {
    const ee_protocol *protocol = tally->protocol;
    EE_AUTO(side_free) side ours = {0};
    EE_AUTO(side_free) side theirs = {0};
    EE_TRY(measure_side(&ours, requirement, tally, requirement->arm));
    EE_TRY(measure_side(&theirs, requirement, tally, requirement->control));
    const double episodes =
        (double)(requirement->world_count * protocol->blocks * protocol->episodes);
    EE_TRY(add_figures(
        out, json_pack("{s:o, s:o, s:o, s:o, s:I}", "arm_total",
                       ee_json_number(ours.total / ours.players), "control_total",
                       ee_json_number(theirs.total / theirs.players), "arm_mean",
                       ee_json_number(ours.total / ours.players / episodes), "control_mean",
                       ee_json_number(theirs.total / theirs.players / episodes), "failures",
                       (json_int_t)ours.failures + (json_int_t)theirs.failures)));
    if (ours.reason || theirs.reason) {
        return ee_json_set(out->figures, "reason",
                           json_string(ours.reason ? ours.reason : theirs.reason));
    }
    switch (requirement->kind) {
    case EE_REQUIRE_TEST:
        return judge_test(out, requirement, protocol, &ours, &theirs);
    case EE_REQUIRE_RATIO:
        return judge_ratio(out, requirement, &ours, &theirs);
    default:
        return judge_margin(out, requirement, &ours, &theirs);
    }
}

static ee_status judge_mean(ee_judgement *out, const ee_requirement *mean, const ee_tally *tally) {
    const ee_protocol *protocol = tally->protocol;
    EE_AUTO(side_free) side ours = {0};
    EE_TRY(measure_side(&ours, mean, tally, mean->arm));
    double divisor =
        (double)(mean->world_count * protocol->blocks * protocol->episodes) * ours.players;
    const char *reason = ours.reason;
    if (json_object_get(mean->entry, "per")) {
        divisor = 0;
        ee_cell cell;
        for (size_t next = 0; next_cell(&cell, &next, protocol, mean, mean->arm);) {
            divisor += ee_tally_at(tally, cell.index, mean->per)->scored_total;
        }
        if (ours.failures) {
            reason = "the agent failed, and a failed episode has no worst share of another metric";
        } else if (!(divisor > 0 && isfinite(divisor))) {
            reason = "the metric in \"per\" has no positive total";
        }
    }
    const double measured = reason ? NAN : ours.total / divisor;
    out->holds = !reason && related(measured, mean->relation, mean->number);
    return add_figures(out,
                       json_pack("{s:o, s:o, s:o, s:I, s:s*}", "arm_total",
                                 ee_json_number(ours.total), "divisor", ee_json_number(divisor),
                                 "measured_mean", ee_json_number(measured), "failures",
                                 (json_int_t)ours.failures, "reason", reason));
}

static ee_status judge_range(ee_judgement *out, const ee_requirement *range,
                             const ee_tally *tally) {
    double lowest = INFINITY;
    double highest = -INFINITY;
    json_int_t failures = 0;
    bool missing = false;
    ee_cell cell;
    for (size_t next = 0; next_cell(&cell, &next, tally->protocol, range, range->arm);) {
        const ee_figures *figures = ee_tally_at(tally, cell.index, range->column);
        lowest = fmin(lowest, figures->lowest);
        highest = fmax(highest, figures->highest);
        failures += tally->counts[cell.index].failures;
        missing = missing || isnan(figures->scored_total);
    }
    const char *reason = failures  ? "the agent failed, and a failed episode lies in no range"
                         : missing ? "some episodes have no value for the metric"
                                   : NULL;
    out->holds = !reason && lowest >= range->low && highest <= range->high;
    return add_figures(out, json_pack("{s:o, s:o, s:I, s:s*}", "lowest", ee_json_number(lowest),
                                      "highest", ee_json_number(highest), "failures", failures,
                                      "reason", reason));
}

static ee_status judge_unseen(ee_judgement *out, const ee_requirement *unseen,
                              const ee_tally *tally) {
    json_int_t seen = 0;
    json_int_t episodes = 0;
    ee_cell cell;
    for (size_t next = 0; next_cell(&cell, &next, tally->protocol, unseen, unseen->arm);) {
        seen += tally->counts[cell.index].seen;
        episodes += (json_int_t)tally->protocol->episodes;
    }
    out->holds = seen == 0;
    return add_figures(out, json_pack("{s:I, s:I}", "seen", seen, "episodes", episodes));
}

static ee_status judge_check(ee_judgement *out, const ee_requirement *requirement,
                             const json_t *checks) {
    const json_t *check = json_object_get(checks, ee_json_text(requirement->entry, "check", ""));
    const char *state = ee_json_text(check, "state", "not_run");
    out->holds = strcmp(state, "pass") == 0;
    return add_figures(
        out, json_pack("{s:s, s:s}", "state", state, "detail", ee_json_text(check, "detail", "")));
}

ee_status ee_requirement_judge(ee_judgement *out, const ee_requirement *requirement,
                               const ee_tally *tally, const json_t *checks) {
    out->holds = false;
    out->p = 1;
    switch (requirement->kind) {
    case EE_REQUIRE_MEAN:
        return judge_mean(out, requirement, tally);
    case EE_REQUIRE_RANGE:
        return judge_range(out, requirement, tally);
    case EE_REQUIRE_UNSEEN:
        return judge_unseen(out, requirement, tally);
    case EE_REQUIRE_CHECK:
        return judge_check(out, requirement, checks);
    case EE_REQUIRE_ANY:
        return EE_OK;
    default:
        return judge_comparison(out, requirement, tally);
    }
}
