/* The figures that each test and margin rests on, unit by unit. */
#include "protocol/judge.h"
#include "report/parts/parts.h"
#include "report/sentences.h"

#include <math.h>

enum {
    CHART_LIMIT = 24,
    POINT_LIMIT = 300,
    NAMED_WORLDS = 30
};

/* A requirement as the protocol has it and as it was judged. */
typedef struct comparison {
    const ee_claim *claim;
    const ee_requirement *rule;
    const json_t *judged;
} comparison;

static ee_status list_comparisons(ee_buffer *out, const ee_page_source *result) {
    const ee_protocol *protocol = result->venue->protocol;
    for (size_t i = 0; i < protocol->claim_count; i++) {
        const ee_claim *claim = &protocol->claims[i];
        const json_t *list = json_object_get(
            json_array_get(json_object_get(result->report, "claims"), i), "requirements");
        const ee_requirement *rule = claim->requirements;
        for (size_t j = 0; j < json_array_size(list); j++) {
            const json_t *options = json_object_get(json_array_get(list, j), "any");
            for (size_t k = 0; k <= json_array_size(options); k++, rule++) {
                const comparison found = {
                    claim, rule, k ? json_array_get(options, k - 1) : json_array_get(list, j)};
                if ((rule->kind == EE_REQUIRE_TEST || rule->kind == EE_REQUIRE_MARGIN) &&
                    !json_object_get(found.judged, "reason")) {
                    ee_buffer_add(out, &found, sizeof found);
                }
            }
        }
    }
    return ee_buffer_status(out);
}

static ee_path name_worlds(const comparison *self, const ee_protocol *protocol) {
    const size_t count = self->rule->world_count;
    size_t first = 0;
    while (!self->rule->worlds[first]) {
        first++;
    }
    return count == 1
               ? ee_path_of("%s", protocol->worlds[first].name)
               : ee_path_of("%s%zu worlds", count == protocol->world_count ? "all " : "", count);
}

static void draw_margins(ee_page *page, const comparison *self, const char *title) {
    const json_t *margins = json_object_get(self->judged, "margins");
    ee_page_add(page, EE_ITEM_CHART, EE_CHART_DOTS,
                (const char *[4]){title, "block", "difference in the block's total"},
                (double[4]){0, self->rule->number});
    ee_page_level(page, "required margin", self->rule->number);
    for (size_t i = 0; i < ee_at_most(json_array_size(margins), POINT_LIMIT); i++) {
        ee_page_point(page, (double)i, json_number_value(json_array_get(margins, i)));
    }
}

static ee_status draw_test(ee_page *page, const comparison *self, const ee_tally *tally,
                           const char *title) {
    const ee_requirement *test = self->rule;
    const ee_arm *arms[] = {test->arm, test->control};
    EE_AUTO_FREE double *ours = NULL;
    EE_AUTO_FREE double *theirs = NULL;
    size_t counts[2];
    EE_TRY(ee_requirement_means(&ours, &counts[0], test, tally, arms[0]));
    EE_TRY(ee_requirement_means(&theirs, &counts[1], test, tally, arms[1]));
    if (test->unit == EE_UNIT_REPLICATE) {
        ee_page_chart(page, EE_CHART_DOTS, title, "replicate", "mean per episode");
        for (size_t side = 0; side < 2; side++) {
            ee_page_series(page, arms[side]->name);
            for (size_t i = 0; i < ee_at_most(counts[side], POINT_LIMIT / 2); i++) {
                ee_page_point(page, (double)i, (side ? theirs : ours)[i]);
            }
        }
    } else if (test->unit == EE_UNIT_WORLD && counts[0] <= NAMED_WORLDS) {
        ee_page_chart(page, EE_CHART_BARS, title, "difference per episode", NULL);
        for (size_t world = 0, i = 0; i < counts[0]; i += test->worlds[world++]) {
            if (test->worlds[world]) {
                ee_page_bar(page, tally->protocol->worlds[world].name, ours[i] - theirs[i]);
            }
        }
    } else {
        const double effect = ee_json_real(self->judged, "effect", 0);
        ee_page_add(page, EE_ITEM_CHART, EE_CHART_DOTS,
                    (const char *[4]){title, ee_unit_words[test->unit], "difference per episode"},
                    (double[4]){0, effect});
        ee_page_level(page, ee_path_of("effect %s", ee_figure(effect).text).text, effect);
        ee_page_band(page,
                     ee_path_of("%g%% interval", 100 * ee_json_real(self->judged, "level", 0)).text,
                     ee_interval_end(self->judged, 0), ee_interval_end(self->judged, 1));
        for (size_t i = 0; i < ee_at_most(counts[0], POINT_LIMIT); i++) {
            ee_page_point(page, (double)i, ours[i] - theirs[i]);
        }
    }
    return EE_OK;
}

