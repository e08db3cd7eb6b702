/* A shown metric WHOLE is split when the metrics named WHOLE_PART add up to it. */
#include "report/parts/parts.h"
#include "result/scores.h"

#include <math.h>

typedef struct split {
    size_t count;
    size_t parts[EE_COLUMN_LIMIT];
    const ee_player *example; /* one whose parts add up */
    /* By arm: the parts, the whole if they do not add up to it, and the whole. */
    double totals[EE_SHOWN_ARMS][EE_COLUMN_LIMIT + 2];
} split;

/* Over all worlds and blocks, for one replicate on average. NaN if some world lacks the metric. */
static double arm_total(const ee_tally *tally, size_t column, const ee_arm *arm) {
    const ee_protocol *protocol = tally->protocol;
    double total = 0;
    for (size_t world = 0; world < protocol->world_count; world++) {
        const size_t first = ee_cell_index(protocol, world, arm->first_player, 0);
        for (size_t i = 0; i < arm->player_count * protocol->blocks; i++) {
            total += ee_cell_total(tally, first + i, column);
        }
    }
    return total / (double)arm->player_count;
}

static bool find_split(split *out, const ee_tally *tally, size_t whole) {
    const ee_protocol *protocol = tally->protocol;
    const size_t length = strlen(protocol->columns[whole]);
    for (size_t i = 0; i < protocol->column_count; i++) {
        if (strncmp(protocol->columns[i], protocol->columns[whole], length) == 0 &&
            protocol->columns[i][length] == '_') {
            out->parts[out->count++] = i;
        }
    }
    for (size_t arm = 0; arm < ee_at_most(protocol->arm_count, EE_SHOWN_ARMS); arm++) {
        double *totals = out->totals[arm];
        const double total = arm_total(tally, whole, &protocol->arms[arm]);
        double rest = total;
        for (size_t i = 0; i < out->count; i++) {
            totals[i] = arm_total(tally, out->parts[i], &protocol->arms[arm]);
            rest -= totals[i];
        }
        const bool adds_up = fabs(rest) <= 1e-9 * fabs(total);
        for (size_t i = 0; !adds_up && i < out->count; i++) {
            totals[i] = NAN;
        }
        totals[out->count] = adds_up ? NAN : total;
        totals[out->count + 1] = total;
        out->example =
            adds_up ? &protocol->players[protocol->arms[arm].first_player] : out->example;
    }
    return out->count > 1 && out->example;
}

static void draw_split(ee_page *page, const ee_protocol *protocol, const split *self,
                       const char *whole) {
    const size_t arms = ee_at_most(protocol->arm_count, EE_SHOWN_ARMS);
    const char *head[EE_COLUMN_LIMIT + 4] = {"Arm"};
    const char **names = head + 1;
    ee_page_detail(page, true);
    ee_page_section(page, "The %s split", whole);
    for (size_t i = 0; i < self->count; i++) {
        names[i] = protocol->columns[self->parts[i]];
        const ee_metrics *own = &self->example->facts.metrics;
        const int found = ee_metrics_find(own, names[i]);
        if (found >= 0 && own->items[found].meaning) {
            ee_page_bullet(page, "%s is %s.", names[i], own->items[found].meaning);
        }
    }
    names[self->count] = "not split";
    names[self->count + 1] = whole;
    ee_page_chart(page, EE_CHART_BARS, ee_phrase_of("Total %s, by its parts", whole).text, whole,
                  NULL);
    for (size_t arm = 0; arm < arms; arm++) {
        for (size_t i = 0; i <= self->count; i++) {
            if (!isnan(self->totals[arm][i])) {
                ee_page_series(page, names[i]);
                ee_page_bar(page, protocol->arms[arm].name, self->totals[arm][i]);
            }
        }
    }
    ee_page_table(page, "The parts of %s, over all worlds and blocks", whole);
    ee_page_head(page, head);
    double sums[EE_COLUMN_LIMIT + 2] = {0};
    for (size_t arm = 0; arm <= arms; arm++) {
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", arm < arms ? protocol->arms[arm].name : "Together");
        for (size_t i = 0; i < self->count + 2; i++) {
            const double total = arm < arms ? self->totals[arm][i] : sums[i];
            sums[i] += isnan(total) ? 0 : total;
            ee_page_number(page, total);
        }
    }
}

ee_status ee_part_splits(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    size_t columns[EE_SHOWN_METRICS];
    const size_t count = ee_shown_columns(columns, result);
    for (size_t i = 0; i < count; i++) {
        split found = {0};
        if (find_split(&found, &result->tally, columns[i])) {
            draw_split(page, protocol, &found, protocol->columns[columns[i]]);
        }
    }
    return EE_OK;
}
