/* Every arm's means, world by world, and the metrics that are sums of others. */
#include "report/parts/parts.h"
#include "report/scores.h"

#include <math.h>

enum {
    CHARTED_WORLDS = 12
};

static void draw_table(ee_page *page, const ee_tally *tally, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    const size_t worlds = ee_at_most(protocol->world_count, EE_SHOWN_WORLDS);
    const size_t arms = ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
    ee_page_table(page, "Mean %s per episode", protocol->columns[column]);
    ee_page_head(page, (const char *[]){"World", NULL});
    for (size_t arm = 0; arm < arms; arm++) {
        ee_page_cell(page, EE_CELL_TEXT, "%s", protocol->arms[arm].name);
    }
    for (size_t world = 0; world < worlds; world++) {
        double means[EE_SHOWN_ARMS];
        double lowest = 0;
        double highest = 0;
        for (size_t arm = 0; arm < arms; arm++) {
            means[arm] = ee_arm_score(tally, column, world, &protocol->arms[arm]);
            lowest = fmin(lowest, means[arm]);
            highest = fmax(highest, means[arm]);
        }
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", protocol->worlds[world].name);
        for (size_t arm = 0; arm < arms; arm++) {
            const double shade = arms > 1 ? (means[arm] - lowest) / (highest - lowest) : 0;
            ee_page_add(page, EE_ITEM_CELL, EE_CELL_NUMBER,
                        (const char *[3]){ee_figure(means[arm]).text},
                        (double[4]){isnan(shade) ? 0 : shade});
        }
    }
}

static void draw_world(ee_page *page, const ee_tally *tally, size_t column, size_t world) {
    const ee_protocol *protocol = tally->protocol;
    const size_t arms = ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
    const ee_metric bounds = ee_column_bounds(protocol, &protocol->worlds[world], protocol->players,
                                              protocol->columns[column]);
    const bool is_share = bounds.low == 0 && bounds.high == 1;
    ee_page_add(page, EE_ITEM_CHART, EE_CHART_RANGES,
                (const char *[3]){protocol->worlds[world].name,
                                  ee_path_of("mean %s", protocol->columns[column]).text},
                (double[4]){0, is_share});
    for (const ee_arm *arm = protocol->arms; arm < protocol->arms + arms; arm++) {
        double lowest = INFINITY;
        double highest = -INFINITY;
        for (size_t run = 0; run < ee_arm_runs(protocol, arm); run++) {
            const double score = ee_run_score(tally, column, world, arm, run);
            lowest = fmin(lowest, score);
            highest = fmax(highest, score);
        }
        ee_page_range(page, arm->name, ee_arm_score(tally, column, world, arm), lowest, highest);
    }
}

ee_status ee_part_arms(ee_page *page, const ee_page_source *result) {
    const ee_protocol *protocol = result->venue->protocol;
    size_t columns[EE_SHOWN_METRICS];
    const size_t count = ee_shown_columns(columns, result);
    if (!count) {
        return EE_OK;
    }
    ee_page_section(page, "Arms by world");
    ee_page_text(page, "Means of the episodes as they were measured, failed ones included.%s",
                 protocol->arm_count > 1 ? " Within a row, more colour means more." : "");
    if (protocol->world_count > EE_SHOWN_WORLDS || protocol->arm_count > EE_SHOWN_ARMS) {
        ee_page_note(page, "This page shows the first %d worlds and %d arms; report.json has all.",
                     EE_SHOWN_WORLDS, EE_SHOWN_ARMS);
    }
    for (size_t i = 0; i < count; i++) {
        draw_table(page, result->tally, columns[i]);
    }
    if (protocol->arm_count > 1) {
        ee_page_heading(page, "How %s varies", protocol->columns[columns[0]]);
        ee_page_text(
            page,
            "A dot is the mean. Its bar runs from the lowest block to the highest, or over "
            "the replicates if the arm has any.%s",
            protocol->world_count > CHARTED_WORLDS ? " These are the first worlds." : "");
        for (size_t world = 0; world < ee_at_most(protocol->world_count, CHARTED_WORLDS); world++) {
            draw_world(page, result->tally, columns[0], world);
        }
    }
    return EE_OK;
}

