#include "claims/parse.h"

#include "base/text.h"
#include "claims/claims.h"
#include "claims/kinds.h"
#include "protocol/imported.h"
#include "protocol/model_metrics.h"
#include "protocol/parse.h"

enum {
    CLAIM_LIMIT = 100,
    LISTED_LIMIT = 500000,
    KIND_LIMIT = 30,
    EXACT_NEED = 1000 /* past so many units, a refusal names a few more than are needed */
};

const ee_field ee_claim_fields[] = {
    {"name", EE_FIELD_TEXT, true},
    {"require", EE_FIELD_LIST, true},
    {"decides", EE_FIELD_BOOL},
    {"worlds", EE_FIELD_TEXTS},
    EE_EPISODES_FIELD,
    {0},
};

/* Keeps the choice that `out` inherited unless the entry has its own. */
static ee_status choose_worlds(ee_requirement *out, const ee_protocol *protocol,
                               const json_t *entry) {
    const json_t *patterns = json_object_get(entry, "worlds");
    if (patterns) {
        memset(out->worlds, 0, sizeof out->worlds);
    }
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const char *pattern = json_string_value(json_array_get(patterns, i));
        EE_TRY(ee_at("worlds", ee_at_index(i, ee_choose_worlds(out->worlds, protocol, pattern))));
    }
    out->world_count = 0;
    for (size_t i = 0; i < protocol->world_count; i++) {
        out->world_count += out->worlds[i];
    }
    return out->world_count
               ? EE_OK
               : ee_at("worlds", ee_fail(EE_BAD_INPUT, "out_of_range", "name at least one world"));
}

/* Likewise. With no "count" it runs to a cell's end. */
static ee_status choose_episodes(ee_requirement *out, const ee_protocol *protocol,
                                 const json_t *entry) {
    const json_t *range = json_object_get(entry, "episodes");
    if (!range) {
        return EE_OK;
    }
    const size_t first = (size_t)ee_json_int(range, "first", 0);
    const size_t left = first < protocol->episodes ? protocol->episodes - first : 0;
    out->episodes = (ee_episode_range){first, (size_t)ee_json_int(range, "count", (int64_t)left)};
    if (!left || out->episodes.count > left) {
        return ee_at("episodes",
                     ee_fail(EE_BAD_INPUT, "out_of_range",
                             "a cell has %zu episodes, numbered from 0; choose among those",
                             protocol->episodes));
    }
    return EE_OK;
}

/* Each range takes a tally of its own. */
static ee_status count_ranges(const ee_protocol *protocol) {
    ee_episode_range ranges[1 + EE_RANGE_LIMIT] = {{0, protocol->episodes}};
    size_t count = 1;
    for (size_t c = 0; c < protocol->claim_count; c++) {
        for (size_t i = 0; i < protocol->claims[c].count; i++) {
            const ee_episode_range range = protocol->claims[c].requirements[i].episodes;
            size_t at = 0;
            while (at < count && !ee_ranges_equal(ranges[at], range)) {
                at++;
            }
            if (at == EE_COUNT(ranges)) {
                return ee_fail(EE_BAD_INPUT, "out_of_range",
                               "the claims may choose %d different ranges of \"episodes\"",
                               EE_RANGE_LIMIT);
            }
            ranges[at] = range;
            count += at == count;
        }
    }
    return EE_OK;
}

static ee_status find_test(ee_requirement *self) {
    ee_nearest nearest = {.word = ee_json_text(self->entry, "test", "")};
    for (const ee_requirement_kind *const *test = ee_tests; *test; test++) {
        if (strcmp((*test)->name, nearest.word) == 0) {
            self->kind = *test;
            return EE_OK;
        }
        ee_nearest_offer(&nearest, (*test)->name);
    }
    return ee_at("test", ee_fail_unknown("value", &nearest));
}

/* A key that no kind has is named first, since it may be a kind's own, mistyped. */
static ee_status refuse_kindless(const json_t *entry) {
    const ee_field *tables[KIND_LIMIT] = {ee_comparison_fields, ee_tests[0]->fields};
    EE_AUTO(ee_buffer_free) ee_buffer names = {0};
    for (size_t i = 0; ee_requirement_kinds[i] && i + 3 < KIND_LIMIT; i++) {
        tables[i + 2] = ee_requirement_kinds[i]->fields;
        ee_buffer_printf(&names, ", %s", ee_requirement_kinds[i]->name);
    }
    EE_TRY(ee_fields_check_keys(entry, tables));
    return ee_fail(EE_BAD_INPUT, "missing_key", "a requirement needs one of the keys test%s",
                   ee_buffer_string(&names));
}