static bool same_chart(const ee_requirement *a, const ee_requirement *b) {
    return a->kind == b->kind && a->column == b->column && a->arm == b->arm &&
           a->control == b->control && a->unit == b->unit && a->relation == b->relation &&
           a->number == b->number && memcmp(a->worlds, b->worlds, sizeof a->worlds) == 0;
}

static ee_status draw_charts(ee_page *page, const comparison *list, size_t count,
                             const ee_tally *tally) {
    const ee_requirement *drawn[CHART_LIMIT];
    size_t charts = 0;
    bool cut = false;
    for (const comparison *self = list; self < list + count; self++) {
        const ee_requirement *rule = self->rule;
        size_t same = 0;
        while (same < charts && !same_chart(drawn[same], rule)) {
            same++;
        }
        cut =
            cut || same == CHART_LIMIT || ee_requirement_units(tally->protocol, rule) > POINT_LIMIT;
        if (same < charts || charts == CHART_LIMIT) {
            continue;
        }
        drawn[charts++] = rule;
        const ee_path title = ee_path_of(
            "%s: %s, %s %s %s, on %s", self->claim->name, tally->protocol->columns[rule->column],
            rule->arm->name, rule->unit == EE_UNIT_REPLICATE ? "and" : "minus", rule->control->name,
            name_worlds(self, tally->protocol).text);
        if (rule->kind == EE_REQUIRE_MARGIN) {
            draw_margins(page, self, title.text);
        } else {
            EE_TRY(draw_test(page, self, tally, title.text));
        }
    }
    if (cut) {
        ee_page_note(page,
                     "Only the first %d comparisons are drawn, and the first %d units of each.",
                     CHART_LIMIT, POINT_LIMIT);
    }
    return EE_OK;
}

static void list_tests(ee_page *page, const comparison *list, size_t count,
                       const ee_protocol *protocol) {
    bool begun = false;
    for (const comparison *self = list; self < list + count; self++) {
        const ee_requirement *test = self->rule;
        if (test->kind != EE_REQUIRE_TEST) {
            continue;
        }
        if (!begun) {
            ee_page_table(page, "Exact one-sided tests at alpha %g; the effect is per episode",
                          protocol->alpha);
            ee_page_head(page, (const char *[]){
                                   "Claim", "Metric", "Comparison", "On", "Effect",
                                   ee_path_of("%g%% interval", 100 - 200 * protocol->alpha).text,
                                   "p", "Holm's p", "Holds", NULL});
            begun = true;
        }
        const bool holds = ee_json_bool(self->judged, "holds", false);
        ee_page_row(page);
        ee_page_cell(page, EE_CELL_TEXT, "%s", self->claim->name);
        ee_page_cell(page, EE_CELL_TEXT, "%s", protocol->columns[test->column]);
        ee_page_cell(page, EE_CELL_TEXT, "%s %c %s", test->arm->name,
                     test->relation == EE_GREATER ? '>' : '<', test->control->name);
        ee_page_cell(page, EE_CELL_TEXT, "%s", name_worlds(self, protocol).text);
        ee_page_number(page, ee_json_real(self->judged, "effect", NAN));
        ee_page_cell(page, EE_CELL_NUMBER, "%s to %s",
                     ee_figure(ee_interval_end(self->judged, 0)).text,
                     ee_figure(ee_interval_end(self->judged, 1)).text);
        ee_page_cell(page, EE_CELL_NUMBER, "%.3g", ee_json_real(self->judged, "p_value", NAN));
        ee_page_cell(page, EE_CELL_NUMBER, "%.3g", ee_json_real(self->judged, "p_holm", NAN));
        ee_page_cell(page, holds ? EE_CELL_GOOD : EE_CELL_BAD, "%s", holds ? "yes" : "no");
    }
}

ee_status ee_part_differences(ee_page *page, const ee_page_source *result) {
    EE_AUTO(ee_buffer_free) ee_buffer found = {0};
    EE_TRY(list_comparisons(&found, result));
    const comparison *list = (const void *)found.data;
    const size_t count = found.size / sizeof *list;
    if (!count) {
        return EE_OK;
    }
    ee_page_section(page, "Differences");
    ee_page_text(page, "Every arm played the same seeds. Each mark is one unit of replication, as "
                       "its requirement counted it, with any failed episode scored against the "
                       "claim.");
    EE_TRY(draw_charts(page, list, count, result->tally));
    list_tests(page, list, count, result->venue->protocol);
    return EE_OK;
}
