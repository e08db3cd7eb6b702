/* A draw only changes how often each score counts, so one sort serves them all. Each figure has a
 * series: its value for the scores as they are, then one for each draw. */
#include "stats/aggregates.h"

#include "base/splitmix64.h"
#include "stats/order.h"

enum {
    SERIES_LENGTH = 1 + EE_BOOTSTRAP_DRAWS,
    TAIL_LENGTH = EE_BOOTSTRAP_DRAWS / 40 + 1 /* its last two draws enclose 2.5% */
};

typedef double series[SERIES_LENGTH];

typedef struct bootstrap {
    const ee_run_scores *worlds;
    size_t world_count, score_count;
    size_t most_runs;      /* in a world; the runs of a world with fewer weigh more than 1 */
    ee_ranked_run *sorted; /* all scores; their places go world by world */
    size_t *not_above;     /* for each threshold, how many of them are not above it */
    /* Of the present draw: */
    double *weights; /* by place */
    double *passed;  /* the weight of the first i sorted scores */
    double *means;   /* by world */
    series median, mean, interquartile_mean, optimality_gap;
    series *world_means, *profile;
} bootstrap;

static void free_bootstrap(bootstrap **pointer) {
    bootstrap *self = *pointer;
    if (self) {
        free(self->sorted);
        free(self->not_above);
        free(self->weights);
        free(self->passed);
        free(self->means);
        free(self->world_means);
        free(self->profile);
    }
    free(self);
}

/* Draw 0 takes each run once. */
static void draw_runs(double *times, size_t runs, size_t draw, uint64_t *state) {
    for (size_t i = 0; i < runs; i++) {
        times[i] = draw == 0;
    }
    for (size_t i = 0; draw > 0 && i < runs; i++) {
        times[(ee_splitmix64_next(state) >> 32) * runs >> 32]++;
    }
}

/* The TAIL_LENGTH lowest of the draws times `sign`, in ascending order. `out` holds one more. */
static void find_tail(double *out, const double *draws, double sign) {
    for (size_t i = 0; i < EE_BOOTSTRAP_DRAWS; i++) {
        size_t place = i < TAIL_LENGTH ? i : TAIL_LENGTH;
        for (; place > 0 && out[place - 1] > sign * draws[i]; place--) {
            out[place] = out[place - 1];
        }
        out[place] = sign * draws[i];
    }
}

/* As NumPy's, between the two nearest. */
static double percentile(double below, double above, double share) {
    const double place = share * (EE_BOOTSTRAP_DRAWS - 1);
    return below + (above - below) * (place - (double)(size_t)place);
}

static ee_estimate estimate_of(const series values) {
    double low[TAIL_LENGTH + 1];
    double high[TAIL_LENGTH + 1];
    find_tail(low, values + 1, 1);
    find_tail(high, values + 1, -1);
    return (ee_estimate){values[0], percentile(low[TAIL_LENGTH - 2], low[TAIL_LENGTH - 1], 0.025),
                         percentile(-high[TAIL_LENGTH - 1], -high[TAIL_LENGTH - 2], 0.975)};
}

static ee_status prepare(bootstrap *self, const ee_aggregates *wanted) {
    for (size_t i = 0; i < self->world_count; i++) {
        const size_t runs = self->worlds[i].count;
        self->score_count += runs;
        self->most_runs = runs > self->most_runs ? runs : self->most_runs;
    }
    EE_NEW(self->sorted, self->score_count);
    EE_NEW(self->not_above, wanted->threshold_count);
    EE_NEW(self->weights, self->score_count);
    EE_NEW(self->passed, self->score_count + 1);
    EE_NEW(self->means, self->world_count);
    EE_NEW(self->profile, wanted->threshold_count);
    if (wanted->world_means) {
        EE_NEW(self->world_means, self->world_count);
    }
    for (size_t i = 0, place = 0; i < self->world_count; i++) {
        for (size_t run = 0; run < self->worlds[i].count; run++, place++) {
            self->sorted[place] = (ee_ranked_run){self->worlds[i].scores[run], place};
        }
    }
    ee_sort_runs(self->sorted, self->score_count);
    for (size_t i = 0; i < wanted->threshold_count; i++) {
        for (size_t j = 0; j < self->score_count; j++) {
            self->not_above[i] += self->sorted[j].score <= wanted->thresholds[i];
        }
    }
    return EE_OK;
}

