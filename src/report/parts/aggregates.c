/* Interquartile means and performance profiles over all worlds. */
#include "stats/aggregates.h"
#include "report/parts/parts.h"
#include "report/scores.h"

#include <math.h>

typedef struct aggregate {
    const char *metric;
    ee_estimate means[EE_SHOWN_ARMS]; /* NaN for an arm that lacks the metric */
} aggregate;

static ee_status draw_metric(aggregate *out, ee_page *page, const ee_tally *tally, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    const size_t arms = ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
    EE_AUTO(ee_scores_free) ee_scores scores = {0};
    EE_TRY(ee_scores_measure(&scores, tally, column));
    out->metric = protocol->columns[column];
    const ee_path axis = ee_path_of(
        "%s%s", out->metric, scores.normalised ? ", from 0 to 1 of each world's bounds" : "");
    ee_page_chart(page, EE_CHART_RANGES, ee_path_of("Interquartile mean of %s", out->metric).text,
                  axis.text, NULL);
    for (size_t arm = 0; arm < arms; arm++) {
        ee_estimate *mean = &out->means[arm];
        *mean = (ee_estimate){NAN, NAN, NAN};
        EE_TRY(scores.matrices[arm]
                   ? ee_interquartile_mean(mean, scores.matrices[arm],
                                           ee_arm_runs(protocol, &protocol->arms[arm]),
                                           scores.world_count)
                   : EE_OK);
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
    if (!count || ee_cell_count(protocol) == protocol->arm_count) {
        return EE_OK;
    }
    ee_page_section(page, "Across worlds");
    ee_page_text(page,
                 "A score is one block's mean in one world, or one replicate's. The interquartile "
                 "mean leaves out the lowest and highest quarter of an arm's scores; its 95%% "
                 "interval comes from %s bootstrap draws within each world. A profile gives the "
                 "share of scores above each value. These describe the result, and decide nothing.",
                 ee_figure(EE_BOOTSTRAP_DRAWS).text);
    aggregate found[EE_SHOWN_METRICS];
    for (size_t i = 0; i < count; i++) {
        EE_TRY(draw_metric(&found[i], page, result->tally, columns[i]));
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