static ee_status find_kind(ee_requirement *self) {
    const char *key = NULL;
    if (json_object_get(self->entry, "test")) {
        key = "test";
        EE_TRY(find_test(self));
    }
    for (const ee_requirement_kind *const *kind = ee_requirement_kinds; *kind; kind++) {
        if (!json_object_get(self->entry, (*kind)->name)) {
            continue;
        }
        if (key) {
            return ee_at((*kind)->name,
                         ee_fail(EE_BAD_INPUT, "conflicting_keys",
                                 "\"%s\" and \"%s\" are two requirements; list each by itself", key,
                                 (*kind)->name));
        }
        key = (*kind)->name;
        self->kind = *kind;
    }
    return key ? ee_fields_check(self->entry, self->kind->fields, self->kind->shared)
               : refuse_kindless(self->entry);
}

static ee_status read_shared_keys(ee_requirement *self, const ee_protocol *protocol) {
    self->relation = ee_field_choice(self->entry, "is", ee_relation_words, EE_GREATER);
    self->number = ee_json_real(self->entry, self->kind->name, 0);
    if (self->kind->shared) {
        EE_TRY(ee_requirement_arm(&self->arm, self, protocol, "arm"));
        EE_TRY(ee_requirement_column(&self->column, self, protocol, "metric", self->arm));
    }
    const json_t *than = json_object_get(self->entry, "than");
    self->by = ee_json_real(self->entry, "by", 0);
    if (!than || json_is_number(than)) {
        self->number = ee_json_real(self->entry, "than", self->number);
        return EE_OK;
    }
    EE_TRY(ee_requirement_arm(&self->control, self, protocol, "than"));
    if (self->control == self->arm) {
        return ee_requirement_refuse("than", "this compares an arm with itself; name a control");
    }
    return ee_requirement_column(&self->column, self, protocol, "metric", self->control);
}

static ee_status parse_list(ee_claim *claim, const ee_protocol *protocol,
                            const ee_requirement *defaults, const json_t *list);

static ee_status parse_requirement(ee_claim *claim, const ee_protocol *protocol,
                                   const ee_requirement *defaults, const json_t *entry) {
    if (claim->count == EE_REQUIREMENT_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "a claim may have %d requirements",
                       EE_REQUIREMENT_LIMIT);
    }
    ee_requirement *self = &claim->requirements[claim->count++];
    *self = *defaults;
    self->entry = entry;
    EE_TRY(find_kind(self));
    EE_TRY(choose_worlds(self, protocol, entry));
    EE_TRY(choose_episodes(self, protocol, entry));
    EE_TRY(read_shared_keys(self, protocol));
    if (self->kind != &ee_any_kind) {
        return self->kind->check ? self->kind->check(self, protocol) : EE_OK;
    }
    if (defaults->kind) {
        return ee_requirement_refuse(
            "any", "one \"any\" cannot stand in another; list all options in the first");
    }
    const json_t *options = json_object_get(entry, "any");
    EE_TRY(ee_at("any", parse_list(claim, protocol, self, options)));
    self->options = json_array_size(options);
    return EE_OK;
}

static ee_status parse_list(ee_claim *claim, const ee_protocol *protocol,
                            const ee_requirement *defaults, const json_t *list) {
    if (json_array_size(list) == 0) {
        return ee_fail(EE_BAD_INPUT, "bad_claim", "list at least one requirement");
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        EE_TRY(
            ee_at_index(i, parse_requirement(claim, protocol, defaults, json_array_get(list, i))));
    }
    return EE_OK;
}

static ee_status refuse_weak(const ee_claim *claim, const ee_protocol *protocol,
                             const ee_judgement *weakest, size_t tests) {
    const ee_requirement *test = weakest->requirement;
    const double level = protocol->alpha / (double)tests;
    size_t needed = 1;
    while (needed < EE_EPISODE_LIMIT && test->kind->floor(test, protocol, needed) > level) {
        needed += 1 + needed / EXACT_NEED;
    }
    const char *unit = ee_unit_words[test->unit];
    return ee_fail(
        EE_BAD_INPUT, ee_phrase_of("too_few_%ss", unit).text,
        "the claim \"%s\" could never pass: with %zu %s(s) the smallest p-value is %.3g, "
        "and alpha %g over %zu test(s) asks for %.3g; it needs at least %zu %ss%s",
        claim->name, ee_requirement_units(test, protocol), unit, weakest->test.p, protocol->alpha,
        tests, level, needed, unit,
        ee_compares_runs(test) && test->control->replicated ? " in each arm" : "");
}

