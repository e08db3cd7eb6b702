#include "result/score_file.h"

#include "base/parallel.h"
#include "result/summary.h"

#include <math.h>

enum {
    FORMAT_AS_MEASURED = 1,
    FORMAT_ADJUSTED = 2 /* a scale, or the scoring of failures, gives the scores another meaning */
};

/* Sets document[member][arm], and adds that member if it is the first. */
static ee_status set_by_arm(json_t *document, const char *member, const char *arm, json_t *value) {
    json_object_update_missing_new(document, json_pack("{s:{}}", member));
    return ee_json_set(json_object_get(document, member), arm, value);
}

static json_t *interval_of(const ee_estimate *estimate) {
    if (isnan(estimate->low)) {
        return json_null();
    }
    return json_pack("[o, o]", ee_json_number(estimate->low), ee_json_number(estimate->high));
}

static json_t *object_of(const ee_estimate *estimate) {
    return json_pack("{s:o, s:o}", "value", ee_json_number(estimate->value), "interval",
                     interval_of(estimate));
}

static ee_status add_arm(json_t *document, const char *arm, const ee_aggregates *all) {
    EE_TRY(set_by_arm(document, "iqm", arm, object_of(&all->interquartile_mean)));
    EE_TRY(set_by_arm(document, "median", arm, object_of(&all->median)));
    EE_TRY(set_by_arm(document, "mean", arm, object_of(&all->mean)));
    EE_TRY(set_by_arm(document, "optimality_gap", arm, object_of(&all->optimality_gap)));
    json_t *shares = json_array();
    EE_TRY(set_by_arm(document, "profiles", arm, shares));
    json_t *band = json_array();
    EE_TRY(set_by_arm(document, "bands", arm, band));
    for (size_t i = 0; i < EE_PROFILE_POINTS; i++) {
        EE_TRY(ee_json_push(shares, ee_json_number(all->profile[i].value)));
        EE_TRY(ee_json_push(band, interval_of(&all->profile[i])));
    }
    return EE_OK;
}

static ee_status add_aggregates(json_t *document, const ee_scores *scores,
                                const ee_protocol *protocol) {
    EE_AUTO(ee_score_summary_free) ee_score_summary summary = {0};
    EE_TRY(ee_score_summary_make(&summary, scores, protocol,
                                 &(ee_summary_options){protocol->arm_count, scores->lowest,
                                                       scores->highest, ee_core_count()}));
    for (size_t i = 0; i < EE_PROFILE_POINTS; i++) {
        EE_TRY(ee_json_push(json_object_get(document, "thresholds"),
                            ee_json_number(summary.thresholds[i])));
    }
    for (size_t arm = 0; arm < protocol->arm_count; arm++) {
        if (scores->matrices[arm]) {
            EE_TRY(add_arm(document, protocol->arms[arm].name, &summary.arms[arm].aggregates));
        }
    }
    json_t *pairs = json_array();
    EE_TRY(ee_json_set(document, "improvement", pairs));
    for (const ee_arm_pair *pair = summary.pairs; pair < summary.pairs + summary.pair_count;
         pair++) {
        EE_TRY(ee_json_push(pairs,
                            json_pack("{s:s, s:s, s:o, s:o}", "arm", protocol->arms[pair->arm].name,
                                      "than", protocol->arms[pair->control].name, "value",
                                      ee_json_number(pair->improvement.value), "interval",
                                      interval_of(&pair->improvement))));
    }
    return EE_OK;
}

static ee_status add_matrix(json_t *document, const ee_scores *scores, const ee_protocol *protocol,
                            size_t index) {
    const ee_arm *arm = &protocol->arms[index];
    const size_t runs = ee_arm_runs(protocol, arm);
    json_t *rows = json_array();
    EE_TRY(set_by_arm(document, "scores", arm->name, rows));
    for (size_t run = 0; run < runs; run++) {
        json_t *row = json_array();
        EE_TRY(ee_json_push(rows, row));
        for (size_t world = 0; world < scores->world_count; world++) {
            EE_TRY(ee_json_push(row, ee_json_number(scores->matrices[index][world * runs + run])));
        }
    }
    return set_by_arm(document, "runs", arm->name,
                      json_string(arm->replicated ? "replicate" : "block"));
}

static ee_status add_worlds(json_t *document, const char *member, const ee_protocol *protocol,
                            const size_t *worlds, size_t count) {
    json_t *names = json_array();
    EE_TRY(ee_json_set(document, member, names));
    for (size_t i = 0; i < count; i++) {
        EE_TRY(ee_json_push(names, json_string(protocol->worlds[worlds[i]].name)));
    }
    return EE_OK;
}

ee_status ee_score_file(json_t **out, const ee_tally *tally, size_t column, bool aggregates) {
    const ee_protocol *protocol = tally->protocol;
    EE_AUTO(ee_scores_free) ee_scores scores = {0};
    EE_TRY(ee_scores_measure(&scores, tally, column));
    *out =
        json_pack("{s:i, s:s, s:b, s:[], s:{}, s:{}, s:[], s:{}, s:{}}", "format",
                  FORMAT_AS_MEASURED, "metric", protocol->columns[column], "normalised",
                  scores.normalised, "worlds", "runs", "scores", "thresholds", "iqm", "profiles");
    if (!*out) {
        return ee_fail_memory();
    }
    EE_TRY(add_worlds(*out, "worlds", protocol, scores.worlds, scores.world_count));
    if (scores.unscaled_count) {
        EE_TRY(add_worlds(*out, "unscaled", protocol, scores.unscaled, scores.unscaled_count));
    }
    for (size_t arm = 0; arm < protocol->arm_count; arm++) {
        double failures = 0;
        for (size_t world = 0; world < protocol->world_count; world++) {
            failures += ee_tally_counts(tally, world, &protocol->arms[arm]).failures;
        }
        if (failures > 0) {
            EE_TRY(
                set_by_arm(*out, "failures", protocol->arms[arm].name, ee_json_number(failures)));
        }
        if (scores.matrices[arm]) {
            EE_TRY(add_matrix(*out, &scores, protocol, arm));
        }
    }
    if (scores.scaled || json_object_get(*out, "failures")) {
        EE_TRY(ee_json_set(*out, "format", json_integer(FORMAT_ADJUSTED)));
    }
    if (aggregates && scores.lowest <= scores.highest) {
        return add_aggregates(*out, &scores, protocol);
    }
    return EE_OK;
}
