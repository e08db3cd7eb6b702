#include "report/report.h"

#include "protocol/claims.h"
#include "protocol/replicates.h"
#include "report/ledgers.h"

enum {
    FORMAT = 1
};

static void free_findings(ee_study_findings *findings) {
    json_decref(findings->checks);
    json_decref(findings->section);
    json_decref(findings->labels);
    json_decref(findings->limitations);
}

/* One world and arm, with its replicates and blocks pooled. */
static ee_status add_result(json_t *results, const ee_tally *tally, size_t world,
                            const ee_arm *arm) {
    const ee_protocol *protocol = tally->protocol;
    const size_t first = ee_cell_index(protocol, world, arm->first_player, 0);
    const size_t cells = arm->player_count * protocol->blocks;
    json_int_t failures = 0;
    json_int_t seen = 0;
    for (size_t cell = first; cell < first + cells; cell++) {
        failures += tally->counts[cell].failures;
        seen += tally->counts[cell].seen;
    }
    json_auto_t *totals = json_object();
    for (size_t column = 0; column < protocol->column_count; column++) {
        const char *name = protocol->columns[column];
        double total = 0;
        for (size_t cell = first; cell < first + cells; cell++) {
            total += ee_tally_at(tally, cell, column)->total;
        }
        if (ee_value_position(&protocol->worlds[world], &protocol->players[arm->first_player],
                              name) >= 0) {
            EE_TRY(ee_json_set(totals, name, ee_json_number(total)));
        }
    }
    const json_int_t episodes = (json_int_t)cells * (json_int_t)protocol->episodes;
    const bool declared = protocol->players[arm->first_player].trained_on.count > 0;
    return ee_json_push(results,
                        json_pack("{s:s, s:s, s:I, s:I, s:o*, s:O}", "world",
                                  protocol->worlds[world].name, "arm", arm->name, "episodes",
                                  episodes, "failures", failures, "seen_share",
                                  declared ? ee_json_number((double)seen / (double)episodes) : NULL,
                                  "totals", totals));
}

static ee_status list_results(json_t **out, const ee_tally *tally) {
    const ee_protocol *protocol = tally->protocol;
    *out = json_array();
    for (size_t world = 0; world < protocol->world_count; world++) {
        for (size_t arm = 0; arm < protocol->arm_count; arm++) {
            EE_TRY(add_result(*out, tally, world, &protocol->arms[arm]));
        }
    }
    return EE_OK;
}

static json_t *list_costs(const ee_gathered *gathered, const ee_ledgers *ledgers,
                          const json_t *run) {
    const ee_protocol *protocol = gathered->tally.protocol;
    double steps = 0;
    for (size_t cell = 0; cell < ee_cell_count(protocol); cell++) {
        steps += ee_tally_at(&gathered->tally, cell, EE_VALUE_STEPS)->total;
    }
    return json_pack("{s:o, s:o, s:O, s:O, s:I, s:I}", "episodes",
                     ee_json_number((double)(ee_cell_count(protocol) * protocol->episodes)),
                     "steps", ee_json_number(steps), "seconds", json_object_get(run, "seconds"),
                     "interruptions", json_object_get(run, "interruptions"), "restarted_episodes",
                     (json_int_t)gathered->restarted, "receipts", (json_int_t)ledgers->receipts);
}

static bool tests_agents(const ee_protocol *protocol) {
    for (size_t i = 0; i < protocol->claim_count; i++) {
        for (size_t j = 0; j < protocol->claims[i].count; j++) {
            const ee_requirement *requirement = &protocol->claims[i].requirements[j];
            if (requirement->kind == EE_REQUIRE_TEST && requirement->unit != EE_UNIT_REPLICATE) {
                return true;
            }
        }
    }
    return false;
}

static ee_status add_limitations(json_t *list, const ee_protocol *protocol, const char *grade) {
    static const char *const by_grade[][2] = {
        {"exploratory", "Nothing was locked before this run, so the claim may have been written "
                        "after seeing results."},
        {"locked", "The seeds are public, so the agent may have been tuned on them, and other "
                   "attempts may have gone unreported."},
        {"rehearsal", "The seal's secret is public, so the worlds were not held out."},
        {"sealed", "A local seal cannot rule out unreported attempts; a commitment published "
                   "beforehand, with a mix-in that someone else picked later, can."},
    };
    json_array_extend(list, json_object_get(protocol->resolved, "limitations"));
    if (tests_agents(protocol)) {
        EE_TRY(
            ee_json_push(list, json_string("A test over blocks or worlds is about these particular "
                                           "agents, not about the method that trained them.")));
    }
    for (size_t i = 0; i < EE_COUNT(by_grade); i++) {
        EE_TRY(strcmp(by_grade[i][0], grade) == 0 ? ee_json_push(list, json_string(by_grade[i][1]))
                                                  : EE_OK);
    }
    return ee_json_push(
        list,
        json_string("Replay shows that these actions earn these scores, not who chose them."));
}