static void draw_worlds(bootstrap *self, size_t draw, uint64_t *state) {
    double *weights = self->weights;
    for (size_t i = 0; i < self->world_count; i++) {
        const ee_run_scores *world = &self->worlds[i];
        const double weight = (double)self->most_runs / (double)world->count;
        draw_runs(weights, world->count, draw, state);
        double total = 0;
        for (size_t run = 0; run < world->count; run++) {
            total += world->scores[run] * weights[run];
            weights[run] *= weight;
        }
        self->means[i] = total / (double)world->count;
        weights += world->count;
    }
}

static void measure_worlds(bootstrap *self, size_t draw) {
    const size_t count = self->world_count;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += self->means[i];
        if (self->world_means) {
            self->world_means[i][draw] = self->means[i];
        }
    }
    self->mean[draw] = total / (double)count;
    ee_sort_doubles(self->means, count);
    self->median[draw] = self->means[(count - 1) / 2] / 2 + self->means[count / 2] / 2;
}

static void measure_scores(bootstrap *self, size_t draw, size_t threshold_count) {
    const size_t all = self->most_runs * self->world_count;
    const size_t quarter = all / 4;
    const double first = (double)quarter;
    const double end = (double)(all - quarter);
    double passed = 0;
    double middle = 0;
    double shortfall = 0;
    for (size_t i = 0; i < self->score_count; i++) {
        const double score = self->sorted[i].score;
        const double weight = self->weights[self->sorted[i].place];
        const double from = passed > first ? passed : first;
        passed += weight;
        self->passed[i + 1] = passed;
        if (passed > first && from < end) {
            middle += score * ((passed < end ? passed : end) - from);
        }
        if (score < 1) {
            shortfall += (1 - score) * weight;
        }
    }
    self->interquartile_mean[draw] = middle / (end - first);
    self->optimality_gap[draw] = shortfall / passed;
    for (size_t i = 0; i < threshold_count; i++) {
        self->profile[i][draw] = (passed - self->passed[self->not_above[i]]) / passed;
    }
}

ee_status ee_aggregate(ee_aggregates *out, const ee_run_scores *worlds, size_t count) {
    EE_AUTO(free_bootstrap) bootstrap *self = NULL;
    EE_NEW(self, 1);
    self->worlds = worlds;
    self->world_count = count;
    EE_TRY(prepare(self, out));
    uint64_t state = 0;
    for (size_t draw = 0; draw < SERIES_LENGTH; draw++) {
        draw_worlds(self, draw, &state);
        measure_worlds(self, draw);
        measure_scores(self, draw, out->threshold_count);
    }
    out->median = estimate_of(self->median);
    out->mean = estimate_of(self->mean);
    out->interquartile_mean = estimate_of(self->interquartile_mean);
    out->optimality_gap = estimate_of(self->optimality_gap);
    for (size_t i = 0; self->world_means && i < count; i++) {
        out->world_means[i] = estimate_of(self->world_means[i]);
    }
    for (size_t i = 0; i < out->threshold_count; i++) {
        out->profile[i] = estimate_of(self->profile[i]);
    }
    return EE_OK;
}

/* The share of the drawn pairs that `a` wins. */
static double share_won(const ee_stratum *world, const ee_ranked_run *runs, const double *times) {
    const size_t count = world->a_count + world->b_count;
    double wins = 0;
    double beaten = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double tied[2] = {0, 0}; /* of a, of b */
        for (; end < count && runs[end].rank == runs[first].rank; end++) {
            tied[runs[end].place >= world->a_count] += times[runs[end].place];
        }
        wins += tied[0] * (beaten + tied[1] / 2);
        beaten += tied[1];
    }
    return wins / (double)(world->a_count * world->b_count);
}

static ee_status add_shares_won(series totals, const ee_stratum *world, uint64_t *state) {
    EE_AUTO_FREE ee_ranked_run *runs = NULL;
    EE_AUTO_FREE double *times = NULL;
    EE_NEW(runs, world->a_count + world->b_count);
    EE_NEW(times, world->a_count + world->b_count);
    ee_stratum_rank(runs, world);
    for (size_t draw = 0; draw < SERIES_LENGTH; draw++) {
        draw_runs(times, world->a_count, draw, state);
        draw_runs(times + world->a_count, world->b_count, draw, state);
        totals[draw] += share_won(world, runs, times);
    }
    return EE_OK;
}

ee_status ee_improvement(ee_estimate *out, const ee_stratum *worlds, size_t count) {
    series shares = {0};
    uint64_t state = 0;
    for (size_t i = 0; i < count; i++) {
        EE_TRY(add_shares_won(shares, &worlds[i], &state));
    }
    for (size_t draw = 0; draw < SERIES_LENGTH; draw++) {
        shares[draw] /= (double)count;
    }
    *out = estimate_of(shares);
    return EE_OK;
}
