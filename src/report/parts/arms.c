/* Every arm's means, world by world. */
#include "report/parts/parts.h"
#include "result/scores.h"

#include <math.h>

enum {
    CHART_LIMIT = 12
};

static bool is_share(const ee_protocol *protocol, size_t column, size_t world) {
    const ee_metric bounds = ee_column_bounds(protocol, &protocol->worlds[world], protocol->players,
                                              protocol->columns[column]);
    return bounds.low == 0 && bounds.high == 1;
}

typedef ee_estimate world_means[EE_SHOWN_ARMS];

/* Fills in one arm's column. A mean is NaN where there is no score, and an interval with one run.
 */
static ee_status estimate_means(world_means *out, const ee_tally *tally, size_t column,
                                size_t index) {
    const ee_protocol *protocol = tally->protocol;
    const ee_arm *arm = &protocol->arms[index];
    const size_t worlds = ee_at_most(protocol->world_count, EE_SHOWN_WORLDS);
    const size_t runs = ee_arm_runs(protocol, arm);
    EE_AUTO_FREE double *scores = NULL;
    EE_NEW(scores, worlds * runs);
    ee_run_scores scored[EE_SHOWN_WORLDS];
    size_t count = 0;
    for (size_t world = 0; world < worlds; world++) {
        out[world][index] = (ee_estimate){ee_arm_score(tally, column, world, arm), NAN, NAN};
        bool whole = runs > 1;
        for (size_t run = 0; whole && run < runs; run++) {
            scores[world * runs + run] = ee_run_score(tally, column, world, arm, run);
            whole = !isnan(scores[world * runs + run]);
        }
        if (whole) {
            scored[count++] = (ee_run_scores){scores + world * runs, runs};
        }
    }
    ee_estimate means[EE_SHOWN_WORLDS];
    if (count) {
        EE_TRY(ee_aggregate(&(ee_aggregates){.world_means = means}, scored, count));
    }
    for (size_t i = 0; i < count; i++) {
        ee_estimate *own = &out[(size_t)(scored[i].scores - scores) / runs][index];
        own->low = means[i].low;
        own->high = means[i].high;
    }
    return EE_OK;
}

static void add_row(ee_page *page, const ee_tally *tally, size_t column, size_t world,
                    const ee_estimate *means, const ee_digits *digits) {
    const ee_protocol *protocol = tally->protocol;
    const size_t arms = ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
    double lowest = 0;
    double highest = is_share(protocol, column, world);
    for (size_t arm = 0; arm < arms; arm++) {
        lowest = fmin(lowest, means[arm].value);
        highest = fmax(highest, means[arm].value);
    }
    ee_page_head(page, (const char *[]){protocol->worlds[world].name, NULL});
    for (size_t arm = 0; arm < arms; arm++) {
        const double shade = arms > 1 ? (means[arm].value - lowest) / (highest - lowest) : 0;
        const double failures = ee_tally_counts(tally, world, &protocol->arms[arm]).failures;
        const ee_phrase text =
            ee_phrase_of(failures > 0 ? "%s (%.0f failed)" : "%s",
                         ee_figure_with(digits, means[arm].value).text, failures);
        ee_page_add(page, EE_ITEM_CELL, EE_CELL_NUMBER,
                    (const char *[4]){text.text, ee_interval_with(digits, &means[arm]).text},
                    (double[4]){isnan(shade) ? 0 : shade});
    }
}

static ee_status draw_table(ee_page *page, const ee_tally *tally, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    const size_t worlds = ee_at_most(protocol->world_count, EE_SHOWN_WORLDS);
    const size_t arms = ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
    world_means means[EE_SHOWN_WORLDS];
    ee_page_table(page, "Mean %s per episode", protocol->columns[column]);
    ee_page_head(page, (const char *[]){"World", NULL});
    for (size_t arm = 0; arm < arms; arm++) {
        ee_page_cell(page, EE_CELL_TEXT, "%s", protocol->arms[arm].name);
        EE_TRY(estimate_means(means, tally, column, arm));
    }
    ee_digits digits = {0};
    for (size_t world = 0; world < worlds; world++) {
        ee_digits_take(&digits, means[world], arms);
    }
    ee_page_detail(page, true);
    for (size_t world = 0; world < worlds; world++) {
        add_row(page, tally, column, world, means[world], &digits);
    }
    if (protocol->player_count * protocol->blocks > protocol->arm_count) {
        ee_page_note(page,
                     "In brackets: 95%% bootstrap intervals over an arm's replicates, or else "
                     "its blocks. With few of them, they are too narrow.");
    }
    ee_page_detail(page, false);
    return EE_OK;
}