static ee_status label_script(const ee_study_findings *findings, const json_t *locked) {
    const bool beside_model = strcmp(ee_json_text(locked, "kind", "scripted"), "scripted") != 0;
    EE_TRY(ee_json_push(findings->labels, json_string("scripted")));
    return ee_json_push(
        findings->limitations,
        json_string(beside_model
                        ? "The arms that episodes.csv marks as scripted did not use the model."
                        : "A script stood in for the model, so this shows nothing about any "
                          "model, and the tokens are not a tokeniser's."));
}

static ee_status warn_of_public_seeds(ee_warnings *warnings, const ee_protocol *protocol) {
    for (size_t i = 0; protocol->sealed && i < protocol->player_count; i++) {
        const ee_player *player = &protocol->players[i];
        if (player->has_public_seed && !player->adds_world_seed) {
            EE_TRY(
                ee_warn(warnings,
                        "The seal does not cover the \"public_seed\" of %s, so a lucky one could "
                        "have been chosen beforehand.",
                        player->name));
        }
    }
    return EE_OK;
}

/* Names each claim of an earlier format that today's rules would judge otherwise. */
static ee_status warn_of_rules(const json_t *claims, ee_judging judging) {
    if (judging.format == EE_FORMAT_CURRENT) {
        return EE_OK;
    }
    if (judging.tally->protocol->sealed) {
        EE_TRY(ee_warn(
            judging.warnings,
            "By the rules of an earlier release, the seal did not cover the agents' seeds."));
    }
    json_auto_t *today = NULL;
    const char *verdict;
    EE_TRY(ee_claims_judge(&today, &verdict, &(ee_judging){judging.tally, judging.checks}));
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const bool holds = ee_json_bool(json_array_get(today, i), "holds", false);
        if (holds != ee_json_bool(json_array_get(claims, i), "holds", false)) {
            EE_TRY(ee_warn(judging.warnings,
                           "This result was judged by the rules of an earlier release. By today's "
                           "rules the claim \"%.100s\" would %shold, and the verdict would be %s.",
                           judging.tally->protocol->claims[i].name, holds ? "" : "not ", verdict));
        }
    }
    return EE_OK;
}

/* Our build and the outside software are left out, so that the same episodes give the same digest
 * on any release. The lock's digest covers those. */
static ee_status digest_evidence(ee_digest *out, const ee_protocol *protocol,
                                 const ee_custody *custody, const ee_gathered *gathered,
                                 const ee_ledgers *ledgers, ee_study_findings *findings) {
    ee_digest parts[] = {
        protocol->digest, {{0}}, gathered->episodes, ee_hash_finish(&findings->evidence)};
    EE_TRY(ee_json_digest(&parts[1], json_object_get(custody->lock, "files"), EE_JSON_SORTED));
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/evidence");
    ee_hash_add(&hasher, parts, sizeof parts);
    ee_hash_add(&hasher, &ledgers->digest, ledgers->chains ? sizeof ledgers->digest : 0);
    *out = ee_hash_finish(&hasher);
    return EE_OK;
}

