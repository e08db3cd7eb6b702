/* Each shown metric over all worlds: four aggregates, probabilities of improvement and profiles. */
#include "report/parts/parts.h"
#include "result/summary.h"
#include "stats/order.h"

#include <math.h>

typedef enum aggregate_kind {
    MEDIAN,
    INTERQUARTILE_MEAN,
    MEAN,
    OPTIMALITY_GAP,
    AGGREGATE_KINDS
} aggregate_kind;

static const char *const NAMES[] = {"Median", "Interquartile mean", "Mean", "Optimality gap"};

typedef struct metric_view {
    ee_page *page;
    const ee_protocol *protocol;
    size_t column;
    bool leading; /* it gets every chart, and is in the terminal's summary */
    ee_scores scores;
    ee_score_summary summary;
} metric_view;

static void free_view(metric_view *self) {
    ee_scores_free(&self->scores);
    ee_score_summary_free(&self->summary);
}

static const char *metric_of(const metric_view *self) {
    return self->protocol->columns[self->column];
}

static ee_phrase axis_of(const metric_view *self) {
    return ee_phrase_of("%s%s", self->scores.normalised ? "normalised " : "", metric_of(self));
}

static bool more_is_better(const metric_view *self) {
    return self->column == EE_VALUE_RETURN || self->column == EE_VALUE_SUCCESS;
}

static bool applies(const metric_view *self, aggregate_kind kind) {
    if (kind == OPTIMALITY_GAP) {
        return self->scores.has_unit_scale && more_is_better(self);
    }
    return kind != MEDIAN || self->scores.world_count > 1;
}

/* NaN for an arm that lacks a score. */
static ee_estimate aggregate_of(const metric_view *self, size_t arm, aggregate_kind kind) {
    const ee_aggregates *all = &self->summary.arms[arm].aggregates;
    const ee_estimate kinds[] = {all->median, all->interquartile_mean, all->mean,
                                 all->optimality_gap};
    return self->scores.matrices[arm] ? kinds[kind] : (ee_estimate){NAN, NAN, NAN};
}

/* A chart leaves out a mark with a NaN, so what has no interval gets one of no width. */
static ee_estimate drawn(ee_estimate estimate) {
    return isnan(estimate.low) ? (ee_estimate){estimate.value, estimate.value, estimate.value}
                               : estimate;
}

static void add_range(ee_page *page, const char *label, ee_estimate estimate) {
    ee_page_range(page, label, estimate.value, drawn(estimate).low, drawn(estimate).high);
}

static void draw_aggregate(const metric_view *self, aggregate_kind kind) {
    ee_page_chart(
        self->page, EE_CHART_RANGES, ee_phrase_of("%s of %s", NAMES[kind], axis_of(self).text).text,
        kind == OPTIMALITY_GAP ? "shortfall from 1; less is better" : axis_of(self).text, NULL);
    for (size_t arm = 0; arm < self->summary.arm_count; arm++) {
        add_range(self->page, self->protocol->arms[arm].name, aggregate_of(self, arm, kind));
    }
}

static void draw_profiles(const metric_view *self) {
    ee_page_chart(self->page, EE_CHART_LINES,
                  ee_phrase_of("Performance profile of %s", axis_of(self).text).text,
                  axis_of(self).text, "share of scores above");
    ee_page_span(self->page, 0, 1);
    for (size_t arm = 0; arm < self->summary.arm_count; arm++) {
        if (!self->scores.matrices[arm]) {
            continue;
        }
        ee_page_series(self->page, self->protocol->arms[arm].name);
        for (size_t i = 0; i < EE_PROFILE_POINTS; i++) {
            const ee_estimate share = drawn(self->summary.arms[arm].profile[i]);
            ee_page_spread(self->page, self->summary.thresholds[i], share.value, share.low,
                           share.high);
        }
    }
}

static ee_phrase title_of_pairs(const metric_view *self) {
    return ee_phrase_of(more_is_better(self) ? "Probability of improvement in %s"
                                             : "Probability of more %s",
                        metric_of(self));
}

