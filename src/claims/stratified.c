/* {"test": "stratified"}: training runs against training runs, within each world. */
#include "stats/stratified.h"
#include "claims/test.h"
#include "stats/aggregates.h"

#include <stdlib.h>

static const char SHARED_RUNS[] =
    "this test needs runs that were trained apart for each world, and here one checkpoint plays "
    "several; put {world} into the arm's \"checkpoint\", or use the test \"permutation\"";

/* An agent that was never trained, such as "random", has no luck of training to share. */
static bool is_trained_apart(const ee_protocol *protocol, const ee_arm *arm) {
    for (size_t i = 0; i < arm->player_count; i++) {
        const ee_player *player = &protocol->players[arm->first_player + i];
        const bool untrained = !arm->replicated && !player->trainings && !player->memory_file &&
                               !player->kind->foreign;
        if (!player->per_world && !untrained) {
            return false;
        }
    }
    return true;
}

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(ee_test_check(self, protocol, EE_UNIT_RUN));
    if (self->world_count > 1 && !is_trained_apart(protocol, self->arm)) {
        return ee_requirement_refuse("arm", SHARED_RUNS);
    }
    if (self->world_count > 1 && !is_trained_apart(protocol, self->control)) {
        return ee_requirement_refuse("than", SHARED_RUNS);
    }
    return EE_OK;
}

static double floor_of(const ee_requirement *self, const ee_protocol *protocol, size_t units) {
    (void)protocol;
    ee_stratum worlds[EE_WORLD_LIMIT];
    for (size_t i = 0; i < self->world_count; i++) {
        worlds[i].a_count = units ? units : self->arm->player_count;
        worlds[i].b_count =
            units && self->control->replicated ? units : self->control->player_count;
    }
    return ee_stratified_floor(worlds, self->world_count);
}

/* Each world's runs, with the side that is claimed to be higher as `a`. */
typedef struct strata {
    ee_stratum worlds[EE_WORLD_LIMIT];
    double *totals;
    size_t runs[2]; /* of the arm and the control, over all worlds, less copies */
} strata;

static void free_strata(strata *self) {
    free(self->totals);
}

static ee_status list_strata(strata *out, const ee_requirement *self, const ee_sides *sides) {
    const bool more = ee_wants_more(self);
    EE_NEW(out->totals, sides->ours.units + sides->theirs.units);
    double *room = out->totals;
    for (size_t world = 0; world < self->world_count; world++) {
        ee_runs both[2];
        ee_test_list_runs(both, room, self, sides, world);
        room += both[0].count + both[1].count;
        out->runs[0] += both[0].count;
        out->runs[1] += both[1].count;
        out->worlds[world] = (ee_stratum){both[!more].totals, both[more].totals, both[!more].count,
                                          both[more].count, both[0].slack + both[1].slack};
    }
    return EE_OK;
}

static bool shares_runs(const ee_side *side, const ee_arm *arm) {
    for (size_t i = arm->player_count;
         side->protocol->players[arm->first_player].per_world && i < side->units; i++) {
        for (size_t j = 0; j < i / arm->player_count * arm->player_count; j++) {
            if (side->traces[j] == side->traces[i]) {
                return true;
            }
        }
    }
    return false;
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_test_measure(&sides, out, judging));
    if (!out->reason &&
        (shares_runs(&sides.ours, self->arm) || shares_runs(&sides.theirs, self->control))) {
        out->reason = "a checkpoint is the same in two worlds, and this test needs runs that were "
                      "trained apart for each; use the test \"permutation\"";
    }
    if (out->reason) {
        return EE_OK;
    }
    EE_AUTO(free_strata) strata all = {0};
    EE_TRY(list_strata(&all, self, &sides));
    ee_estimate improvement = {0};
    EE_TRY(ee_stratified(&out->test, all.worlds, self->world_count));
    if (!judging->no_intervals) {
        EE_TRY(ee_improvement(&improvement, all.worlds, self->world_count));
    }
    out->test.low = improvement.low;
    out->test.high = improvement.high;
    const bool exact = ee_stratified_is_exact(all.worlds, self->world_count);
    if (!exact) {
        ee_buffer_text(&out->measured, "too many runs to count, so p is a proven upper bound; ");
    }
    if (self->by != 0) {
        ee_buffer_text(&out->measured, "after that shift, ");
    }
    out->caveat = "A stratified test is about these worlds, not about others like them. Its "
                  "interval comes from a bootstrap, and decides nothing.";
    EE_TRY(
        ee_test_report(out, &(ee_test_summary){.effect = "probability of improvement",
                                               .neutral = 0.5,
                                               .level = 0.95,
                                               .units = all.runs[0],
                                               .repeats = sides.ours.units + sides.theirs.units -
                                                          all.runs[0] - all.runs[1],
                                               .shows_method = all.runs[0] > self->world_count}));
    return ee_judgement_add(out, json_pack("{s:b}", "exact", exact));
}

static void chart(ee_page *page, const char *title, const ee_judgement *judgement,
                  const ee_sides *sides) {
    const ee_requirement *self = judgement->requirement;
    const ee_protocol *protocol = sides->ours.protocol;
    EE_AUTO(free_strata) strata all = {0};
    if (list_strata(&all, self, sides) != EE_OK) {
        return;
    }
    ee_page_chart(page, EE_CHART_RANGES, title, "probability of improvement", NULL);
    ee_page_span(page, 0, 1);
    ee_page_level(page, "", 0.5);
    for (size_t world = 0, i = 0; i < self->world_count && i < EE_CHARTED_WORLDS; world++) {
        ee_estimate own;
        if (self->worlds[world] && ee_improvement(&own, &all.worlds[i++], 1) == EE_OK) {
            ee_page_range(page, protocol->worlds[world].name, own.value, own.low, own.high);
        }
    }
}

const ee_requirement_kind ee_stratified_test = {
    "stratified", ee_test_fields, ee_comparison_fields, judge, check, chart, floor_of};
