/* The figures that each comparison rests on, unit by unit. */
#include "claims/test.h"
#include "protocol/imported.h"
#include "report/parts/parts.h"

#include <math.h>

enum {
    CHART_LIMIT = 24,
    WEIGHT_COLUMNS = 6
};

typedef struct drawing {
    ee_page *page;
    const ee_exam_result *result;
    const ee_requirement *drawn[CHART_LIMIT];
    size_t charts, rows;
    bool cut;
    ee_digits digits; /* of the tests' effects */
} drawing;

typedef ee_status visitor(drawing *self, const ee_claim *claim, const ee_judgement *judged);

static ee_status each_measured(drawing *self, visitor *visit) {
    for (size_t i = 0; i < self->result->claims.count; i++) {
        const ee_judged_claim *judged = &self->result->claims.items[i];
        for (size_t j = 0; j < judged->claim->count; j++) {
            if (!judged->judgements[j].reason) {
                EE_TRY(visit(self, judged->claim, &judged->judgements[j]));
            }
        }
    }
    return EE_OK;
}

static bool same_chart(const ee_requirement *a, const ee_requirement *b) {
    return a->kind == b->kind && a->column == b->column && a->arm == b->arm &&
           a->control == b->control && a->unit == b->unit && a->relation == b->relation &&
           a->number == b->number && a->by == b->by && ee_ranges_equal(a->episodes, b->episodes) &&
           memcmp(a->worlds, b->worlds, sizeof a->worlds) == 0;
}

static ee_phrase name_metric(const ee_requirement *rule, const ee_protocol *protocol) {
    const ee_episode_range range = rule->episodes;
    return ee_phrase_of(range.count < protocol->episodes ? "%s in episodes %zu to %zu" : "%s",
                        protocol->columns[rule->column], range.first + 1,
                        range.first + range.count);
}

static ee_phrase name_comparison(const ee_requirement *rule, const ee_protocol *protocol) {
    return ee_phrase_of(rule->control ? "%s, %s %s %s" : "%s, %s", name_metric(rule, protocol).text,
                        rule->arm->name, ee_compares_runs(rule) ? "and" : "minus",
                        rule->control ? rule->control->name : "");
}

static ee_status draw_chart(drawing *self, const ee_claim *claim, const ee_judgement *judged) {
    const ee_requirement *rule = judged->requirement;
    const ee_protocol *protocol = self->result->protocol;
    size_t same = 0;
    while (same < self->charts && !same_chart(self->drawn[same], rule)) {
        same++;
    }
    if (!rule->kind->chart || same < self->charts) {
        return EE_OK;
    }
    self->cut |= same == CHART_LIMIT || ee_requirement_units(rule, protocol) > EE_CHARTED_UNITS;
    if (same == CHART_LIMIT) {
        return EE_OK;
    }
    if (!self->charts) {
        ee_page_section(self->page, "Differences");
        ee_page_text(self->page,
                     "%sEach mark is one block, world or replicate, with any failed episode "
                     "scored against the claim.",
                     ee_imported_count(protocol) ? "" : "Every arm played the same seeds. ");
    }
    self->drawn[self->charts++] = rule;
    const ee_phrase title =
        ee_phrase_of("For the claim \"%.1000s\": %s, on %s", claim->name,
                     name_comparison(rule, protocol).text, ee_name_worlds(rule, protocol).text);
    return ee_sides_chart(self->page, title.text, judged,
                          &(ee_judging){&self->result->tally, .format = protocol->format});
}

static ee_status take_digits(drawing *self, const ee_claim *claim, const ee_judgement *judged) {
    (void)claim;
    const ee_test_result *test = &judged->test;
    ee_digits_take(&self->digits, &(ee_estimate){test->effect, test->low, test->high}, 1);
    return EE_OK;
}