static void draw_pairs(const metric_view *self) {
    const ee_arm *arms = self->protocol->arms;
    ee_page_chart(self->page, EE_CHART_RANGES, title_of_pairs(self).text, "probability", NULL);
    ee_page_span(self->page, 0, 1);
    ee_page_level(self->page, "", 0.5);
    for (size_t i = 0; i < self->summary.pair_count; i++) {
        const ee_arm_pair *pair = &self->summary.pairs[i];
        add_range(self->page,
                  ee_phrase_of("%s > %s", arms[pair->arm].name, arms[pair->control].name).text,
                  pair->improvement);
    }
}

static void draw_charts(const metric_view *self) {
    for (aggregate_kind kind = MEDIAN; kind < AGGREGATE_KINDS; kind++) {
        if (applies(self, kind) && (self->leading || kind == INTERQUARTILE_MEAN)) {
            draw_aggregate(self, kind);
        }
    }
    if (self->leading && self->summary.pair_count) {
        draw_pairs(self);
    }
    draw_profiles(self);
}

static void explain_scale(ee_buffer *out, const metric_view *self) {
    const ee_scores *scores = &self->scores;
    if (scores->scaled) {
        ee_buffer_text(out, " Each world is normalised by its scale, or else by its bounds.");
    } else if (scores->normalised) {
        ee_buffer_text(out, " Each world's bounds count as 0 and 1.");
    } else if (self->column == EE_VALUE_RETURN && !scores->has_unit_scale &&
               scores->world_count > 1) {
        ee_buffer_text(out,
                       " No world has a \"scale\", so one with larger returns weighs more, and "
                       "there is no optimality gap.");
    }
    if (scores->unscaled_count) {
        ee_buffer_text(out, " Left out, with neither a scale nor finite bounds:");
    }
    for (size_t i = 0; i < scores->unscaled_count; i++) {
        ee_buffer_printf(out, " %s%s", self->protocol->worlds[scores->unscaled[i]].name,
                         i + 1 < scores->unscaled_count ? "," : ".");
    }
}

static ee_status explain(const metric_view *self) {
    bool varied = false;
    bool lone = false;
    bool lacking = false;
    for (size_t arm = 0; arm < self->summary.arm_count; arm++) {
        const ee_estimate mean = aggregate_of(self, arm, MEAN);
        varied = varied || !isnan(mean.low);
        lone = lone || (isnan(mean.low) && !isnan(mean.value));
        lacking = lacking || isnan(mean.value);
    }
    EE_AUTO(ee_buffer_free) ee_buffer note = {0};
    ee_buffer_printf(&note, "Over %zu world%s%s.", self->scores.world_count,
                     ee_plural((double)self->scores.world_count),
                     varied ? ", with 95% bootstrap intervals, which decide nothing" : "");
    explain_scale(&note, self);
    ee_buffer_text(&note, lone ? " With one score in each world, an arm has no interval." : "");
    ee_buffer_text(&note,
                   lacking ? " An arm with a dash failed or lacks the metric somewhere." : "");
    ee_page_note(self->page, "%s", ee_buffer_string(&note));
    return ee_buffer_status(&note);
}

static ee_status list_aggregates(const metric_view *self) {
    ee_estimate rows[EE_SHOWN_ARMS][AGGREGATE_KINDS];
    size_t count = 0;
    ee_page_table(self->page, "Aggregates of %s", axis_of(self).text);
    ee_page_head(self->page, (const char *[]){"Arm", NULL});
    for (aggregate_kind kind = MEDIAN; kind < AGGREGATE_KINDS; kind++) {
        if (applies(self, kind)) {
            ee_page_cell(self->page, EE_CELL_TEXT, "%s", NAMES[kind]);
            for (size_t arm = 0; arm < self->summary.arm_count; arm++) {
                rows[arm][count] = aggregate_of(self, arm, kind);
            }
            count++;
        }
    }
    ee_digits digits = {0};
    for (size_t arm = 0; arm < self->summary.arm_count; arm++) {
        ee_digits_take(&digits, rows[arm], count);
    }
    for (size_t arm = 0; arm < self->summary.arm_count; arm++) {
        ee_page_head(self->page, (const char *[]){self->protocol->arms[arm].name, NULL});
        for (size_t i = 0; i < count; i++) {
            ee_page_estimate(self->page, &digits, &rows[arm][i]);
        }
    }
    return explain(self);
}

