/* report.json. docs/reference/formats.md gives its members. Each function here gives a new value,
 * or NULL if memory ran out. */
#include "claims/kinds.h"
#include "protocol/model_metrics.h"
#include "result/result.h"

#include <math.h>

enum {
    FORMAT = 1
};

/* The requirement as it was written, with the worlds that it chose spelled out, and its figures. */
static json_t *requirement_of(const ee_judgement *judged, const ee_protocol *protocol) {
    const ee_requirement *rule = judged->requirement;
    if (rule->kind == &ee_any_kind) {
        json_t *options = json_array();
        for (size_t i = 1; i <= rule->options; i++) {
            ee_json_append(&options, requirement_of(judged + i, protocol));
        }
        return json_pack("{s:o, s:b}", "any", options, "holds", judged->holds);
    }
    json_t *worlds = rule->arm && rule->world_count < protocol->world_count ? json_array() : NULL;
    for (size_t i = 0; worlds && i < protocol->world_count; i++) {
        if (rule->worlds[i]) {
            ee_json_append(&worlds, json_string(protocol->worlds[i].name));
        }
    }
    json_auto_t *entry = json_deep_copy(rule->entry);
    json_object_del(entry, "worlds");
    int failed = json_object_update_new(entry, json_pack("{s:o*}", "worlds", worlds));
    failed |= json_object_update(entry, judged->figures);
    failed |= json_object_update_new(
        entry, json_pack("{s:s*, s:o*, s:b}", "reason", judged->reason, "p_holm",
                         rule->kind->floor ? ee_json_number(judged->p_holm) : NULL, "holds",
                         judged->holds));
    return failed ? NULL : json_incref(entry);
}

static json_t *claims_of(const ee_exam_result *result) {
    json_t *claims = json_array();
    for (size_t i = 0; i < result->claims.count; i++) {
        const ee_judged_claim *judged = &result->claims.items[i];
        const ee_claim *claim = judged->claim;
        json_t *list = json_array();
        for (size_t j = 0; j < claim->count; j += 1 + claim->requirements[j].options) {
            ee_json_append(&list, requirement_of(&judged->judgements[j], result->protocol));
        }
        ee_json_append(&claims,
                       json_pack("{s:s, s:b, s:b, s:o}", "name", claim->name, "holds",
                                 judged->holds, "decides", claim->decides, "requirements", list));
    }
    return claims;
}

/* One world and arm, with its replicates and blocks pooled. */
static json_t *result_of(const ee_tally *tally, size_t world, const ee_arm *arm) {
    const ee_protocol *protocol = tally->protocol;
    const ee_player *player = &protocol->players[arm->first_player];
    const ee_arm_counts counts = ee_tally_counts(tally, world, arm);
    const size_t first = ee_cell_index(protocol, world, arm->first_player, 0);
    json_auto_t *totals = json_object();
    for (size_t column = 0; column < protocol->column_count; column++) {
        const char *name = protocol->columns[column];
        double total = 0;
        for (size_t cell = first; cell < first + arm->player_count * protocol->blocks; cell++) {
            total += ee_tally_at(tally, cell, column)->total;
        }
        if (ee_has_column(protocol, &protocol->worlds[world], player, name) &&
            ee_json_set(totals, name, ee_json_number(total)) != EE_OK) {
            return NULL;
        }
    }
    return json_pack("{s:s, s:s, s:o, s:o, s:o*, s:O}", "world", protocol->worlds[world].name,
                     "arm", arm->name, "episodes", ee_json_number(counts.episodes), "failures",
                     ee_json_number(counts.failures), "seen_share",
                     player->trained_on.count ? ee_json_number(counts.seen / counts.episodes)
                                              : NULL,
                     "totals", totals);
}

static json_t *results_of(const ee_tally *tally) {
    const size_t arms = tally->protocol->arm_count;
    json_t *results = json_array();
    for (size_t i = 0; i < tally->protocol->world_count * arms; i++) {
        ee_json_append(&results, result_of(tally, i / arms, &tally->protocol->arms[i % arms]));
    }
    return results;
}

static json_t *worlds_of(const ee_exam_result *result) {
    json_auto_t *worlds = json_object();
    for (size_t i = 0; i < result->protocol->world_count; i++) {
        const size_t count = result->episodes.distinct_starts[i];
        const char *key =
            count < EE_COUNTED_STARTS ? "distinct_starts" : "distinct_starts_at_least";
        if (ee_json_set(worlds, result->protocol->worlds[i].name,
                        json_pack("{s:I}", key, (json_int_t)count)) != EE_OK) {
            return NULL;
        }
    }
    return json_incref(worlds);
}

