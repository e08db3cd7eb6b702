/* The verdict and the claims. */
#include "protocol/imported.h"
#include "report/parts/parts.h"

#include <ctype.h>

enum {
    MISSES_IN_VERDICT = 5,
    CLAIMS_IN_VERDICT = 12,
    OVERRIDES_SHOWN = 20,
    WORLDS_NAMED = 4,
    FINDINGS_SHOWN = 400 /* past these, only requirements that fail are spelled out */
};

static ee_tone tone_of(bool holds) {
    return holds ? EE_TONE_GOOD : EE_TONE_BAD;
}

static const char *role_of(const ee_claim *claim) {
    return claim->decides ? "" : " (reported only)";
}

ee_phrase ee_name_worlds(const ee_requirement *rule, const ee_protocol *protocol) {
    if (rule->world_count > WORLDS_NAMED) {
        return ee_phrase_of(rule->world_count < protocol->world_count ? "%zu chosen worlds"
                                                                      : "all %zu worlds",
                            rule->world_count);
    }
    ee_phrase names = {""};
    for (size_t i = 0; i < protocol->world_count; i++) {
        if (rule->worlds[i]) {
            names = ee_phrase_of("%s%s%s", names.text, names.text[0] ? ", " : "",
                                 protocol->worlds[i].name);
        }
    }
    return names;
}

static bool chooses_worlds(const ee_requirement *rule, const ee_protocol *protocol) {
    return rule->arm && rule->world_count < protocol->world_count;
}

typedef struct listing {
    ee_page *page;
    const ee_protocol *protocol;
    bool names_worlds;
    size_t count;
    size_t in_verdict; /* how many findings so far the verdict shows */
} listing;

static ee_phrase say_required(const listing *self, const ee_judgement *judged) {
    const ee_requirement *rule = judged->requirement;
    const bool named = self->names_worlds && chooses_worlds(rule, self->protocol);
    return ee_phrase_of("%s%s%s%s", rule->kind->shared ? "the " : "", judged->required.data,
                        named ? " on " : "",
                        named ? ee_name_worlds(rule, self->protocol).text : "");
}

/* Called for each requirement in turn. */
static bool is_in_verdict(listing *self, const ee_claim *claim, const ee_judgement *judged) {
    if (!claim->decides || judged->holds || self->in_verdict >= MISSES_IN_VERDICT) {
        return false;
    }
    self->in_verdict += 1 + judged->requirement->options;
    return true;
}

/* With a `claim`, it is for the verdict: the sentence names the claim, and nothing is measured. */
static void add_finding(listing *self, const ee_judgement *judged, const char *claim, int depth,
                        bool in_verdict) {
    const ee_requirement *rule = judged->requirement;
    ee_phrase sentence =
        ee_phrase_of("%s%s", say_required(self, judged).text, rule->options ? ":" : ".");
    if (claim && !depth) {
        sentence = ee_phrase_of("The claim \"%.1000s\" needs that %s", claim, sentence.text);
    } else if (rule->kind->shared || !rule->arm) {
        /* Otherwise it starts with an arm's name, which keeps its case. */
        sentence.text[0] = (char)toupper(sentence.text[0]);
    }
    ee_page_add(self->page, EE_ITEM_FINDING, tone_of(judged->holds),
                (const char *[4]){sentence.text, claim ? NULL : judged->measured.data,
                                  judged->holds ? NULL : judged->missed.data},
                (double[4]){depth, in_verdict && !claim});
    self->count++;
    for (size_t i = 1; i <= rule->options; i++) {
        add_finding(self, judged + i, claim, 1, in_verdict);
    }
}

static void add_tag(ee_page *page, ee_tag_style style, const char *tag, const char *meaning) {
    ee_page_add(page, EE_ITEM_TAG, style, (const char *[4]){tag, meaning}, NULL);
}

static void add_tags(ee_page *page, const ee_exam_result *result) {
    add_tag(page, EE_TAG_WORD, result->grade->name, result->grade->meaning);
    if (result->scripted) {
        add_tag(page, EE_TAG_WORD, "scripted", "A script stood in for a language model.");
    }
    const json_t *overrides = json_object_get(result->custody->lock, "overrides");
    const size_t count = json_array_size(overrides);
    for (size_t i = 0; i < ee_at_most(count, OVERRIDES_SHOWN); i++) {
        add_tag(page, EE_TAG_SETTING, "--set", json_string_value(json_array_get(overrides, i)));
    }
    if (count > OVERRIDES_SHOWN) {
        add_tag(page, EE_TAG_SETTING, "--set",
                ee_phrase_of("and %zu more", count - OVERRIDES_SHOWN).text);
    }
    const json_t *warnings = result->warnings.sentences;
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        add_tag(page, EE_TAG_WARNING, "Warning", json_string_value(json_array_get(warnings, i)));
    }
}