static void list_pairs(const metric_view *self) {
    const ee_arm *arms = self->protocol->arms;
    ee_digits digits = {0};
    for (size_t i = 0; i < self->summary.pair_count; i++) {
        ee_digits_take(&digits, &self->summary.pairs[i].improvement, 1);
    }
    ee_page_table(self->page, "%s", title_of_pairs(self).text);
    ee_page_head(self->page, (const char *[]){"Arm", "Over", "Probability", NULL});
    for (size_t i = 0; i < self->summary.pair_count; i++) {
        const ee_arm_pair *pair = &self->summary.pairs[i];
        ee_page_head(self->page,
                     (const char *[]){arms[pair->arm].name, arms[pair->control].name, NULL});
        ee_page_estimate(self->page, &digits, &pair->improvement);
    }
}

/* A few far scores would squeeze a profile into a corner, so it ends at the arms' outer fences:
 * three interquartile ranges beyond the quartiles. */
static ee_status fence_profiles(ee_summary_options *out, const metric_view *self) {
    out->low = INFINITY;
    out->high = -INFINITY;
    for (size_t arm = 0; arm < out->arm_count; arm++) {
        if (!self->scores.matrices[arm]) {
            continue;
        }
        const size_t count =
            ee_arm_runs(self->protocol, &self->protocol->arms[arm]) * self->scores.world_count;
        EE_AUTO_FREE double *sorted = NULL;
        EE_NEW(sorted, count);
        memcpy(sorted, self->scores.matrices[arm], count * sizeof *sorted);
        ee_sort_doubles(sorted, count);
        const double lower = sorted[count / 4];
        const double upper = sorted[count - 1 - count / 4];
        const double reach = upper > lower ? 3 * (upper - lower) : INFINITY;
        out->low = fmin(out->low, fmax(sorted[0], lower - reach));
        out->high = fmax(out->high, fmin(sorted[count - 1], upper + reach));
    }
    return EE_OK;
}

static void introduce(ee_page *page) {
    ee_page_section(page, "Aggregates");
    ee_page_text(page,
                 "A score is one block's mean in one world, or one replicate's. The median and the "
                 "mean are of the worlds' means, and the interquartile mean leaves out the lowest "
                 "and highest quarter of the scores. The optimality gap is the mean shortfall from "
                 "1. The probability of improvement is how often a score beats another arm's in "
                 "the same world. A profile gives the share of scores above each value. Bars and "
                 "bands are 95%% intervals from %s bootstrap draws within each world. All these "
                 "describe the result, and decide nothing.",
                 ee_figure(EE_BOOTSTRAP_DRAWS).text);
}

/* Adds nothing if no shown arm has all its scores. */
static ee_status draw_metric(ee_page *page, bool *started, const ee_exam_result *result,
                             size_t column) {
    const ee_protocol *protocol = result->protocol;
    EE_AUTO(free_view) metric_view self = {page, protocol, column, .leading = !*started};
    ee_summary_options options = {ee_at_most(protocol->arm_count, EE_SHOWN_ARMS),
                                  .jobs = result->runtime->pool.jobs};
    EE_TRY(ee_scores_measure(&self.scores, &result->tally, column));
    EE_TRY(fence_profiles(&options, &self));
    if (options.low > options.high) {
        return EE_OK;
    }
    EE_TRY(ee_score_summary_make(&self.summary, &self.scores, protocol, &options));
    const bool several_runs = protocol->player_count * protocol->blocks > protocol->arm_count;
    ee_page_detail(page, !self.leading || protocol->world_count == 1 || !several_runs);
    if (!*started) {
        introduce(page);
    }
    *started = true;
    const bool varies = options.low < options.high;
    if (varies) {
        draw_charts(&self);
    }
    EE_TRY(list_aggregates(&self));
    if (varies && self.summary.pair_count) {
        list_pairs(&self);
    }
    return EE_OK;
}

ee_status ee_part_aggregates(ee_page *page, const ee_exam_result *result) {
    size_t columns[EE_SHOWN_METRICS];
    const size_t count = ee_shown_columns(columns, result);
    /* With one score for each arm, these would repeat the table of means. */
    if (ee_cell_count(result->protocol) == result->protocol->arm_count) {
        return EE_OK;
    }
    bool started = false;
    for (size_t i = 0; i < count; i++) {
        EE_TRY(draw_metric(page, &started, result, columns[i]));
    }
    return EE_OK;
}
