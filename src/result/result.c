#include "result/result.h"

#include "cell/study.h"
#include "claims/replicates.h"
#include "protocol/imported.h"
#include "worlds/arc/arc.h"

/* Adds it once. */
static ee_status add_limitation(ee_exam_result *self, const char *sentence) {
    if (ee_json_lists(self->limitations, sentence)) {
        return EE_OK;
    }
    return ee_json_push(self->limitations, json_string(sentence));
}

static ee_status add_caveats(ee_exam_result *self, const ee_judged_claim *judged) {
    for (size_t i = 0; i < judged->claim->count; i++) {
        if (judged->judgements[i].caveat) {
            EE_TRY(add_limitation(self, judged->judgements[i].caveat));
        }
    }
    return EE_OK;
}

static ee_status list_limitations(ee_exam_result *self, const json_t *model) {
    self->limitations = json_copy(self->study.limitations);
    if (self->scripted && ee_locks_real_model(model)) {
        EE_TRY(add_limitation(
            self, "The arms that episodes.csv marks as scripted did not use the model."));
    } else if (self->scripted) {
        EE_TRY(add_limitation(self, "A script stood in for the model, so this shows nothing about "
                                    "any model, and the tokens are not a tokeniser's."));
    }
    if (self->protocol->format != EE_FORMAT_1) {
        EE_TRY(
            ee_ledgers_remark(&self->ledgers, self->protocol, &self->warnings, self->limitations));
    }
    if (self->protocol->blocks < self->protocol->planned_blocks) {
        EE_TRY(add_limitation(
            self, ee_phrase_of("The run stopped after %zu of at most %zu blocks, when its claims "
                               "held. The betting tests stay valid; the means may flatter.",
                               self->protocol->blocks, self->protocol->planned_blocks)
                      .text));
    }
    json_array_extend(self->limitations, json_object_get(self->protocol->resolved, "limitations"));
    for (size_t i = 0; i < self->claims.count; i++) {
        EE_TRY(add_caveats(self, &self->claims.items[i]));
    }
    EE_TRY(add_limitation(self, self->grade->limitation));
    if (!ee_plays_any(self->protocol)) {
        return EE_OK;
    }
    return add_limitation(self,
                          "Replay shows that these actions earn these scores, not who chose them.");
}

static ee_status warn_of_public_seeds(ee_exam_result *self) {
    for (size_t i = 0; self->protocol->sealed && i < self->protocol->player_count; i++) {
        const ee_player *player = &self->protocol->players[i];
        if (player->has_public_seed && !player->adds_world_seed) {
            EE_TRY(ee_warn(&self->warnings,
                           "The seal does not cover the \"public_seed\" of %s, so a lucky one "
                           "could have been chosen beforehand.",
                           player->name));
        }
    }
    return EE_OK;
}

static ee_status warn_of_game_ids(ee_exam_result *self) {
    const ee_protocol *protocol = self->protocol;
    size_t count = 0;
    for (size_t i = 0; i < protocol->world_count; i++) {
        const ee_named_world *world = &protocol->worlds[i];
        count += world->kind == &ee_arc_game_world && ee_arc_tells(world->entry, "game_id");
    }
    if (!count) {
        return EE_OK;
    }
    return ee_warn(&self->warnings,
                   "The agents were told the game's id in %zu of the worlds, so they could have "
                   "used rules or solutions made for that game.",
                   count);
}

/* Names what today's rules would make otherwise of a result of an earlier format. */
static ee_status warn_of_rules(ee_exam_result *self) {
    if (self->protocol->sealed) {
        EE_TRY(ee_warn(&self->warnings, "By the rules of an earlier release, the seal did not "
                                        "cover the agents' seeds."));
    }
    EE_AUTO(ee_judged_claims_free) ee_judged_claims today = {0};
    EE_TRY(ee_claims_judge(&today, &(ee_judging){&self->tally, self->study.checks}));
    for (size_t i = 0; i < today.count; i++) {
        if (today.items[i].holds != self->claims.items[i].holds) {
            EE_TRY(ee_warn(&self->warnings,
                           "This result was judged by the rules of an earlier release. By today's "
                           "rules the claim \"%.100s\" would %shold, and the verdict would be %s.",
                           today.items[i].claim->name, today.items[i].holds ? "" : "not ",
                           ee_verdict_words[today.verdict]));
        }
    }
    return EE_OK;
}

static ee_status judge(ee_exam_result *self) {
    const ee_protocol *protocol = self->protocol;
    self->warnings = EE_WARNINGS_EMPTY;
    self->warnings.sentences = json_copy(json_object_get(self->custody->run, "warnings"));
    EE_TRY(ee_replicates_warn(&self->warnings, protocol, self->tally.identities));
    EE_TRY(warn_of_public_seeds(self));
    EE_TRY(warn_of_game_ids(self));
    EE_TRY(ee_claims_judge(&self->claims, &(ee_judging){&self->tally, self->study.checks,
                                                        protocol->format, &self->warnings}));
    return protocol->format == EE_FORMAT_CURRENT ? EE_OK : warn_of_rules(self);
}

/* Our build and the outside software are left out, so that the same episodes give the same digest
 * on any release. The lock's digest covers those. */
static ee_status digest_evidence(ee_exam_result *self) {
    const ee_ledgers *ledgers = &self->ledgers;
    ee_digest parts[] = {self->protocol->digest,
                         {{0}},
                         self->episodes.digest,
                         ee_hash_finish(&self->study.evidence)};
    EE_TRY(
        ee_json_digest(&parts[1], json_object_get(self->custody->lock, "files"), EE_JSON_SORTED));
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/evidence");
    ee_hash_add(&hasher, parts, sizeof parts);
    ee_hash_add(&hasher, &ledgers->digest, ledgers->chains ? sizeof ledgers->digest : 0);
    self->evidence = ee_hash_finish(&hasher);
    return EE_OK;
}

ee_status ee_exam_result_make(ee_exam_result *out, ee_runtime *runtime, const ee_custody *custody,
                              const ee_csv_sink *csv) {
    const ee_protocol *protocol = runtime->protocol;
    const json_t *model = json_object_get(custody->lock, "model");
    *out = (ee_exam_result){protocol, runtime, custody, .grade = ee_custody_grade(custody),
                            .scripted = ee_is_scripted(protocol, NULL, model)};
    EE_TRY(ee_tally_open(&out->tally, protocol, json_object_get(custody->lock, "files")));
    EE_TRY(ee_ledgers_gather(&out->ledgers, runtime, model));
    EE_TRY(ee_gather(&out->episodes, &out->tally, runtime, model, &out->ledgers, csv));
    out->study = (ee_study_findings){json_object(), json_object(), json_array()};
    ee_hash_start_labelled(&out->study.evidence, "echoexam/v1/study");
    EE_TRY(ee_study_verify(&out->study, runtime, custody->lock));
    EE_TRY(judge(out));
    EE_TRY(list_limitations(out, model));
    return digest_evidence(out);
}

void ee_exam_result_free(ee_exam_result *result) {
    ee_judged_claims_free(&result->claims);
    ee_tally_free(&result->tally);
    ee_gathered_free(&result->episodes);
    ee_ledgers_free(&result->ledgers);
    ee_warnings_free(&result->warnings);
    json_decref(result->study.checks);
    json_decref(result->study.section);
    json_decref(result->study.limitations);
    json_decref(result->limitations);
}