static ee_phrase sum_up_deciding(size_t count, size_t failing) {
    if (count == 0) {
        return ee_phrase_of("No claim decides this result.");
    }
    if (count == 1) {
        return ee_phrase_of("The deciding claim %s.", failing ? "fails" : "holds");
    }
    if (failing) {
        return ee_phrase_of("%zu of the %zu deciding claims fail%s.", failing, count,
                            failing == 1 ? "s" : "");
    }
    return ee_phrase_of(count == 2 ? "Both deciding claims hold." : "All %zu deciding claims hold.",
                        count);
}

static ee_phrase sum_up(const ee_judged_claims *claims) {
    size_t deciding = 0;
    size_t failing[2] = {0}; /* reported, deciding */
    for (size_t i = 0; i < claims->count; i++) {
        deciding += claims->items[i].claim->decides;
        failing[claims->items[i].claim->decides] += !claims->items[i].holds;
    }
    return ee_phrase_of(failing[0] ? "%s Of those that are only reported, %zu fail%s." : "%s",
                        sum_up_deciding(deciding, failing[1]).text, failing[0],
                        failing[0] == 1 ? "s" : "");
}

static void add_overview(ee_page *page, const ee_judged_claims *claims) {
    for (size_t i = 0; claims->count > 1 && claims->count <= CLAIMS_IN_VERDICT && i < claims->count;
         i++) {
        const ee_claim *claim = claims->items[i].claim;
        const ee_phrase line = ee_phrase_of("%.900s%s%s%.1000s", claim->name, role_of(claim),
                                            claim->note[0] ? ": " : "", claim->note);
        ee_page_add(page, EE_ITEM_FINDING, tone_of(claims->items[i].holds),
                    (const char *[4]){line.text}, NULL);
    }
}

static void add_misses(ee_page *page, const ee_exam_result *result) {
    listing misses = {page, result->protocol, .names_worlds = true};
    size_t untold = 0;
    for (size_t i = 0; i < result->claims.count; i++) {
        const ee_claim *claim = result->claims.items[i].claim;
        for (size_t j = 0; claim->decides && j < claim->count;
             j += 1 + claim->requirements[j].options) {
            const ee_judgement *judged = &result->claims.items[i].judgements[j];
            if (is_in_verdict(&misses, claim, judged)) {
                add_finding(&misses, judged, claim->name, 0, true);
            } else {
                untold += !judged->holds;
            }
        }
    }
    if (untold) {
        ee_page_detail(page, true);
        ee_page_note(page, "The claims below have %zu more that missed.", untold);
        ee_page_detail(page, false);
    }
}

static ee_phrase default_title(const ee_protocol *protocol) {
    return protocol->arm_count == 2
               ? ee_phrase_of("%s against %s", protocol->arms[0].name, protocol->arms[1].name)
               : ee_phrase_of("An untitled exam");
}

static void add_counts(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    const bool played = ee_plays_any(protocol);
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (const ee_arm *arm = protocol->arms; arm < protocol->arms + protocol->arm_count; arm++) {
        if (arm->replicated) {
            fewest = ee_at_most(fewest, arm->player_count);
            most = arm->player_count > most ? arm->player_count : most;
        }
    }
    ee_page_count(page, "world", (double)protocol->world_count);
    ee_page_count(page, "arm", (double)protocol->arm_count);
    if (most > 1) {
        ee_page_fact(page, "replicates per arm", fewest < most ? "%zu to %zu" : "%zu", fewest,
                     most);
    }
    if (played || protocol->blocks > 1) {
        ee_page_count(page, "block", (double)protocol->blocks);
    }
    ee_page_count(page, played ? "episode" : "score", result->episodes.count);
    ee_page_count(page, played ? "failed episode" : "failure", result->episodes.failed);
}