ee_status ee_report_build(json_t **out, ee_tally *tally, const ee_venue *venue,
                          const ee_custody *custody, const ee_csv_sink *csv) {
    const ee_protocol *protocol = venue->protocol;
    const char *grade = ee_custody_grade(custody);
    const json_t *model = json_object_get(custody->lock, "model");
    EE_AUTO(ee_gathered_free) ee_gathered gathered = {0};
    EE_TRY(ee_gather(&gathered, venue, custody->lock, csv));
    EE_AUTO(ee_ledgers_free) ee_ledgers ledgers = {0};
    EE_TRY(ee_ledgers_gather(&ledgers, venue, model));
    EE_AUTO(free_findings)
    ee_study_findings findings = {json_object(), json_object(), json_array(), json_array()};
    ee_hash_start_labelled(&findings.evidence, "echoexam/v1/study");
    EE_TRY(protocol->study ? protocol->study->verify(&findings, venue, &gathered.tally) : EE_OK);
    json_auto_t *claims = NULL;
    json_auto_t *results = NULL;
    const char *verdict;
    ee_digest evidence;
    EE_AUTO(ee_warnings_free) ee_warnings warnings = EE_WARNINGS_EMPTY;
    warnings.sentences = json_deep_copy(json_object_get(custody->run, "warnings"));
    const ee_judging judging = {&gathered.tally, findings.checks, protocol->format, &warnings};
    EE_TRY(ee_replicates_warn(&warnings, protocol, gathered.tally.originals));
    EE_TRY(warn_of_public_seeds(&warnings, protocol));
    EE_TRY(ee_claims_judge(&claims, &verdict, &judging));
    EE_TRY(warn_of_rules(claims, judging));
    EE_TRY(list_results(&results, &gathered.tally));
    EE_TRY(ee_is_scripted(protocol, NULL, model) ? label_script(&findings, model) : EE_OK);
    EE_TRY(add_limitations(findings.limitations, protocol, grade));
    EE_TRY(digest_evidence(&evidence, protocol, custody, &gathered, &ledgers, &findings));
    json_t *show = json_object_get(protocol->resolved, "show");
    const struct {
        const char *key;
        json_t *value; /* new */
    } members[] = {
        {"format", json_integer(FORMAT)},
        {"title", json_string(ee_json_text(protocol->resolved, "title", ""))},
        {"verdict", json_string(verdict)},
        {"grade", json_string(grade)},
        {"labels", json_incref(findings.labels)},
        {"warnings", warnings.sentences ? json_incref(warnings.sentences) : json_array()},
        {"overrides", json_incref(json_object_get(custody->lock, "overrides"))},
        {"evidence_sha256", ee_json_hex(&evidence)},
        {"protocol_sha256", ee_json_hex(&protocol->digest)},
        {"lock_sha256", ee_json_hex(&custody->lock_digest)},
        {"seal", custody->seal ? json_incref(custody->seal) : json_null()},
        {"alpha", ee_json_number(protocol->alpha)},
        {"claims", json_incref(claims)},
        {"show", show ? json_incref(show) : json_pack("[s, s]", "return", "success")},
        {"results", json_incref(results)},
        {"worlds", json_incref(gathered.starts)},
        {"failures", json_incref(gathered.failures)},
        {"memories", json_incref(json_object_get(custody->lock, "memories"))},
        {"study_name", protocol->study ? json_string(protocol->study->name) : json_null()},
        {"study", protocol->study ? json_incref(findings.section) : json_null()},
        {"models", json_incref(ledgers.models)},
        {"costs", list_costs(&gathered, &ledgers, custody->run)},
        {"limits", json_incref(json_object_get(custody->run, "limits"))},
        {"limitations", json_incref(findings.limitations)},
    };
    int failed = 0;
    *out = json_object();
    for (size_t i = 0; i < EE_COUNT(members); i++) {
        failed |= json_object_set_new(*out, members[i].key, members[i].value);
    }
    *tally = gathered.tally;
    gathered.tally = (ee_tally){0};
    return failed ? ee_fail_memory() : EE_OK;
}

static ee_status write_rows(void *draft, const void *bytes, size_t size) {
    return ee_draft_write(draft, bytes, size);
}

ee_status ee_report_write(json_t **out, ee_venue *venue, const ee_custody *custody) {
    EE_AUTO(ee_tally_free) ee_tally tally = {0};
    EE_AUTO(ee_buffer_free) ee_buffer page = {0};
    EE_AUTO(ee_draft_close) ee_draft csv = {0};
    EE_TRY(ee_draft_open(&csv, ee_path_join(venue->folder, EE_CSV_FILE).text, EE_WRITE_REPLACE));
    EE_TRY(ee_report_build(out, &tally, venue, custody, &(ee_csv_sink){write_rows, &csv}));
    EE_TRY(ee_draft_publish(&csv));
    EE_TRY(ee_result_html(&page, &(ee_page_source){*out, &tally, venue, custody}));
    EE_TRY(ee_file_write(ee_path_join(venue->folder, EE_PAGE_FILE).text, page.data, page.size,
                         EE_WRITE_REPLACE));
    return ee_json_save(ee_path_join(venue->folder, EE_REPORT_FILE).text, *out, EE_WRITE_REPLACE);
}
