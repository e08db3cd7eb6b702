#include "result/scores.h"

#include "protocol/model_metrics.h"
#include "worlds/scale.h"

#include <math.h>
#include <stdlib.h>

size_t ee_arm_runs(const ee_protocol *protocol, const ee_arm *arm) {
    return arm->replicated ? arm->player_count : protocol->blocks;
}

/* NaN unless less of the metric is surely worse, and it has a true lower bound. */
static double score_failure(const ee_tally *tally, size_t index, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    if (column != EE_VALUE_RETURN && column != EE_VALUE_SUCCESS) {
        return NAN;
    }
    const ee_cell cell = ee_cell_at(protocol, index);
    const double low = ee_tally_bounds(tally, &cell, column).low;
    return isfinite(low) && !(protocol->claimed_less >> column & 1) ? low : NAN;
}

double ee_cell_total(const ee_tally *tally, size_t cell, size_t column) {
    const uint32_t failures = tally->counts[cell].failures;
    return ee_tally_at(tally, cell, column)->scored.value +
           (failures ? failures * score_failure(tally, cell, column) : 0);
}

bool ee_is_measured(const ee_tally *tally, size_t column, size_t world) {
    const size_t cells = tally->protocol->player_count * tally->protocol->blocks;
    for (size_t cell = world * cells; cell < (world + 1) * cells; cell++) {
        if (isfinite(ee_tally_at(tally, cell, column)->lowest.value)) {
            return true;
        }
    }
    return false;
}

/* Over neighbouring cells, from the arm's `first`. */
static double mean_of(const ee_tally *tally, size_t column, size_t world, const ee_arm *arm,
                      size_t first, size_t count) {
    const ee_protocol *protocol = tally->protocol;
    if (!ee_has_column(protocol, &protocol->worlds[world], &protocol->players[arm->first_player],
                       protocol->columns[column])) {
        return NAN;
    }
    first += ee_cell_index(protocol, world, arm->first_player, 0);
    double total = 0;
    for (size_t cell = first; cell < first + count; cell++) {
        total += ee_cell_total(tally, cell, column);
    }
    return fabs(total) < 1e150 ? total / (double)(count * protocol->episodes) : NAN;
}

double ee_run_score(const ee_tally *tally, size_t column, size_t world, const ee_arm *arm,
                    size_t run) {
    const size_t cells = arm->replicated ? tally->protocol->blocks : 1;
    return mean_of(tally, column, world, arm, run * cells, cells);
}

double ee_arm_score(const ee_tally *tally, size_t column, size_t world, const ee_arm *arm) {
    return mean_of(tally, column, world, arm, 0, arm->player_count * tally->protocol->blocks);
}

/* The first arm that has a score there, or NULL. */
static const ee_arm *find_scored_arm(const ee_tally *tally, size_t column, size_t world) {
    const ee_protocol *protocol = tally->protocol;
    for (const ee_arm *arm = protocol->arms; arm < protocol->arms + protocol->arm_count; arm++) {
        if (!isnan(ee_arm_score(tally, column, world, arm))) {
            return arm;
        }
    }
    return NULL;
}

static bool has_scales(const ee_protocol *protocol, size_t column) {
    ee_scale scale;
    for (size_t world = 0; column == EE_VALUE_RETURN && world < protocol->world_count; world++) {
        if (ee_scale_of(&scale, protocol->worlds[world].entry)) {
            return true;
        }
    }
    return false;
}

/* Fills in what counts as 0 and 1 in each world that it chooses. */
static void choose_worlds(ee_scores *out, ee_scale *scales, const ee_tally *tally, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    bool finite = true;
    bool alike = true;
    out->scaled = has_scales(protocol, column);
    for (size_t world = 0; world < protocol->world_count; world++) {
        const ee_arm *arm = find_scored_arm(tally, column, world);
        if (!arm || !ee_is_measured(tally, column, world)) {
            continue;
        }
        ee_scale *own = &scales[out->world_count];
        bool usable = out->scaled && ee_scale_of(own, protocol->worlds[world].entry);
        if (!usable) {
            const ee_metric bounds =
                ee_column_bounds(protocol, &protocol->worlds[world],
                                 &protocol->players[arm->first_player], protocol->columns[column]);
            *own = (ee_scale){bounds.low, bounds.high};
            usable = isfinite(own->one - own->zero) && own->one - own->zero > 1e-100;
        }
        if (out->scaled && !usable) {
            out->unscaled[out->unscaled_count++] = world;
            continue;
        }
        out->worlds[out->world_count++] = world;
        finite = finite && usable;
        alike = alike && own->zero == scales[0].zero && own->one == scales[0].one;
    }
    out->normalised = out->scaled || (finite && !alike);
    out->has_unit_scale =
        out->normalised || (out->world_count && alike && scales[0].zero == 0 && scales[0].one == 1);
}

/* False if the arm lacks a score. */
static bool fill_matrix(double *out, const ee_scores *scores, const ee_scale *scales,
                        const ee_tally *tally, size_t column, const ee_arm *arm) {
    for (size_t i = 0; i < scores->world_count; i++) {
        const ee_scale *scale = &scales[i];
        /* A falling scale would turn the worst return into the best score. */
        if (scale->one < scale->zero && ee_tally_counts(tally, scores->worlds[i], arm).failures) {
            return false;
        }
        for (size_t run = 0; run < ee_arm_runs(tally->protocol, arm); run++) {
            const double score = ee_run_score(tally, column, scores->worlds[i], arm, run);
            if (isnan(score)) {
                return false;
            }
            *out++ =
                scores->normalised ? (score - scale->zero) / (scale->one - scale->zero) : score;
        }
    }
    return true;
}

ee_status ee_scores_measure(ee_scores *out, const ee_tally *tally, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    ee_scale scales[EE_WORLD_LIMIT] = {0};
    choose_worlds(out, scales, tally, column);
    EE_NEW(out->storage, ee_cell_count(protocol));
    out->lowest = INFINITY;
    out->highest = -INFINITY;
    double *matrix = out->storage;
    for (size_t arm = 0; out->world_count && arm < protocol->arm_count; arm++) {
        if (!fill_matrix(matrix, out, scales, tally, column, &protocol->arms[arm])) {
            continue;
        }
        out->matrices[arm] = matrix;
        const size_t count = ee_arm_runs(protocol, &protocol->arms[arm]) * out->world_count;
        for (size_t i = 0; i < count; i++, matrix++) {
            out->lowest = fmin(out->lowest, *matrix);
            out->highest = fmax(out->highest, *matrix);
        }
    }
    return EE_OK;
}

void ee_scores_free(ee_scores *scores) {
    free(scores->storage);
}
