/* {"test": "betting"}: the mean of bounded scores, valid after any number of blocks. */
#include "claims/stop.h"
#include "claims/test.h"

#include <math.h>

/* Of an arm's mean per episode in one block. With a tally they are NaN if it contradicts them. */
static ee_metric bounds_of(const ee_requirement *self, const ee_protocol *protocol,
                           const ee_arm *arm, const ee_tally *tally) {
    ee_metric mean = {0};
    ee_cell cell;
    for (size_t next = 0; arm && ee_requirement_next_cell(&cell, &next, self, protocol, arm);
         next += protocol->blocks - 1) {
        const ee_metric own = tally ? ee_tally_bounds(tally, &cell, self->column)
                                    : ee_column_bounds(protocol, cell.world, cell.player,
                                                       protocol->columns[self->column]);
        mean.low += own.low / (double)(self->world_count * arm->player_count);
        mean.high += own.high / (double)(self->world_count * arm->player_count);
    }
    return mean;
}

/* Of a block's mean, less the control's, with the sign that makes the claim "above". */
static ee_betting_null null_of(const ee_requirement *self, const ee_protocol *protocol,
                               const ee_tally *tally) {
    const ee_metric ours = bounds_of(self, protocol, self->arm, tally);
    const ee_metric theirs = bounds_of(self, protocol, self->control, tally);
    const double low = ours.low - theirs.high;
    const double high = ours.high - theirs.low;
    const double size = fabs(ours.low) + fabs(ours.high) + fabs(theirs.low) + fabs(theirs.high);
    const double tolerance = 0x1p-23 * (ours.high - ours.low) + 0x1p-40 * size;
    return ee_wants_more(self) ? (ee_betting_null){low, high, self->number + self->by, tolerance}
                               : (ee_betting_null){-high, -low, self->by - self->number, tolerance};
}

static ee_status check(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(ee_test_check(self, protocol, EE_UNIT_BLOCK));
    const ee_betting_null null = null_of(self, protocol, NULL);
    if (!isfinite(null.highest - null.lowest)) {
        return ee_requirement_refuse("metric",
                                     "this test needs a lowest and a highest score of one "
                                     "episode; state both in \"bounds\"");
    }
    if (null.mean >= null.highest) {
        return ee_requirement_refuse(self->control ? "by" : "than",
                                     "no scores within the metric's bounds could show this");
    }
    return EE_OK;
}

static double floor_of(const ee_requirement *self, const ee_protocol *protocol, size_t units) {
    return ee_betting_floor(units ? units : protocol->blocks, null_of(self, protocol, NULL));
}

/* Repeats that come by chance are part of the mean, so only blocks that are all the same are one.
 */
static size_t count_units(const ee_sides *sides) {
    for (size_t i = 1; i < sides->ours.units; i++) {
        if (sides->ours.traces[i] != sides->ours.traces[0] ||
            (sides->theirs.units && sides->theirs.traces[i] != sides->theirs.traces[0])) {
            return sides->ours.units;
        }
    }
    return 1;
}

static ee_status judge(ee_judgement *out, const ee_judging *judging) {
    const ee_requirement *self = out->requirement;
    const ee_protocol *protocol = judging->tally->protocol;
    const double sign = ee_wants_more(self) ? 1 : -1;
    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    EE_TRY(ee_test_measure(&sides, out, judging));
    if (out->reason) {
        return EE_OK;
    }
    const size_t count = count_units(&sides);
    EE_AUTO_FREE double *values = NULL;
    EE_NEW(values, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = sign * ee_sides_difference(&sides, i);
    }
    const ee_betting_null null = null_of(self, protocol, judging->tally);
    ee_test_result result;
    if (isnan(null.lowest) || !ee_betting(&result, values, count, null, ee_test_alpha(judging))) {
        out->reason = "an episode lies outside the metric's bounds, which voids this test; correct "
                      "the bounds";
        return EE_OK;
    }
    out->test = ee_test_per_episode(result, sign, 0);
    EE_TRY(ee_sides_weigh(out, judging, 1, sign * null.mean));
    return ee_test_report(out, &(ee_test_summary){.effect = self->control ? NULL : "mean",
                                                  .neutral = sign * null.mean,
                                                  .level = 1 - 2 * protocol->alpha,
                                                  .units = count,
                                                  .repeats = sides.ours.units - count});
}

ee_status ee_bet_advance(double *p, ee_bet *bet, const ee_requirement *test,
                         const ee_tally *block) {

    EE_AUTO(ee_sides_free) ee_sides sides = {0};
    const ee_judging own = ee_judging_for(test, &(ee_judging){block});
    EE_TRY(ee_sides_of(&sides, test, &own));
    const ee_betting_null null = null_of(test, block->protocol, block);
    const double value = (ee_wants_more(test) ? 1 : -1) * ee_sides_difference(&sides, 0);
    bet->voided |= isnan(null.lowest) || isnan(value);
    if (bet->voided) {
        *p = 1;
        return EE_OK;
    }
    const ee_side *both[] = {&sides.ours, test->control ? &sides.theirs : &sides.ours};
    for (size_t i = 0; i < 2; i++) {
        bet->varies |= bet->started && bet->traces[i] != both[i]->traces[0];
        bet->traces[i] = both[i]->traces[0];
        bet->measured[i] |= (double)both[i]->failures < both[i]->episodes * both[i]->players;
    }
    bet->bettor = bet->started ? bet->bettor : ee_bettor_start(null);
    ee_bettor_add(&bet->bettor, value);
    bet->p = bet->varies || !bet->started ? bet->bettor.p : bet->p;
    bet->started = true;
    *p = bet->measured[0] && bet->measured[1] ? bet->p : 1;
    return EE_OK;
}

static const ee_field fields[] = {{"test", EE_FIELD_TEXT, true}, {"by", EE_FIELD_REAL}, {0}};

const ee_requirement_kind ee_betting_test = {
    "betting", fields, ee_threshold_fields, judge, check, ee_test_chart, floor_of};