/* Draws nothing if all its scores are the same. */
static void draw_world(ee_page *page, bool *started, const ee_tally *tally, size_t column,
                       size_t world) {
    const ee_protocol *protocol = tally->protocol;
    const size_t arms = ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
    ee_estimate ranges[EE_SHOWN_ARMS];
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < arms; i++) {
        const ee_arm *arm = &protocol->arms[i];
        ranges[i] = (ee_estimate){ee_arm_score(tally, column, world, arm), INFINITY, -INFINITY};
        for (size_t run = 0; run < ee_arm_runs(protocol, arm); run++) {
            const double score = ee_run_score(tally, column, world, arm, run);
            ranges[i].low = fmin(ranges[i].low, score);
            ranges[i].high = fmax(ranges[i].high, score);
        }
        lowest = fmin(lowest, ranges[i].low);
        highest = fmax(highest, ranges[i].high);
    }
    if (!(lowest < highest)) {
        return;
    }
    if (!*started) {
        ee_page_heading(page, "How the means vary");
        ee_page_text(page, "A dot is the mean. Its bar runs from the lowest block to the highest, "
                           "or over the replicates if the arm has any.");
    }
    *started = true;
    const char *metric = protocol->columns[column];
    ee_page_chart(page, EE_CHART_RANGES,
                  ee_phrase_of("Mean %s in %s", metric, protocol->worlds[world].name).text, metric,
                  NULL);
    ee_page_span(page, 0, is_share(protocol, column, world));
    for (size_t i = 0; i < arms; i++) {
        ee_page_range(page, protocol->arms[i].name, ranges[i].value, ranges[i].low, ranges[i].high);
    }
}

size_t ee_shown_columns(size_t *out, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    const json_t *show = json_object_get(protocol->resolved, "show");
    size_t count = 0;
    for (size_t i = 0; i < (show ? json_array_size(show) : 2) && count < EE_SHOWN_METRICS; i++) {
        out[count] =
            show ? (size_t)ee_column_find(protocol, json_string_value(json_array_get(show, i)))
                 : EE_VALUE_RETURN + i;
        size_t world = 0;
        while (world < protocol->world_count &&
               !ee_is_measured(&result->tally, out[count], world)) {
            world++;
        }
        count += world < protocol->world_count;
    }
    return count;
}

ee_status ee_part_arms(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    size_t columns[EE_SHOWN_METRICS];
    const size_t count = ee_shown_columns(columns, result);
    if (!count) {
        return EE_OK;
    }
    ee_page_section(page, "Arms by world");
    if (result->episodes.failed > 0) {
        ee_page_text(page, "A failed episode gets the worst return and success, and leaves any "
                           "other metric with no mean.");
    }
    if (protocol->arm_count > 1) {
        ee_page_text(page, "Within a row, more colour means more.");
    }
    if (protocol->world_count > EE_SHOWN_WORLDS || protocol->arm_count > EE_SHOWN_ARMS) {
        ee_page_note(page, "This page shows the first %d worlds and %d arms; report.json has all.",
                     EE_SHOWN_WORLDS, EE_SHOWN_ARMS);
    }
    for (size_t i = 0; i < count; i++) {
        EE_TRY(draw_table(page, &result->tally, columns[i]));
    }
    if (protocol->arm_count == 1 || protocol->world_count > CHART_LIMIT ||
        protocol->player_count * protocol->blocks == protocol->arm_count) {
        return EE_OK;
    }
    bool started = false;
    for (size_t i = 0; i < count && (i + 1) * protocol->world_count <= CHART_LIMIT; i++) {
        for (size_t world = 0; world < protocol->world_count; world++) {
            draw_world(page, &started, &result->tally, columns[i], world);
        }
    }
    return EE_OK;
}
