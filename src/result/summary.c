#include "result/summary.h"

#include "base/parallel.h"
#include "claims/claims.h"

#include <math.h>
#include <stdlib.h>

typedef struct summing {
    ee_score_summary *out;
    const ee_scores *scores;
    const ee_protocol *protocol;
} summing;

static void add_pair(const summing *self, size_t arm, size_t control) {
    ee_score_summary *out = self->out;
    if (out->pair_count == EE_PAIR_LIMIT || arm == control || !self->scores->matrices[arm] ||
        !self->scores->matrices[control]) {
        return;
    }
    for (const ee_arm_pair *pair = out->pairs; pair < out->pairs + out->pair_count; pair++) {
        if ((pair->arm == arm && pair->control == control) ||
            (pair->arm == control && pair->control == arm)) {
            return;
        }
    }
    out->pairs[out->pair_count++] = (ee_arm_pair){arm, control};
}

static void choose_pairs(const summing *self) {
    const ee_protocol *protocol = self->protocol;
    for (size_t i = 0; i < protocol->claim_count; i++) {
        for (size_t j = 0; j < protocol->claims[i].count; j++) {
            const ee_requirement *rule = &protocol->claims[i].requirements[j];
            if (rule->arm && rule->control) {
                add_pair(self, (size_t)(rule->arm - protocol->arms),
                         (size_t)(rule->control - protocol->arms));
            }
        }
    }
    size_t subject = self->out->pairs[0].arm;
    while (subject + 1 < protocol->arm_count && !self->scores->matrices[subject]) {
        subject++;
    }
    for (size_t control = 0; control < protocol->arm_count; control++) {
        add_pair(self, subject, control);
    }
}

static ee_run_scores runs_of(const summing *self, size_t arm, size_t world) {
    const size_t runs = ee_arm_runs(self->protocol, &self->protocol->arms[arm]);
    return (ee_run_scores){self->scores->matrices[arm] + world * runs, runs};
}

static void drop_interval(ee_estimate *estimate) {
    estimate->low = estimate->high = NAN;
}

static ee_status estimate_arm(const summing *self, size_t arm) {
    if (!self->scores->matrices[arm]) {
        return EE_OK;
    }
    ee_run_scores worlds[EE_WORLD_LIMIT];
    for (size_t i = 0; i < self->scores->world_count; i++) {
        worlds[i] = runs_of(self, arm, i);
    }
    ee_aggregates *all = &self->out->arms[arm].aggregates;
    *all = (ee_aggregates){.profile = self->out->arms[arm].profile,
                           .thresholds = self->out->thresholds,
                           .threshold_count = EE_PROFILE_POINTS};
    EE_TRY(ee_aggregate(all, worlds, self->scores->world_count));
    if (runs_of(self, arm, 0).count == 1) {
        drop_interval(&all->median);
        drop_interval(&all->interquartile_mean);
        drop_interval(&all->mean);
        drop_interval(&all->optimality_gap);
        for (size_t i = 0; i < EE_PROFILE_POINTS; i++) {
            drop_interval(&all->profile[i]);
        }
    }
    return EE_OK;
}

static ee_status estimate_pair(const summing *self, ee_arm_pair *pair) {
    ee_stratum worlds[EE_WORLD_LIMIT];
    for (size_t i = 0; i < self->scores->world_count; i++) {
        const ee_run_scores ours = runs_of(self, pair->arm, i);
        const ee_run_scores theirs = runs_of(self, pair->control, i);
        worlds[i] = (ee_stratum){ours.scores, theirs.scores, ours.count, theirs.count};
    }
    EE_TRY(ee_improvement(&pair->improvement, worlds, self->scores->world_count));
    if (runs_of(self, pair->arm, 0).count == 1 || runs_of(self, pair->control, 0).count == 1) {
        drop_interval(&pair->improvement);
    }
    return EE_OK;
}

/* The tasks are the pairs, then the arms. */
static ee_status estimate(void *context, size_t task, size_t worker) {
    (void)worker;
    const summing *self = context;
    if (task < self->out->pair_count) {
        return estimate_pair(self, &self->out->pairs[task]);
    }
    return estimate_arm(self, task - self->out->pair_count);
}

ee_status ee_score_summary_make(ee_score_summary *out, const ee_scores *scores,
                                const ee_protocol *protocol, const ee_summary_options *options) {
    summing self = {out, scores, protocol};
    out->arm_count = options->arm_count;
    EE_NEW(out->arms, out->arm_count);
    for (size_t i = 0; i < EE_PROFILE_POINTS; i++) {
        const double share = (double)i / (EE_PROFILE_POINTS - 1);
        out->thresholds[i] =
            share == 1 ? options->high : options->low + (options->high - options->low) * share;
    }
    choose_pairs(&self);
    return ee_parallel(out->pair_count + out->arm_count, options->jobs, estimate, NULL, &self);
}

void ee_score_summary_free(ee_score_summary *summary) {
    free(summary->arms);
}