/* Refuses a claim whose tests could not pass on any data, and says what it needs. */
static ee_status check_power(const ee_claim *claim, const ee_protocol *protocol) {
    ee_judgement best[EE_REQUIREMENT_LIMIT];
    const ee_judgement *weakest = best;
    size_t tests = 0;
    for (size_t i = 0; i < claim->count; i++) {
        const ee_requirement *own = &claim->requirements[i];
        best[i] = (ee_judgement){own, .holds = !own->options};
        if (own->kind->floor) {
            best[i].test.p = own->kind->floor(own, protocol, 0);
            weakest = best[i].test.p > weakest->test.p ? &best[i] : weakest;
            tests++;
        }
    }
    if (!tests || ee_claim_decide(claim, best, protocol->alpha, protocol->format)) {
        return EE_OK;
    }
    return refuse_weak(claim, protocol, weakest, tests);
}

static ee_status parse_claim(ee_claim *claim, const ee_protocol *protocol, const json_t *entry) {
    EE_TRY(ee_fields_check(entry, ee_claim_fields, NULL));
    claim->name = ee_json_text(entry, "name", "");
    claim->note = ee_json_text(entry, "note", "");
    claim->decides = ee_json_bool(entry, "decides", true);
    if (!claim->name[0]) {
        return ee_requirement_refuse("name",
                                     "the verdict speaks of a claim by its name, so give it one");
    }
    for (const ee_claim *other = protocol->claims; other < claim; other++) {
        if (strcmp(other->name, claim->name) == 0) {
            return ee_requirement_refuse("name", "two claims have this name; rename one");
        }
    }
    ee_requirement defaults = {.episodes = {0, protocol->episodes}};
    memset(defaults.worlds, true, protocol->world_count);
    EE_TRY(choose_worlds(&defaults, protocol, entry));
    EE_TRY(choose_episodes(&defaults, protocol, entry));
    EE_TRY(ee_at("require",
                 parse_list(claim, protocol, &defaults, json_object_get(entry, "require"))));
    return check_power(claim, protocol);
}

/* How many worlds and margins report.json spells out for the claim. */
static size_t count_listed(const ee_claim *claim, const ee_protocol *protocol) {
    size_t count = 0;
    for (size_t i = 0; i < claim->count; i++) {
        const ee_requirement *requirement = &claim->requirements[i];
        count += requirement->world_count < protocol->world_count ? requirement->world_count : 0;
        count += requirement->kind == &ee_margin_kind ? protocol->blocks : 0;
    }
    return count;
}

static ee_status check_stop(const ee_protocol *protocol) {
    if (protocol->study || ee_imported_count(protocol)) {
        return ee_fail(EE_BAD_INPUT, "bad_claim",
                       "\"stop_early\" saves episodes that are yet to be played; it does not go "
                       "with a study or with imported scores");
    }
    bool decided = false;
    for (size_t i = 0; i < protocol->claim_count; i++) {
        const ee_claim *claim = &protocol->claims[i];
        decided = decided || claim->decides;
        for (size_t j = 0; claim->decides && j < claim->count; j++) {
            const ee_requirement_kind *kind = claim->requirements[j].kind;
            if (kind != &ee_betting_test && kind != &ee_any_kind) {
                return ee_at_index(
                    i, ee_fail(EE_BAD_INPUT, "bad_claim",
                               "with \"stop_early\", only a \"betting\" test stays valid; use that "
                               "in place of \"%s\", or give this claim \"decides\": false",
                               kind->name));
            }
            if (ee_model_metric(protocol, protocol->columns[claim->requirements[j].column]) >= 0) {
                return ee_at_index(i, ee_fail(EE_BAD_INPUT, "bad_claim",
                                              "a run cannot stop early on a model's calls or "
                                              "tokens; give this claim \"decides\": false"));
            }
        }
    }
    return decided ? EE_OK
                   : ee_fail(EE_BAD_INPUT, "bad_claim",
                             "\"stop_early\" needs a deciding claim to stop on");
}

ee_status ee_claims_parse(ee_protocol *protocol) {
    const json_t *claims = json_object_get(protocol->resolved, "claims");
    if (json_array_size(claims) > CLAIM_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "there may be at most %d claims", CLAIM_LIMIT);
    }
    EE_NEW(protocol->claims, json_array_size(claims));
    size_t listed = 0;
    for (size_t i = 0; i < json_array_size(claims); i++) {
        ee_claim *claim = &protocol->claims[protocol->claim_count++];
        EE_TRY(ee_at_index(i, parse_claim(claim, protocol, json_array_get(claims, i))));
        listed += count_listed(claim, protocol);
        for (const ee_requirement *own = claim->requirements;
             own < claim->requirements + claim->count; own++) {
            protocol->claimed_less |= (uint64_t)(own->relation >= EE_LESS) << own->column;
        }
    }
    if (listed > LISTED_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "the report would list %zu chosen worlds and margins of blocks, past the "
                       "limit of %d; use fewer requirements",
                       listed, LISTED_LIMIT);
    }
    if (protocol->stops_early) {
        EE_TRY(check_stop(protocol));
    }
    return count_ranges(protocol);
}
