/* Interquartile means and performance profiles over all worlds. */
#include "stats/aggregates.h"
#include "report/parts/parts.h"
#include "result/scores.h"

#include <math.h>
#include <stdlib.h>

typedef struct aggregate {
    const ee_protocol *protocol;
    const char *metric;
    ee_scores scores;
    ee_estimate means[EE_SHOWN_ARMS]; /* NaN for an arm that lacks the metric */
} aggregate;

static void free_aggregates(aggregate **list) {
    for (size_t i = 0; *list && i < EE_SHOWN_METRICS; i++) {
        ee_scores_free(&(*list)[i].scores);
    }
    free(*list);
}

static size_t shown_arms(const ee_protocol *protocol) {
    return ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
}

/* A task is one metric and arm. */
static ee_status estimate(void *list, size_t task, size_t worker) {
    (void)worker;
    const ee_protocol *protocol = ((aggregate *)list)->protocol;
    aggregate *self = (aggregate *)list + task / shown_arms(protocol);
    const size_t arm = task % shown_arms(protocol);
    const double *matrix = self->scores.matrices[arm];
    self->means[arm] = (ee_estimate){NAN, NAN, NAN};
    return matrix ? ee_interquartile_mean(&self->means[arm], matrix,
                                          ee_arm_runs(protocol, &protocol->arms[arm]),
                                          self->scores.world_count)
                  : EE_OK;
}

static ee_phrase axis_of(const aggregate *self) {
    return ee_phrase_of("%s%s", self->metric,
                        self->scores.normalised ? ", from 0 to 1 of each world's bounds" : "");
}

static void draw_means(ee_page *page, const aggregate *self) {
    ee_page_chart(page, EE_CHART_RANGES,
                  ee_phrase_of("Interquartile mean of %s", self->metric).text, axis_of(self).text,
                  NULL);
    for (size_t arm = 0; arm < shown_arms(self->protocol); arm++) {
        const ee_estimate *mean = &self->means[arm];
        ee_page_range(page, self->protocol->arms[arm].name, mean->value, mean->low, mean->high);
    }
}

static void draw_profiles(ee_page *page, const aggregate *self) {
    const ee_scores *scores = &self->scores;
    if (!(scores->lowest < scores->highest)) {
        return;
    }
    ee_page_chart(page, EE_CHART_LINES,
                  ee_phrase_of("Performance profile of %s", self->metric).text, axis_of(self).text,
                  "share of scores above");
    ee_page_span(page, 0, 1);
    for (size_t i = 0; i < shown_arms(self->protocol); i++) {
        const ee_arm *arm = &self->protocol->arms[i];
        if (!scores->matrices[i]) {
            continue;
        }
        const size_t count = ee_arm_runs(self->protocol, arm) * scores->world_count;
        ee_page_series(page, arm->name);
        for (size_t point = 0; point < EE_PROFILE_POINTS; point++) {
            const double threshold = ee_scores_threshold(scores, point);
            ee_page_point(page, threshold, ee_share_above(scores->matrices[i], count, threshold));
        }
    }
}

static void list_means(ee_page *page, const aggregate *list, size_t count) {
    const ee_protocol *protocol = list->protocol;
    ee_page_table(page, "Interquartile means, with 95%% stratified bootstrap intervals");
    ee_page_head(page, (const char *[]){"Arm", NULL});
    for (size_t i = 0; i < count; i++) {
        ee_page_cell(page, EE_CELL_TEXT, "%s", axis_of(&list[i]).text);
    }
    bool lone = false;
    for (size_t arm = 0; arm < shown_arms(protocol); arm++) {
        const bool varies = ee_arm_runs(protocol, &protocol->arms[arm]) > 1;
        lone = lone || !varies;
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", protocol->arms[arm].name);
        for (size_t i = 0; i < count; i++) {
            const ee_estimate *mean = &list[i].means[arm];
            ee_page_cell(
                page, EE_CELL_NUMBER, varies && !isnan(mean->value) ? "%s (%s to %s)" : "%s",
                ee_figure(mean->value).text, ee_figure(mean->low).text, ee_figure(mean->high).text);
        }
    }
    if (lone) {
        ee_page_note(page, "With one score in each world, an arm has no interval.");
    }
}

ee_status ee_part_aggregates(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    size_t columns[EE_SHOWN_METRICS];
    const size_t count = ee_shown_columns(columns, result);
    /* With one score for each arm, or one for each world, these would repeat the table above. */
    const size_t cells = ee_cell_count(protocol);
    if (!count || cells == protocol->arm_count || cells == protocol->world_count) {
        return EE_OK;
    }
    ee_page_detail(page, true);
    ee_page_section(page, "Aggregates");
    ee_page_text(page,
                 "A score is one block's mean in one world, or one replicate's. The interquartile "
                 "mean leaves out the lowest and highest quarter of an arm's scores; its 95%% "
                 "interval comes from %s bootstrap draws within each world. A profile gives the "
                 "share of scores above each value. These describe the result, and decide nothing.",
                 ee_figure(EE_BOOTSTRAP_DRAWS).text);
    EE_AUTO(free_aggregates) aggregate *list = NULL;
    EE_NEW(list, EE_SHOWN_METRICS);
    for (size_t i = 0; i < count; i++) {
        list[i].protocol = protocol;
        list[i].metric = protocol->columns[columns[i]];
        EE_TRY(ee_scores_measure(&list[i].scores, &result->tally, columns[i]));
    }
    EE_TRY(ee_parallel(count * shown_arms(protocol), result->venue->options.jobs, estimate, NULL,
                       list));
    for (size_t i = 0; i < 2 * count; i++) {
        (i < count ? draw_means : draw_profiles)(page, &list[i % count]);
    }
    list_means(page, list, count);
    return EE_OK;
}
