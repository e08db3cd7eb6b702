#include "protocol/judge.h"

#include "stats/stats.h"

#include <math.h>
#include <stdlib.h>

/* One arm's totals over the chosen worlds, by unit, with its failed episodes scored. */
typedef struct side {
    ee_amount *totals;
    uint64_t *traces; /* by unit, a hash of its episodes */
    size_t units;
    ee_amount total;
    double players; /* pooled in each total */
    size_t failures;
    const char *reason; /* why it cannot be measured, or NULL */
} side;

static void side_free(side *self) {
    free(self->totals);
    free(self->traces);
}

static bool claims_more(ee_relation relation) {
    return relation == EE_GREATER || relation == EE_AT_LEAST;
}

static bool related(const ee_judging *judging, ee_amount a, ee_relation relation, ee_amount b) {
    if (judging->format == EE_FORMAT_1) {
        a.slack = b.slack = 0;
    }
    const int order = ee_amount_compare(a, b) * (claims_more(relation) ? 1 : -1);
    return order > 0 || (order == 0 && (relation == EE_AT_LEAST || relation == EE_AT_MOST));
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
static double score_failure(const ee_requirement *requirement, const ee_judging *judging,
                            const ee_cell *cell) {
    const ee_protocol *protocol = judging->tally->protocol;
    const bool claimed = &protocol->arms[cell->player->arm] == requirement->arm;
    const bool gets_low = claimed == claims_more(requirement->relation);
    ee_metric bounds = ee_tally_bounds(judging->tally, cell, requirement->column);
    if (judging->format == EE_FORMAT_1) {
        const ee_figures *own = ee_tally_at(judging->tally, cell->index, requirement->column);
        bounds = ee_column_bounds(protocol, cell->world, cell->player, bounds.name);
        bounds.low = fmin(bounds.low, own->lowest.value);
        bounds.high = fmax(bounds.high, own->highest.value);
    }
    return gets_low ? bounds.low : bounds.high;
}

static ee_amount score_cell(side *self, const ee_requirement *requirement,
                            const ee_judging *judging, const ee_cell *cell) {
    const ee_amount scored = ee_tally_at(judging->tally, cell->index, requirement->column)->scored;
    const uint32_t failures = judging->tally->counts[cell->index].failures;
    const double worst = failures ? score_failure(requirement, judging, cell) : 0;
    self->failures += failures;
    if (isnan(worst)) {
        self->reason = "an agent failed, and the metric's bounds cannot score that, since an "
                       "episode lies outside them; correct the bounds";
    } else if (isinf(worst)) {
        self->reason = "an agent failed, and the metric has no bound to score that with; state one "
                       "in \"bounds\"";
    } else if (isnan(scored.value)) {
        self->reason = "some episodes have no value for the metric";
    }
    return ee_amount_add(scored, ee_amount_times(ee_amount_stated(worst), failures));
}

static size_t episodes_of(const ee_requirement *requirement, const ee_protocol *protocol) {
    return requirement->world_count * protocol->blocks * protocol->episodes;
}

static ee_status measure_side(side *out, const ee_requirement *requirement,
                              const ee_judging *judging, const ee_arm *arm) {
    const ee_protocol *protocol = judging->tally->protocol;
    const bool by_replicate = requirement->unit == EE_UNIT_REPLICATE;
    out->units = by_replicate ? arm->player_count : ee_requirement_units(protocol, requirement);
    out->players = (double)arm->player_count;
    EE_NEW(out->totals, out->units);
    EE_NEW(out->traces, out->units);
    ee_cell cell;
    for (size_t next = 0, done = 0; next_cell(&cell, &next, protocol, requirement, arm); done++) {
        const size_t units[] = {[EE_UNIT_BLOCK] = cell.block,
                                [EE_UNIT_WORLD] = done / (arm->player_count * protocol->blocks),
                                [EE_UNIT_REPLICATE] = cell.player->replicate};
        const size_t unit = units[requirement->unit];
        const ee_amount total = score_cell(out, requirement, judging, &cell);
        out->totals[unit] = ee_amount_add(out->totals[unit], total);
        out->traces[unit] = out->traces[unit] * 31 + judging->tally->counts[cell.index].trace;
        out->total = ee_amount_add(out->total, total);
    }
    if (!out->reason && !(fabs(out->total.value) < 1e150)) {
        out->reason = "the totals are too large to compare";
    }
    if (!out->reason && judging->format != EE_FORMAT_1 &&
        out->failures == episodes_of(requirement, protocol) * arm->player_count) {
        out->reason = "an agent failed in every episode, so nothing of it was measured";
    }
    return EE_OK;
}

ee_status ee_requirement_means(double **out, size_t *count, const ee_requirement *requirement,
                               const ee_tally *tally, const ee_arm *arm) {
    EE_AUTO(side_free) side measured = {0};
    EE_TRY(measure_side(&measured, requirement,
                        &(ee_judging){tally, .format = tally->protocol->format}, arm));
    const double episodes = (double)episodes_of(requirement, tally->protocol) * measured.players /
                            (double)measured.units;
    EE_NEW(*out, measured.units);
    for (size_t i = 0; i < measured.units; i++) {
        (*out)[i] = measured.totals[i].value / episodes;
    }
    *count = measured.units;
    return EE_OK;
}

static ee_status add_figures(ee_judgement *out, json_t *more) {
    return json_object_update_new(out->figures, more) == 0 ? EE_OK : ee_fail_memory();
}

/* The arm's lead in one unit, times both numbers of players, so that whole totals tie exactly. */
static ee_amount scaled_lead(const side *ours, const side *theirs, size_t unit) {
    return ee_amount_add(ee_amount_times(ours->totals[unit], theirs->players),
                         ee_amount_times(theirs->totals[unit], -ours->players));
}

/* Leaves one total for each training run, which is the mean of its copies. Gives the most slack. */
static double merge_copies(double *out, side *self, const ee_judging *judging, const ee_arm *arm) {
    const size_t *originals = judging->tally->originals + arm->first_player;
    const bool merges = judging->format != EE_FORMAT_1;
    double slack = 0;
    self->units = 0;
    for (size_t i = 0; i < arm->player_count; i++) {
        ee_amount total = self->totals[i];
        double copies = 1;
        for (size_t j = i + 1; merges && j < arm->player_count; j++) {
            if (originals[j] == originals[i]) {
                total = ee_amount_add(total, self->totals[j]);
                copies++;
            }
        }
        if (!merges || originals[i] == arm->first_player + i) {
            out[self->units++] = total.value / copies;
            slack = merges ? fmax(slack, total.slack / copies) : 0;
        }
    }
    return slack;
}

static ee_status test_replicates(ee_test_result *out, const ee_requirement *test,
                                 const ee_judging *judging, side *ours, side *theirs) {
    double a[EE_PLAYER_LIMIT];
    double b[EE_PLAYER_LIMIT];
    const double slack =
        merge_copies(a, ours, judging, test->arm) + merge_copies(b, theirs, judging, test->control);
    const double alpha = judging->tally->protocol->alpha;
    return claims_more(test->relation)
               ? ee_permutation(out, a, ours->units, b, theirs->units, slack, alpha)
               : ee_permutation(out, b, theirs->units, a, ours->units, slack, alpha);
}

/* Keeps the first of the units in which both arms played the very same episodes. */
static size_t drop_repeats(double *leads, const side *ours, const side *theirs) {
    size_t kept = 0;
    for (size_t i = 0; i < ours->units; i++) {
        size_t first = 0;
        while (ours->traces[first] != ours->traces[i] ||
               theirs->traces[first] != theirs->traces[i]) {
            first++;
        }
        leads[kept] = leads[i];
        kept += first == i;
    }
    return kept;
}

static ee_status test_pairs(ee_test_result *out, const ee_requirement *test,
                            const ee_judging *judging, side *ours, const side *theirs) {
    const double alpha = judging->tally->protocol->alpha;
    const size_t count = ours->units;
    ee_amount amounts[EE_WILCOXON_LIMIT];
    double leads[EE_WILCOXON_LIMIT];
    for (size_t i = 0; i < count; i++) {
        amounts[i] = scaled_lead(ours, theirs, i);
        amounts[i].value *= claims_more(test->relation) ? 1 : -1;
        leads[i] = amounts[i].value;
    }
    if (judging->format == EE_FORMAT_1) {
        return ee_wilcoxon(out, leads, count, alpha);
    }
    EE_TRY(ee_amounts_settle(leads, amounts, count));
    EE_TRY(ee_wilcoxon(out, leads, count, alpha));
    ours->units = drop_repeats(leads, ours, theirs);
    if (ours->units == count) {
        return EE_OK;
    }
    /* To drop repeats must not help a claim, as it would where they are its losses. */
    ee_test_result distinct;
    EE_TRY(ee_wilcoxon(&distinct, leads, ours->units, alpha));
    *out = distinct.p >= out->p ? distinct : *out;
    return EE_OK;
}

static ee_status judge_test(ee_judgement *out, const ee_requirement *test,
                            const ee_judging *judging, side *ours, side *theirs) {
    const ee_protocol *protocol = judging->tally->protocol;
    const bool more = claims_more(test->relation);
    const bool by_replicate = test->unit == EE_UNIT_REPLICATE;
    const size_t listed = ours->units + (by_replicate ? theirs->units : 0);
    double episodes = (double)episodes_of(test, protocol);
    ee_test_result result;
    if (by_replicate) {
        EE_TRY(test_replicates(&result, test, judging, ours, theirs));
    } else {
        episodes = episodes / (double)ours->units * ours->players * theirs->players;
        EE_TRY(test_pairs(&result, test, judging, ours, theirs));
    }
    const size_t repeats = listed - ours->units - (by_replicate ? theirs->units : 0);
    /* The report speaks of arm minus control, for one episode. */
    const double scale = more ? episodes : -episodes;
    out->p = result.p;
    return add_figures(out, json_pack("{s:s, s:I, s:o*, s:s, s:o, s:[o, o], s:o, s:o}", "unit",
                                      ee_unit_words[test->unit], "units", (json_int_t)ours->units,
                                      "repeats", repeats ? json_integer((json_int_t)repeats) : NULL,
                                      "shows", by_replicate && ours->units > 1 ? "method" : "agent",
                                      "effect", ee_json_number(result.effect / scale), "interval",
                                      ee_json_number((more ? result.low : result.high) / scale),
                                      ee_json_number((more ? result.high : result.low) / scale),
                                      "level", ee_json_number(1 - 2 * protocol->alpha), "p_value",
                                      ee_json_number(result.p)));
}

static ee_status judge_ratio(ee_judgement *out, const ee_requirement *ratio,
                             const ee_judging *judging, const side *ours, const side *theirs) {
    const ee_amount a = ee_amount_times(ours->total, theirs->players);
    const ee_amount b = ee_amount_times(theirs->total, ours->players);
    const int signs[] = {ee_amount_compare(a, (ee_amount){0}),
                         ee_amount_compare(b, (ee_amount){0})};
    if (judging->format != EE_FORMAT_1 &&
        (signs[0] < 0 || signs[1] < 0 || signs[0] + signs[1] == 0)) {
        return ee_json_set(out->figures, "reason",
                           json_string("a ratio means nothing where a total is negative or both "
                                       "are 0; use a margin or a test"));
    }
    out->holds = related(judging, a, ratio->relation, ee_amount_times(b, ratio->number));
    if (judging->format == EE_FORMAT_1 && b.value > 0) {
        out->holds = related(judging, (ee_amount){a.value / b.value}, ratio->relation,
                             (ee_amount){ratio->number});
    }
    return add_figures(out,
                       json_pack("{s:o}", "measured_ratio", ee_json_number(a.value / b.value)));
}

static ee_status judge_margin(ee_judgement *out, const ee_requirement *margin,
                              const ee_judging *judging, const side *ours, const side *theirs) {
    json_t *margins = json_array();
    EE_TRY(ee_json_set(out->figures, "margins", margins));
    out->holds = true;
    for (size_t i = 0; i < ours->units; i++) {
        const ee_amount lead = ee_amount_over(scaled_lead(ours, theirs, i),
                                              (ee_amount){ours->players * theirs->players});
        out->holds = out->holds &&
                     related(judging, lead, margin->relation, ee_amount_stated(margin->number));
        EE_TRY(ee_json_push(margins, ee_json_number(lead.value)));
    }
    return EE_OK;
}

static ee_status judge_comparison(ee_judgement *out, const ee_requirement *requirement,
                                  const ee_judging *judging) {
    EE_AUTO(side_free) side ours = {0};
    EE_AUTO(side_free) side theirs = {0};
    EE_TRY(measure_side(&ours, requirement, judging, requirement->arm));
    EE_TRY(measure_side(&theirs, requirement, judging, requirement->control));
    const double episodes = (double)episodes_of(requirement, judging->tally->protocol);
    const double totals[] = {ours.total.value / ours.players, theirs.total.value / theirs.players};
    EE_TRY(add_figures(out, json_pack("{s:o, s:o, s:o, s:o, s:I}", "arm_total",
                                      ee_json_number(totals[0]), "control_total",
                                      ee_json_number(totals[1]), "arm_mean",
                                      ee_json_number(totals[0] / episodes), "control_mean",
                                      ee_json_number(totals[1] / episodes), "failures",
                                      (json_int_t)ours.failures + (json_int_t)theirs.failures)));
    if (ours.reason || theirs.reason) {
        return ee_json_set(out->figures, "reason",
                           json_string(ours.reason ? ours.reason : theirs.reason));
    }
    switch (requirement->kind) {
    case EE_REQUIRE_TEST:
        return judge_test(out, requirement, judging, &ours, &theirs);
    case EE_REQUIRE_RATIO:
        return judge_ratio(out, requirement, judging, &ours, &theirs);
    default:
        return judge_margin(out, requirement, judging, &ours, &theirs);
    }
}

static ee_status judge_mean(ee_judgement *out, const ee_requirement *mean,
                            const ee_judging *judging) {
    const ee_protocol *protocol = judging->tally->protocol;
    EE_AUTO(side_free) side ours = {0};
    EE_TRY(measure_side(&ours, mean, judging, mean->arm));
    ee_amount divisor = {(double)episodes_of(mean, protocol) * ours.players};
    const char *reason = ours.reason;
    if (json_object_get(mean->entry, "per")) {
        divisor.value = 0;
        ee_cell cell;
        for (size_t next = 0; next_cell(&cell, &next, protocol, mean, mean->arm);) {
            divisor =
                ee_amount_add(divisor, ee_tally_at(judging->tally, cell.index, mean->per)->scored);
        }
        if (ours.failures) {
            reason = "the agent failed, and a failed episode has no worst share of another metric";
        } else if (!isfinite(divisor.value) ||
                   !related(judging, divisor, EE_GREATER, (ee_amount){0})) {
            reason = "the metric in \"per\" has no positive total";
        }
    }
    const ee_amount measured = reason ? (ee_amount){NAN} : ee_amount_over(ours.total, divisor);
    out->holds =
        !reason && related(judging, measured, mean->relation, ee_amount_stated(mean->number));
    return add_figures(out, json_pack("{s:o, s:o, s:o, s:I, s:s*}", "arm_total",
                                      ee_json_number(ours.total.value), "divisor",
                                      ee_json_number(divisor.value), "measured_mean",
                                      ee_json_number(measured.value), "failures",
                                      (json_int_t)ours.failures, "reason", reason));
}

static ee_status judge_range(ee_judgement *out, const ee_requirement *range,
                             const ee_judging *judging) {
    const ee_tally *tally = judging->tally;
    ee_amount lowest = {INFINITY};
    ee_amount highest = {-INFINITY};
    json_int_t failures = 0;
    bool missing = false;
    ee_cell cell;
    for (size_t next = 0; next_cell(&cell, &next, tally->protocol, range, range->arm);) {
        const ee_figures *figures = ee_tally_at(tally, cell.index, range->column);
        lowest = figures->lowest.value < lowest.value ? figures->lowest : lowest;
        highest = figures->highest.value > highest.value ? figures->highest : highest;
        failures += tally->counts[cell.index].failures;
        missing = missing || isnan(figures->scored.value);
    }
    const char *reason = failures  ? "the agent failed, and a failed episode lies in no range"
                         : missing ? "some episodes have no value for the metric"
                                   : NULL;
    out->holds = !reason && related(judging, lowest, EE_AT_LEAST, ee_amount_stated(range->low)) &&
                 related(judging, highest, EE_AT_MOST, ee_amount_stated(range->high));
    return add_figures(
        out, json_pack("{s:o, s:o, s:I, s:s*}", "lowest", ee_json_number(lowest.value), "highest",
                       ee_json_number(highest.value), "failures", failures, "reason", reason));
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
                               const ee_judging *judging) {
    out->holds = false;
    out->p = 1;
    switch (requirement->kind) {
    case EE_REQUIRE_MEAN:
        return judge_mean(out, requirement, judging);
    case EE_REQUIRE_RANGE:
        return judge_range(out, requirement, judging);
    case EE_REQUIRE_UNSEEN:
        return judge_unseen(out, requirement, judging->tally);
    case EE_REQUIRE_CHECK:
        return judge_check(out, requirement, judging->checks);
    case EE_REQUIRE_ANY:
        return EE_OK;
    default:
        return judge_comparison(out, requirement, judging);
    }
}