static json_t *failures_of(const ee_gathered *gathered) {
    json_t *list = json_array();
    for (size_t i = 0; i < gathered->failure_count; i++) {
        const ee_failure_count *kind = &gathered->failures[i];
        ee_json_append(&list,
                       json_pack("{s:s, s:s, s:I, s:{s:s, s:I, s:I, s:o}}", "arm",
                                 kind->cell.player->name, "code", kind->code, "episodes",
                                 (json_int_t)kind->episodes, "first", "world",
                                 kind->cell.world->name, "block", (json_int_t)kind->cell.block,
                                 "episode", (json_int_t)kind->episode, "detail",
                                 ee_json_printable(ee_buffer_string(&kind->detail))));
    }
    return list;
}

static json_t *models_of(const ee_exam_result *result) {
    json_t *list = json_array();
    for (size_t i = 0; i < result->ledgers.model_count; i++) {
        const ee_model_use *use = &result->ledgers.models[i];
        const ee_model_costs *costs = &use->costs;
        const bool unmetered = costs->unmetered_calls && result->protocol->format != EE_FORMAT_1;
        ee_json_append(&list,
                       json_pack("{s:s, s:O, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o*, s:o*, s:O*}",
                                 use->is_study ? "study" : "arm", use->name, "provider",
                                 use->provider, "calls", (json_int_t)costs->calls, "refused_calls",
                                 (json_int_t)costs->refused_calls, "failed_calls",
                                 (json_int_t)costs->failed_calls, "input_tokens",
                                 (json_int_t)costs->input_tokens, "output_tokens",
                                 (json_int_t)costs->output_tokens, "charged_tokens",
                                 (json_int_t)costs->charged_tokens, "seconds",
                                 ee_json_number(costs->seconds), "unmetered_calls",
                                 unmetered ? json_integer(costs->unmetered_calls) : NULL, "money",
                                 isnan(use->money) ? NULL : ee_json_number(use->money), "served",
                                 json_object_size(use->served) ? use->served : NULL));
    }
    return list;
}

static json_t *costs_of(const ee_exam_result *result) {
    const json_t *run = result->custody->run;
    return json_pack(
        "{s:o, s:o, s:O, s:O, s:I, s:I}", "episodes", ee_json_number(result->episodes.count),
        "steps", ee_json_number(result->episodes.steps), "seconds", json_object_get(run, "seconds"),
        "interruptions", json_object_get(run, "interruptions"), "restarted_episodes",
        (json_int_t)result->episodes.restarted, "receipts", (json_int_t)result->ledgers.receipts);
}

ee_status ee_exam_result_json(json_t **out, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    const ee_custody *custody = result->custody;
    json_t *show = json_object_get(protocol->resolved, "show");
    json_t *warnings = result->warnings.sentences;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"format", json_integer(FORMAT)},
        {"title", json_string(ee_json_text(protocol->resolved, "title", ""))},
        {"verdict", json_string(ee_verdict_words[result->claims.verdict])},
        {"grade", json_string(result->grade->name)},
        {"labels", json_pack("[s*]", result->scripted ? "scripted" : NULL)},
        {"warnings", warnings ? json_incref(warnings) : json_array()},
        {"overrides", json_incref(json_object_get(custody->lock, "overrides"))},
        {"evidence_sha256", ee_json_hex(&result->evidence)},
        {"protocol_sha256", ee_json_hex(&protocol->digest)},
        {"lock_sha256", ee_json_hex(&custody->lock_digest)},
        {"seal", custody->seal ? json_incref(custody->seal) : json_null()},
        {"alpha", ee_json_number(protocol->alpha)},
        {"claims", claims_of(result)},
        {"show", show ? json_incref(show) : json_pack("[s, s]", "return", "success")},
        {"results", results_of(&result->tally)},
        {"worlds", worlds_of(result)},
        {"failures", failures_of(&result->episodes)},
        {"memories", json_incref(json_object_get(custody->lock, "memories"))},
        {"study_name", protocol->study ? json_string(protocol->study->name) : json_null()},
        {"study", protocol->study ? json_incref(result->study.section) : json_null()},
        {"models", models_of(result)},
        {"costs", costs_of(result)},
        {"limits", json_incref(json_object_get(custody->run, "limits"))},
        {"limitations", json_incref(result->limitations)},
    };
    int failed = 0;
    *out = json_object();
    for (size_t i = 0; i < EE_COUNT(members); i++) {
        failed |= json_object_set_new(*out, members[i].key, members[i].value);
    }
    if (protocol->stops_early) {
        failed |=
            json_object_set_new(*out, "stop",
                                json_pack("{s:I, s:I}", "blocks", (json_int_t)protocol->blocks,
                                          "cap", (json_int_t)protocol->planned_blocks));
    }
    return failed ? ee_fail_memory() : EE_OK;
}
