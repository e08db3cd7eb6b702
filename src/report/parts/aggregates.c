/* Interquartile means and performance profiles over all worlds. */
#include "stats/aggregates.h"
#include "report/parts/parts.h"
#include "report/scores.h"

#include <math.h>

typedef struct aggregate {
    const char *metric;
    ee_estimate means[EE_SHOWN_ARMS]; /* NaN for an arm that lacks the metric */
} aggregate;

typedef struct bootstrap {
    const ee_protocol *protocol;
    const ee_scores *scores;
    ee_estimate *means;
} bootstrap;

static ee_status estimate(void *context, size_t arm, size_t worker) {
    (void)worker;
    const bootstrap *job = context;
    const double *matrix = job->scores->matrices[arm];
    job->means[arm] = (ee_estimate){NAN, NAN, NAN};
    return matrix ? ee_interquartile_mean(&job->means[arm], matrix,
                                          ee_arm_runs(job->protocol, &job->protocol->arms[arm]),
                                          job->scores->world_count)
                  : EE_OK;
}

static ee_status draw_metric(aggregate *out, ee_page *page, const ee_page_source *result,
                             size_t column) {
    const ee_tally *tally = result->tally;
    const ee_protocol *protocol = tally->protocol;
    const size_t arms = ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
    EE_AUTO(ee_scores_free) ee_scores scores = {0};
    EE_TRY(ee_scores_measure(&scores, tally, column));
    EE_TRY(ee_parallel(arms, result->venue->options.jobs, estimate, NULL,
                       &(bootstrap){protocol, &scores, out->means}));
    out->metric = protocol->columns[column];
    const ee_path axis = ee_path_of(
        "%s%s", out->metric, scores.normalised ? ", from 0 to 1 of each world's bounds" : "");
    ee_page_chart(page, EE_CHART_RANGES, ee_path_of("Interquartile mean of %s", out->metric).text,
                  axis.text, NULL);
    for (size_t arm = 0; arm < arms; arm++) {
        const ee_estimate *mean = &out->means[arm];
        ee_page_range(page, protocol->arms[arm].name, mean->value, mean->low, mean->high);
    }
    if (!(scores.lowest < scores.highest)) {
        return EE_OK;
    }
    ee_page_add(page, EE_ITEM_CHART, EE_CHART_LINES,
                (const char *[4]){ee_path_of("Performance profile of %s", out->metric).text,
                                  axis.text, "share of scores above"},
                (double[4]){0, 1});
    for (size_t arm = 0; arm < arms; arm++) {
        const size_t count = ee_arm_runs(protocol, &protocol->arms[arm]) * scores.world_count;
        for (size_t i = 0; scores.matrices[arm] && i < EE_PROFILE_POINTS; i++) {
            const double threshold = ee_scores_threshold(&scores, i);
            if (i == 0) {
                ee_page_series(page, protocol->arms[arm].name);
            }
            ee_page_point(page, threshold, ee_share_above(scores.matrices[arm], count, threshold));
        }
    }
    return EE_OK;
}

ee_status ee_part_aggregates(ee_page *page, const ee_page_source *result) {
    const ee_protocol *protocol = result->venue->protocol;
    size_t columns[EE_SHOWN_METRICS];
    const size_t count = ee_shown_columns(columns, result);
    /* With one score for each arm, or one for each world, these would repeat the table above. */
    const size_t cells = ee_cell_count(protocol);
    if (!count || cells == protocol->arm_count || cells == protocol->world_count) {
        return EE_OK;
    }
    ee_page_section(page, "Aggregates");
    ee_page_text(page,
                 "A score is one block's mean in one world, or one replicate's. The interquartile "
                 "mean leaves out the lowest and highest quarter of an arm's scores; its 95%% "
                 "interval comes from %s bootstrap draws within each world. A profile gives the "
                 "share of scores above each value. These describe the result, and decide nothing.",
                 ee_figure(EE_BOOTSTRAP_DRAWS).text);
    aggregate found[EE_SHOWN_METRICS];
    for (size_t i = 0; i < count; i++) {
        EE_TRY(draw_metric(&found[i], page, result, columns[i]));
    }
    ee_page_table(page, "Interquartile means, with 95%% stratified bootstrap intervals");
    ee_page_head(page, (const char *[]){"Arm", NULL});
    for (size_t i = 0; i < count; i++) {
        ee_page_cell(page, EE_CELL_TEXT, "%s", found[i].metric);
    }
    bool lone = false;
    for (size_t arm = 0; arm < ee_at_most(protocol->arm_count, EE_SHOWN_ARMS); arm++) {
        const bool varies = ee_arm_runs(protocol, &protocol->arms[arm]) > 1;
        lone = lone || !varies;
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", protocol->arms[arm].name);
        for (size_t i = 0; i < count; i++) {
            const ee_estimate *mean = &found[i].means[arm];
            ee_page_cell(
                page, EE_CELL_NUMBER, varies && !isnan(mean->value) ? "%s (%s to %s)" : "%s",
                ee_figure(mean->value).text, ee_figure(mean->low).text, ee_figure(mean->high).text);
        }
    }
    if (lone) {
        ee_page_note(page, "With one score in each world, an arm has no interval.");
    }
    return EE_OK;
}
