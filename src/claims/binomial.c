/* {"test": "binomial"}: a rate against a number, in each world and checkpoint by itself. */
#include "stats/binomial.h"
#include "claims/test.h"

#include <math.h>

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    if (self->control || !(self->number > 0 && self->number < 1)) {
        return ee_requirement_refuse(
            "than", "this test holds a rate against a number above 0 and below 1, such as 0.9");
    }
    return ee_test_check(self, protocol, EE_UNIT_EPISODE);
}

/* Of the episodes that speak for the claim, which are the 0s where it is "less". */
static double rate_of(const ee_requirement *self) {
    return ee_wants_more(self) ? self->number : 1 - self->number;
}

static double floor_of(const ee_requirement *self, const ee_protocol *protocol, size_t units) {
    units = units ? units : ee_requirement_units(self, protocol);
    return ee_binomial_tail(units, units, rate_of(self));
}

typedef struct trials {
    ee_cell first;
    size_t hits, episodes;
    bool alike; /* they are all the very same episode */
} trials;

/* A failed episode speaks against the claim. Blocks that are all the same count as one. */
static trials count_trials(ee_judgement *out, const ee_tally *tally, const ee_cell *first) {
    const ee_requirement *self = out->requirement;
    const ee_protocol *protocol = tally->protocol;
    trials all = {*first};
    bool repeat = true;
    for (size_t cell = first->index; cell < first->index + protocol->blocks; cell++) {
        const ee_figures *figures = ee_tally_at(tally, cell, self->column);
        const size_t failures = tally->counts[cell].failures;
        if (figures->not_binary) {
            out->reason =
                "this test needs a metric that is 0 or 1 in every episode; use \"betting\"";
            return all;
        }
        const size_t ones = (size_t)figures->scored.value;
        all.hits += ee_wants_more(self) ? ones : self->episodes.count - failures - ones;
        all.episodes += self->episodes.count;
        out->failures += failures;
        repeat = repeat && tally->counts[cell].trace == tally->counts[first->index].trace;
    }
    if (!repeat) {
        return all;
    }
    return (trials){*first, all.hits / protocol->blocks, self->episodes.count,
                    !tally->counts[first->index].varies};
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    const ee_protocol *protocol = judging->tally->protocol;
    ee_test_require(out, judging);
    trials weakest = {0};
    double highest_p = -1;
    size_t tested = 0;
    const ee_named_world *unvaried = NULL;
    ee_cell cell;
    for (size_t next = 0; ee_requirement_next_cell(&cell, &next, self, protocol, self->arm);
         next += protocol->blocks - 1, tested++) {
        const trials own = count_trials(out, judging->tally, &cell);
        const double p = ee_binomial_tail(own.hits, own.episodes, rate_of(self));
        if (p > highest_p || (p == highest_p && own.hits < weakest.hits)) {
            highest_p = p;
            weakest = own;
        }
        if (own.alike && own.episodes > 1 && own.hits) {
            unvaried = cell.world;
        }
        if (!cell.player->fresh && self->episodes.count > 1) {
            out->caveat =
                "A binomial test takes the episodes to be independent, which they are not "
                "if the agent learns within a block; \"fresh\" would rule that out.";
        }
    }
    if (out->reason) {
        return EE_OK;
    }
    if (unvaried) {
        EE_TRY(
            ee_warn(judging->warnings,
                    "%s played the very same episode at every seed of %s, so its rate there is "
                    "that of one start. If the starts should differ, the world ignores its seed.",
                    self->arm->name, unvaried->name));
    }
    ee_test_result *test = &out->test;
    EE_TRY(ee_binomial(test, weakest.hits, weakest.episodes, rate_of(self), protocol->alpha));
    const size_t ones = ee_wants_more(self) ? weakest.hits : weakest.episodes - weakest.hits;
    if (!ee_wants_more(self)) {
        *test = (ee_test_result){test->p, .effect = (double)ones / (double)weakest.episodes,
                                 1 - test->high, 1 - test->low};
    }
    if (tested > 1) {
        ee_buffer_printf(
            &out->measured, "the weakest of %zu, each tested by itself, is %s in %s: ", tested,
            ee_player_name(protocol, weakest.first.player).text, weakest.first.world->name);
    }
    ee_buffer_printf(&out->measured, "%zu of %zu; ", ones, weakest.episodes);
    EE_TRY(ee_judgement_add(out, json_pack("{s:I, s:I}", "successes", (json_int_t)ones, "failures",
                                           (json_int_t)out->failures)));
    return ee_test_report(out, &(ee_test_summary){.effect = "rate",
                                                  .neutral = self->number,
                                                  .level = 1 - 2 * protocol->alpha,
                                                  .units = weakest.episodes,
                                                  .repeats = ee_requirement_units(self, protocol) -
                                                             weakest.episodes});
}

static const ee_field fields[] = {{"test", EE_FIELD_TEXT, true}, {0}};

const ee_requirement_kind ee_binomial_test = {"binomial", fields, ee_threshold_fields,
                                              judge,      check,  .floor = floor_of};
