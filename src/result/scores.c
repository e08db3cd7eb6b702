#include "result/scores.h"

#include "stats/aggregates.h"

#include <math.h>
#include <stdlib.h>

enum {
    FORMAT = 1
};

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
    if (ee_value_position(&protocol->worlds[world], &protocol->players[arm->first_player],
                          protocol->columns[column]) < 0) {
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

static void choose_worlds(ee_scores *out, ee_metric *bounds, const ee_tally *tally, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    bool finite = true;
    for (size_t world = 0; world < protocol->world_count; world++) {
        const ee_arm *arm = protocol->arms;
        while (arm < protocol->arms + protocol->arm_count &&
               isnan(ee_arm_score(tally, column, world, arm))) {
            arm++;
        }
        if (arm < protocol->arms + protocol->arm_count && ee_is_measured(tally, column, world)) {
            const ee_metric own =
                ee_column_bounds(protocol, &protocol->worlds[world],
                                 &protocol->players[arm->first_player], protocol->columns[column]);
            bounds[out->world_count] = own;
            out->worlds[out->world_count++] = world;
            finite = finite && isfinite(own.high - own.low) && own.high - own.low > 1e-100;
            out->normalised |= own.low != bounds[0].low || own.high != bounds[0].high;
        }
    }
    out->normalised &= finite;
}

ee_status ee_scores_measure(ee_scores *out, const ee_tally *tally, size_t column) {
    const ee_protocol *protocol = tally->protocol;
    ee_metric bounds[EE_WORLD_LIMIT];
    choose_worlds(out, bounds, tally, column);
    EE_NEW(out->storage, ee_cell_count(protocol));
    out->lowest = INFINITY;
    out->highest = -INFINITY;
    double *matrix = out->storage;
    for (size_t arm = 0; out->world_count && arm < protocol->arm_count; arm++) {
        const size_t count = ee_arm_runs(protocol, &protocol->arms[arm]) * out->world_count;
        bool whole = true;
        for (size_t i = 0; whole && i < count; i++) {
            const size_t task = i % out->world_count;
            matrix[i] = ee_run_score(tally, column, out->worlds[task], &protocol->arms[arm],
                                     i / out->world_count);
            if (out->normalised) {
                matrix[i] = (matrix[i] - bounds[task].low) / (bounds[task].high - bounds[task].low);
            }
            whole = !isnan(matrix[i]);
        }
        for (size_t i = 0; whole && i < count; i++) {
            out->lowest = fmin(out->lowest, matrix[i]);
            out->highest = fmax(out->highest, matrix[i]);
        }
        out->matrices[arm] = whole ? matrix : NULL;
        matrix += whole ? count : 0;
    }
    return EE_OK;
}

void ee_scores_free(ee_scores *scores) {
    free(scores->storage);
}

double ee_scores_threshold(const ee_scores *scores, size_t point) {
    const double share = (double)point / (EE_PROFILE_POINTS - 1);
    return share == 1 ? scores->highest
                      : scores->lowest + (scores->highest - scores->lowest) * share;
}

static ee_status push_numbers(json_t *list, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        EE_TRY(ee_json_push(list, ee_json_number(numbers[i])));
    }
    return EE_OK;
}

static ee_status add_aggregates(json_t *document, const ee_scores *scores, const char *arm,
                                const double *matrix, size_t runs) {
    ee_estimate mean;
    EE_TRY(ee_interquartile_mean(&mean, matrix, runs, scores->world_count));
    /* Every draw of one run is the same, which would pass for certainty. */
    json_t *interval =
        runs > 1 ? json_pack("[o, o]", ee_json_number(mean.low), ee_json_number(mean.high))
                 : json_null();
    EE_TRY(ee_json_set(
        json_object_get(document, "iqm"), arm,
        json_pack("{s:o, s:o}", "value", ee_json_number(mean.value), "interval", interval)));
    json_t *shares = json_array();
    EE_TRY(ee_json_set(json_object_get(document, "profiles"), arm, shares));
    for (size_t i = 0; i < EE_PROFILE_POINTS; i++) {
        EE_TRY(
            ee_json_push(shares, ee_json_number(ee_share_above(matrix, runs * scores->world_count,
                                                               ee_scores_threshold(scores, i)))));
    }
    return EE_OK;
}

ee_status ee_scores_document(json_t **out, const ee_tally *tally, size_t column, bool aggregates) {
    const ee_protocol *protocol = tally->protocol;
    EE_AUTO(ee_scores_free) ee_scores scores = {0};
    EE_TRY(ee_scores_measure(&scores, tally, column));
    *out = json_pack("{s:i, s:s, s:b, s:[], s:{}, s:{}, s:[], s:{}, s:{}}", "format", FORMAT,
                     "metric", protocol->columns[column], "normalised", scores.normalised, "worlds",
                     "runs", "scores", "thresholds", "iqm", "profiles");
    EE_TRY(*out ? EE_OK : ee_fail_memory());
    for (size_t i = 0; i < scores.world_count; i++) {
        EE_TRY(ee_json_push(json_object_get(*out, "worlds"),
                            json_string(protocol->worlds[scores.worlds[i]].name)));
    }
    for (size_t i = 0; aggregates && scores.lowest <= scores.highest && i < EE_PROFILE_POINTS;
         i++) {
        EE_TRY(ee_json_push(json_object_get(*out, "thresholds"),
                            ee_json_number(ee_scores_threshold(&scores, i))));
    }
    for (const ee_arm *arm = protocol->arms; arm < protocol->arms + protocol->arm_count; arm++) {
        const double *matrix = scores.matrices[arm - protocol->arms];
        const size_t runs = ee_arm_runs(protocol, arm);
        double failures = 0;
        for (size_t world = 0; world < protocol->world_count; world++) {
            failures += ee_tally_counts(tally, world, arm).failures;
        }
        if (failures > 0) {
            json_object_update_missing_new(*out, json_pack("{s:{}}", "failures"));
            EE_TRY(ee_json_set(json_object_get(*out, "failures"), arm->name,
                               ee_json_number(failures)));
        }
        if (!matrix) {
            continue;
        }
        json_t *rows = json_array();
        EE_TRY(ee_json_set(json_object_get(*out, "scores"), arm->name, rows));
        EE_TRY(ee_json_set(json_object_get(*out, "runs"), arm->name,
                           json_string(arm->replicated ? "replicate" : "block")));
        for (size_t run = 0; run < runs; run++) {
            EE_TRY(ee_json_push(rows, json_array()));
            EE_TRY(push_numbers(json_array_get(rows, run), matrix + run * scores.world_count,
                                scores.world_count));
        }
        EE_TRY(aggregates ? add_aggregates(*out, &scores, arm->name, matrix, runs) : EE_OK);
    }
    return EE_OK;
}
