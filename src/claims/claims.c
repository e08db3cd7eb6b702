/* From requirements to claims, and from claims to the verdict. */
#include "claims/claims.h"

#include "base/c_locale.h"
#include "claims/kinds.h"
#include "claims/stop.h"
#include "claims/test.h"

#include <math.h>
#include <stdlib.h>

static const double CARRYING_WEIGHT = 0.8;

const char *const ee_verdict_words[] = {"none", "green", "red"};

static void apply_holm(const ee_claim *claim, ee_judgement *judgements, double alpha) {
    double p[EE_REQUIREMENT_LIMIT] = {0};
    ee_judgement *tests[EE_REQUIREMENT_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < claim->count; i++) {
        if (claim->requirements[i].kind->floor) {
            p[count] = judgements[i].reason ? 1 : judgements[i].test.p;
            tests[count++] = &judgements[i];
        }
    }
    bool rejected[EE_REQUIREMENT_LIMIT];
    double adjusted[EE_REQUIREMENT_LIMIT];
    ee_holm(rejected, adjusted, p, count, alpha);
    for (size_t i = 0; i < count; i++) {
        tests[i]->holds = rejected[i];
        tests[i]->p_holm = adjusted[i];
    }
}

bool ee_claim_decide(const ee_claim *claim, ee_judgement *judgements, double alpha,
                     ee_result_format format) {
    /* Only rounding would put a p-value that much above its share of alpha. */
    apply_holm(claim, judgements, alpha * (format == EE_FORMAT_1 ? 1 : 1 + 0x1p-50));
    bool all = true;
    for (size_t i = 0; i < claim->count; i += 1 + claim->requirements[i].options) {
        for (size_t option = 1; option <= claim->requirements[i].options; option++) {
            judgements[i].holds |= judgements[i + option].holds;
        }
        all = all && judgements[i].holds;
    }
    return all;
}

static ee_status finish_words(ee_judgement *self, double alpha) {
    if (self->reason) {
        ee_buffer_resize(&self->measured, 0);
        ee_buffer_resize(&self->missed, 0);
        ee_buffer_text(&self->measured, self->reason);
        ee_buffer_text(&self->missed, "It could not be measured.");
    } else if (self->requirement->kind->floor) {
        ee_test_conclude(self, alpha);
    }
    if (self->failures && !self->reason) {
        ee_buffer_printf(&self->measured, "; failed episodes scored against the claim: %zu",
                         self->failures);
    }
    EE_TRY(ee_buffer_status(&self->required));
    EE_TRY(ee_buffer_status(&self->measured));
    return ee_buffer_status(&self->missed);
}

static ee_status judge_claim(ee_judged_claim *out, const ee_judging *judging) {
    const ee_claim *claim = out->claim;
    const double alpha = judging->tally->protocol->alpha;
    EE_NEW(out->judgements, claim->count);
    for (size_t i = 0; i < claim->count; i++) {
        ee_judgement *judgement = &out->judgements[i];
        *judgement = (ee_judgement){&claim->requirements[i], .figures = json_object()};
        const ee_judging own = ee_judging_for(&claim->requirements[i], judging);
        EE_TRY(claim->requirements[i].kind->judge(judgement, &own));
        judgement->holds &= !judgement->reason;
        if (own.tally != judging->tally && claim->requirements[i].kind->shared) {
            const ee_episode_range range = own.tally->range;
            EE_TRY(ee_judgement_add(judgement, json_pack("{s:{s:I, s:I}}", "episodes", "first",
                                                         (json_int_t)range.first, "count",
                                                         (json_int_t)range.count)));
        }
    }
    out->holds = ee_claim_decide(claim, out->judgements, alpha, judging->format);
    for (size_t i = 0; i < claim->count; i++) {
        EE_TRY(finish_words(&out->judgements[i], alpha));
        const ee_requirement_kind *kind = claim->requirements[i].kind;
        if (judging->tally->protocol->stops_early && kind->floor && kind != &ee_betting_test) {
            out->judgements[i].p_invalid = true;
            ee_buffer_text(&out->judgements[i].measured,
                           "; this p-value is not valid in a run that may stop early");
            EE_TRY(ee_judgement_add(&out->judgements[i], json_pack("{s:b}", "p_valid", false)));
        }
    }
    return EE_OK;
}

/* Whether a claim that holds does so by a metric, and by no test. */
static bool is_untested(const ee_judged_claim *judged) {
    bool measured = false;
    for (size_t i = 0; i < judged->claim->count; i++) {
        const ee_requirement_kind *kind = judged->claim->requirements[i].kind;
        if (judged->judgements[i].holds && kind->floor) {
            return false;
        }
        measured = measured || (judged->judgements[i].holds && kind->shared);
    }
    return measured;
}