/* Over all worlds and blocks, for one replicate on average. NaN if some world lacks the metric. */
static double arm_total(const ee_tally *tally, size_t column, const ee_arm *arm) {
    const ee_protocol *protocol = tally->protocol;
    double total = 0;
    for (size_t world = 0; world < protocol->world_count; world++) {
        const size_t first = ee_cell_index(protocol, world, arm->first_player, 0);
        for (size_t i = 0; i < arm->player_count * protocol->blocks; i++) {
            total += ee_tally_at(tally, first + i, column)->total;
        }
    }
    return total / (double)arm->player_count;
}

/* The metrics named WHOLE_PART. */
typedef struct split {
    size_t whole, count;
    size_t parts[EE_COLUMN_LIMIT];
    size_t arm_count;
    const ee_arm *arms[EE_SHOWN_ARMS]; /* those whose parts add up to the whole */
} split;

static bool find_split(split *out, const ee_tally *tally, size_t whole) {
    const ee_protocol *protocol = tally->protocol;
    const size_t length = strlen(protocol->columns[whole]);
    *out = (split){whole};
    for (size_t i = 0; i < protocol->column_count; i++) {
        if (strncmp(protocol->columns[i], protocol->columns[whole], length) == 0 &&
            protocol->columns[i][length] == '_') {
            out->parts[out->count++] = i;
        }
    }
    for (size_t arm = 0; out->count > 1 && arm < ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
         arm++) {
        const double total = arm_total(tally, whole, &protocol->arms[arm]);
        double rest = total;
        for (size_t i = 0; i < out->count; i++) {
            rest -= arm_total(tally, out->parts[i], &protocol->arms[arm]);
        }
        if (fabs(rest) <= 1e-9 * fabs(total)) {
            out->arms[out->arm_count++] = &protocol->arms[arm];
        }
    }
    return out->arm_count > 0;
}

static void draw_split(ee_page *page, const ee_tally *tally, const split *self) {
    const char *const *names = tally->protocol->columns;
    const char *whole = names[self->whole];
    ee_page_section(page, "The %s split", whole);
    ee_page_text(page,
                 "Totals over all worlds and blocks, for the arms whose parts add up to their %s.",
                 whole);
    ee_page_chart(page, EE_CHART_BARS, ee_path_of("Total %s, by its parts", whole).text, whole,
                  NULL);
    for (size_t arm = 0; arm < self->arm_count; arm++) {
        for (size_t i = 0; i < self->count; i++) {
            ee_page_series(page, names[self->parts[i]]);
            ee_page_bar(page, self->arms[arm]->name,
                        arm_total(tally, self->parts[i], self->arms[arm]));
        }
    }
    ee_page_table(page, "The parts of %s", whole);
    ee_page_head(page, (const char *[]){"Arm", NULL});
    for (size_t i = 0; i <= self->count; i++) {
        ee_page_cell(page, EE_CELL_TEXT, "%s", i < self->count ? names[self->parts[i]] : whole);
    }
    double sums[EE_COLUMN_LIMIT] = {0};
    for (size_t arm = 0; arm <= self->arm_count; arm++) {
        const bool last = arm == self->arm_count;
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", last ? "All these arms" : self->arms[arm]->name);
        for (size_t i = 0; i <= self->count; i++) {
            const size_t column = i < self->count ? self->parts[i] : self->whole;
            const double total = last ? sums[i] : arm_total(tally, column, self->arms[arm]);
            sums[i] += total;
            ee_page_number(page, total);
        }
    }
}

ee_status ee_part_splits(ee_page *page, const ee_page_source *result) {
    size_t columns[EE_SHOWN_METRICS];
    const size_t count = ee_shown_columns(columns, result);
    for (size_t i = 0; i < count; i++) {
        split found;
        if (find_split(&found, result->tally, columns[i])) {
            draw_split(page, result->tally, &found);
        }
    }
    return EE_OK;
}