static ee_status list_test(drawing *self, const ee_claim *claim, const ee_judgement *judged) {
    ee_page *page = self->page;
    const ee_protocol *protocol = self->result->protocol;
    const ee_requirement *test = judged->requirement;
    if (!test->kind->floor) {
        return EE_OK;
    }
    if (!self->rows++) {
        ee_page_table(page, "One-sided tests at alpha %g", protocol->alpha);
        ee_page_head(page, (const char *[]){"Claim", "Test", "Metric", "Comparison", "On", "Effect",
                                            "Interval", "p", "Holm's p", "Holds", NULL});
    }
    ee_page_head(page, (const char *[]){claim->name, test->kind->name,
                                        name_metric(test, protocol).text, NULL});
    ee_page_cell(page, EE_CELL_TEXT, test->by != 0 ? "%s %c %s %+g" : "%s %c %s", test->arm->name,
                 ee_wants_more(test) ? '>' : '<',
                 test->control ? test->control->name : ee_figure(test->number).text,
                 ee_test_shift(test));
    ee_page_cell(page, EE_CELL_TEXT, "%s", ee_name_worlds(test, protocol).text);
    ee_page_cell(page, EE_CELL_NUMBER, "%s",
                 ee_figure_with(&self->digits, judged->test.effect).text);
    ee_page_cell(page, EE_CELL_NUMBER, "%s to %s",
                 ee_figure_with(&self->digits, judged->test.low).text,
                 ee_figure_with(&self->digits, judged->test.high).text);
    const char *mark = judged->p_invalid ? " (not valid)" : "";
    ee_page_cell(page, EE_CELL_NUMBER, "%.3g%s", judged->test.p, mark);
    ee_page_cell(page, EE_CELL_NUMBER, "%.3g%s", judged->p_holm, mark);
    ee_page_cell(page, judged->holds ? EE_CELL_GOOD : EE_CELL_BAD, "%s",
                 judged->holds ? "yes" : "no");
    return EE_OK;
}

/* Of too many worlds, only the first that weighs the most and the first that weighs the least. */
static bool is_listed(const ee_judgement *pooled, size_t rank) {
    const size_t count = pooled->requirement->world_count;
    size_t most = 0;
    size_t least = 0;
    for (size_t i = 0; i < count; i++) {
        most = pooled->weights[i] > pooled->weights[most] ? i : most;
        least = pooled->weights[i] < pooled->weights[least] ? i : least;
    }
    return count <= EE_SHOWN_WORLDS || rank == most || rank == least;
}

/* A column for each requirement of the claim that pools worlds. */
static void list_weights(ee_page *page, const ee_judged_claim *judged,
                         const ee_protocol *protocol) {
    const ee_judgement *pooled[WEIGHT_COLUMNS];
    size_t ranks[WEIGHT_COLUMNS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < judged->claim->count && count < WEIGHT_COLUMNS; i++) {
        pooled[count] = &judged->judgements[i];
        count += pooled[count]->weights != NULL;
    }
    if (!count) {
        return;
    }
    ee_page_table(page, "Each world's weight in \"%s\"; a negative one speaks against it",
                  judged->claim->name);
    ee_page_head(page, (const char *[]){"World", NULL});
    for (size_t i = 0; i < count; i++) {
        const ee_requirement *rule = pooled[i]->requirement;
        ee_page_cell(page, EE_CELL_TEXT, "%s (%s)", name_comparison(rule, protocol).text,
                     rule->kind->name);
    }
    bool cut = false;
    for (size_t world = 0; world < protocol->world_count; world++) {
        double percents[WEIGHT_COLUMNS] = {0};
        bool listed = false;
        for (size_t i = 0; i < count; i++) {
            if (pooled[i]->requirement->worlds[world]) {
                listed |= is_listed(pooled[i], ranks[i]);
                cut |= pooled[i]->requirement->world_count > EE_SHOWN_WORLDS;
                percents[i] = round(100 * pooled[i]->weights[ranks[i]++]);
            }
        }
        if (listed) {
            ee_page_head(page, (const char *[]){protocol->worlds[world].name, NULL});
        }
        for (size_t i = 0; listed && i < count; i++) {
            ee_page_cell(page, EE_CELL_NUMBER, pooled[i]->requirement->worlds[world] ? "%s%%" : "",
                         ee_figure(percents[i]).text);
        }
    }
    if (cut) {
        ee_page_note(page, "Of more than %d worlds, these weigh the most and the least.",
                     EE_SHOWN_WORLDS);
    }
}

ee_status ee_part_differences(ee_page *page, const ee_exam_result *result) {
    drawing self = {page, result};
    ee_page_detail(page, true);
    EE_TRY(each_measured(&self, draw_chart));
    if (self.cut) {
        ee_page_note(page,
                     "Only the first %d comparisons are drawn, and the first %d units of each.",
                     CHART_LIMIT, EE_CHARTED_UNITS);
    }
    EE_TRY(each_measured(&self, take_digits));
    EE_TRY(each_measured(&self, list_test));
    if (self.rows && result->protocol->stops_early) {
        ee_page_note(page,
                     "The run could stop early, and played %zu of at most %zu blocks. Only betting "
                     "tests allow for that, and means may flatter.",
                     result->protocol->blocks, result->protocol->planned_blocks);
    }
    for (size_t i = 0; i < ee_at_most(result->claims.count, CHART_LIMIT); i++) {
        ee_page_detail(page, result->claims.count > 1);
        list_weights(page, &result->claims.items[i], result->protocol);
    }
    return EE_OK;
}