static ee_status warn_of_luck(const ee_judged_claims *claims, ee_warnings *warnings) {
    EE_AUTO(ee_buffer_free) ee_buffer names = {0};
    for (const ee_judged_claim *own = claims->items; own < claims->items + claims->count; own++) {
        if (own->claim->decides && is_untested(own)) {
            ee_buffer_printf(&names, "%s\"%.100s\"", names.size ? ", " : "", own->claim->name);
        }
    }
    if (claims->verdict == EE_VERDICT_GREEN && names.size) {
        return ee_warn(warnings, "No test was made for %.1500s, so luck is not ruled out.",
                       names.data);
    }
    return ee_buffer_status(&names);
}

/* Warns where a pooled requirement holds, though most worlds disagree or one carries it. */
static ee_status warn_of_weights(ee_judged_claim *judged, const ee_judgement *pooled,
                                 const ee_judging *judging) {
    const ee_requirement *rule = pooled->requirement;
    const ee_protocol *protocol = judging->tally->protocol;
    const char *heaviest = NULL;
    double most = 0;
    double sum = 0;
    size_t against = 0;
    for (size_t world = 0, i = 0; i < rule->world_count; i += rule->worlds[world++]) {
        const double weight = rule->worlds[world] ? pooled->weights[i] : 0;
        heaviest = weight > most ? protocol->worlds[world].name : heaviest;
        most = fmax(most, weight);
        sum += weight;
        against += weight < 0;
    }
    judged->lopsided =
        heaviest && (2 * against > rule->world_count || most >= sum || most > CARRYING_WEIGHT);
    if (!judged->lopsided) {
        return EE_OK;
    }
    return ee_warn(
        judging->warnings,
        "The claim \"%.100s\" pools its worlds, and %s carries it with %.0f%% of the weight "
        "in %s; %zu of the %zu worlds disagree. A test by world, or a stratified one, "
        "weighs them alike.",
        judged->claim->name, heaviest, 100 * most, protocol->columns[rule->column], against,
        rule->world_count);
}

ee_status ee_claims_judge(ee_judged_claims *out, const ee_judging *judging) {
    EE_IN_C_LOCALE;
    const ee_protocol *protocol = judging->tally->protocol;
    EE_NEW(out->items, protocol->claim_count);
    while (out->count < protocol->claim_count) {
        ee_judged_claim *judged = &out->items[out->count];
        judged->claim = &protocol->claims[out->count++];
        EE_TRY(judge_claim(judged, judging));
        for (size_t i = 0; judged->holds && !judged->lopsided && i < judged->claim->count; i++) {
            if (judged->judgements[i].holds && judged->judgements[i].weights) {
                EE_TRY(warn_of_weights(judged, &judged->judgements[i], judging));
            }
        }
        if (judged->claim->decides && out->verdict != EE_VERDICT_RED) {
            out->verdict = judged->holds ? EE_VERDICT_GREEN : EE_VERDICT_RED;
        }
    }
    return warn_of_luck(out, judging->warnings);
}

ee_status ee_claims_advance(bool *green, ee_bet *bets, const ee_tally *block) {
    const ee_protocol *protocol = block->protocol;
    *green = true;
    for (size_t i = 0; i < protocol->claim_count; i++, bets += EE_REQUIREMENT_LIMIT) {
        const ee_claim *claim = &protocol->claims[i];
        ee_judgement judgements[EE_REQUIREMENT_LIMIT];
        for (size_t j = 0; claim->decides && j < claim->count; j++) {
            judgements[j] = (ee_judgement){0};
            if (claim->requirements[j].kind == &ee_betting_test) {
                EE_TRY(ee_bet_advance(&judgements[j].test.p, &bets[j], &claim->requirements[j],
                                      block));
            }
        }
        *green &= !claim->decides ||
                  ee_claim_decide(claim, judgements, protocol->alpha, protocol->format);
    }
    return EE_OK;
}

void ee_judged_claims_free(ee_judged_claims *claims) {
    for (ee_judged_claim *own = claims->items; own && own < claims->items + claims->count; own++) {
        for (size_t i = 0; own->judgements && i < own->claim->count; i++) {
            ee_buffer_free(&own->judgements[i].required);
            ee_buffer_free(&own->judgements[i].measured);
            ee_buffer_free(&own->judgements[i].missed);
            json_decref(own->judgements[i].figures);
            free(own->judgements[i].weights);
        }
        free(own->judgements);
    }
    free(claims->items);
}