ee_status ee_part_verdict(ee_page *page, const ee_exam_result *result) {
    static const ee_tone tones[] = {EE_TONE_PLAIN, EE_TONE_GOOD, EE_TONE_BAD};
    const ee_protocol *protocol = result->protocol;
    const ee_verdict verdict = result->claims.verdict;
    const char *title = ee_json_text(protocol->resolved, "title", "");
    ee_page_add(page, EE_ITEM_VERDICT, (int)tones[verdict],
                (const char *[4]){title[0] ? title : default_title(protocol).text,
                                  ee_verdict_words[verdict], sum_up(&result->claims).text,
                                  ee_digest_hex(&result->evidence).text},
                NULL);
    add_tags(page, result);
    if (verdict == EE_VERDICT_RED) {
        add_misses(page, result);
    } else {
        add_overview(page, &result->claims);
    }
    add_counts(page, result);
    return EE_OK;
}

static bool share_worlds(const ee_claim *claim, const ee_protocol *protocol) {
    for (const ee_requirement *rule = claim->requirements;
         rule < claim->requirements + claim->count; rule++) {
        if (!chooses_worlds(rule, protocol) ||
            memcmp(rule->worlds, claim->requirements->worlds, sizeof rule->worlds) != 0) {
            return false;
        }
    }
    return true;
}

static void add_claim(listing *self, const ee_judged_claim *judged) {
    const ee_claim *claim = judged->claim;
    ee_phrase gist = ee_phrase_of("%s", claim->note);
    self->names_worlds = !share_worlds(claim, self->protocol);
    if (!self->names_worlds) {
        gist = ee_phrase_of("%.1500s%sMeasured on %s.", claim->note, claim->note[0] ? " " : "",
                            ee_name_worlds(claim->requirements, self->protocol).text);
    }
    const ee_phrase state =
        ee_phrase_of("%s%s", judged->holds ? "holds" : "does NOT hold", role_of(claim));
    ee_page_add(self->page, EE_ITEM_CLAIM, tone_of(judged->holds),
                (const char *[4]){claim->name, state.text, gist.text, role_of(claim)}, NULL);
    size_t left_out = 0;
    for (size_t i = 0; i < claim->count; i += 1 + claim->requirements[i].options) {
        const bool in_verdict = is_in_verdict(self, claim, &judged->judgements[i]);
        if (self->count < (judged->judgements[i].holds ? FINDINGS_SHOWN : 2 * FINDINGS_SHOWN)) {
            add_finding(self, &judged->judgements[i], NULL, 0, in_verdict);
        } else {
            left_out++;
        }
    }
    if (left_out) {
        ee_page_note(self->page, "report.json has %zu more of its requirements.", left_out);
    }
}

static void add_rows(const listing *self, const ee_judged_claim *judged) {
    const ee_claim *claim = judged->claim;
    for (size_t i = 0, options = 0; i < claim->count; i++) {
        const ee_judgement *own = &judged->judgements[i];
        ee_page_row(self->page);
        ee_page_cell(self->page, EE_CELL_TEXT, "%s%s%s", claim->name, role_of(claim),
                     options ? ", option" : "");
        ee_page_cell(self->page, EE_CELL_TEXT, "%s", say_required(self, own).text);
        ee_page_cell(self->page, EE_CELL_TEXT, "%s", ee_buffer_string(&own->measured));
        ee_page_cell(self->page, EE_CELL_TEXT, "%s", own->holds ? "yes" : "no");
        options = options ? options - 1 : own->requirement->options;
    }
}

ee_status ee_part_claims(ee_page *page, const ee_exam_result *result) {
    const ee_judged_claims *claims = &result->claims;
    listing list = {page, result->protocol};
    if (!claims->count) {
        return EE_OK;
    }
    ee_page_section(page, "Claims");
    ee_page_text(page, "A claim holds when all its requirements do. Every claim counts towards the "
                       "verdict unless it is marked \"reported only\".");
    for (size_t i = 0; i < claims->count; i++) {
        add_claim(&list, &claims->items[i]);
    }
    ee_page_detail(page, true);
    ee_page_add(page, EE_ITEM_TABLE, EE_TABLE_EXPORTED, (const char *[4]){"Claims"}, NULL);
    ee_page_head(page, (const char *[]){"Claim", "Requirement", "Measured", "Holds", NULL});
    list.names_worlds = true;
    for (size_t i = 0; i < claims->count; i++) {
        add_rows(&list, &claims->items[i]);
    }
    return EE_OK;
}
