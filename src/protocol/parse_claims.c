/* A protocol's claims. */
#include "base/text.h"
#include "protocol/claims.h"
#include "protocol/parse.h"

#include <stdlib.h>

enum {
    CLAIM_LIMIT = 100,
    LISTED_LIMIT = 500000
};

const char *const ee_requirement_keys[] = {"test",   "ratio", "margin", "mean", "range",
                                           "unseen", "check", "any",    NULL};
const char *const ee_relation_words[] = {"greater", "at_least", "less", "at_most", NULL};
const char *const ee_unit_words[] = {"block", "world", "replicate", NULL};

static const char *const tests[] = {"wilcoxon", "permutation", NULL};

const ee_field ee_comparison_fields[] = {
    {"metric", EE_FIELD_TEXT, true},
    {"arm", EE_FIELD_TEXT, true},
    {"is", EE_FIELD_TEXT, true, .choices = ee_relation_words},
    {"than", EE_FIELD_TEXT, true},
    {"worlds", EE_FIELD_TEXTS},
    {0},
};

const ee_field ee_requirement_fields[][7] = {
    [EE_REQUIRE_TEST] = {{"test", EE_FIELD_TEXT, true, .choices = tests},
                         {"unit", EE_FIELD_TEXT, .choices = ee_unit_words}},
    [EE_REQUIRE_RATIO] = {{"ratio", EE_FIELD_REAL, true, 0, 1e9}},
    [EE_REQUIRE_MARGIN] = {{"margin", EE_FIELD_REAL, true}},
    [EE_REQUIRE_MEAN] = {{"mean", EE_FIELD_REAL, true},
                         {"metric", EE_FIELD_TEXT, true},
                         {"per", EE_FIELD_TEXT},
                         {"arm", EE_FIELD_TEXT, true},
                         {"is", EE_FIELD_TEXT, true, .choices = ee_relation_words},
                         {"worlds", EE_FIELD_TEXTS}},
    [EE_REQUIRE_RANGE] = {{"range", EE_FIELD_LIST, true},
                          {"metric", EE_FIELD_TEXT, true},
                          {"arm", EE_FIELD_TEXT, true},
                          {"worlds", EE_FIELD_TEXTS}},
    [EE_REQUIRE_UNSEEN] = {{"unseen", EE_FIELD_TEXT, true}, {"worlds", EE_FIELD_TEXTS}},
    [EE_REQUIRE_CHECK] = {{"check", EE_FIELD_TEXT, true}},
    [EE_REQUIRE_ANY] = {{"any", EE_FIELD_LIST, true}},
};

const ee_field ee_claim_fields[] = {
    {"name", EE_FIELD_TEXT, true},
    {"require", EE_FIELD_LIST, true},
    {"decides", EE_FIELD_BOOL},
    {"worlds", EE_FIELD_TEXTS},
    {0},
};

static ee_status find_arm(const ee_arm **out, const ee_protocol *protocol, const json_t *entry,
                          const char *key) {
    ee_nearest nearest = {.word = ee_json_text(entry, key, "")};
    for (size_t i = 0; i < protocol->arm_count; i++) {
        *out = &protocol->arms[i];
        if (strcmp((*out)->name, nearest.word) == 0) {
            return EE_OK;
        }
    }
    for (size_t i = 0; i < protocol->arm_count; i++) {
        ee_nearest_offer(&nearest, protocol->arms[i].name);
    }
    return ee_at(key, ee_fail_unknown("arm", &nearest));
}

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

static ee_status check_measured(const ee_requirement *self, const ee_protocol *protocol,
                                const ee_arm *arm) {
    const char *metric = protocol->columns[self->column];
    for (size_t world = 0; world < protocol->world_count; world++) {
        for (size_t i = 0; self->worlds[world] && i < arm->player_count; i++) {
            if (ee_value_position(&protocol->worlds[world],
                                  &protocol->players[arm->first_player + i], metric) < 0) {
                return ee_fail(EE_BAD_INPUT, "metric_missing",
                               "the arm %s has no \"%s\" on the world %s; choose other \"worlds\"",
                               arm->name, metric, protocol->worlds[world].name);
            }
        }
    }
    return EE_OK;
}

static ee_status parse_measure(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(ee_at("metric",
                 ee_find_column(&self->column, protocol, ee_json_text(self->entry, "metric", ""))));
    EE_TRY(find_arm(&self->arm, protocol, self->entry, "arm"));
    return ee_at("metric", check_measured(self, protocol, self->arm));
}

static ee_status bad_claim(const char *key, const char *why) {
    return ee_at(key, ee_fail(EE_BAD_INPUT, "bad_claim", "%s", why));
}

static ee_status parse_test(ee_requirement *self, const ee_protocol *protocol) {
    const bool permutation = ee_field_choice(self->entry, "test", tests, 0) == 1;
    self->unit = ee_field_choice(self->entry, "unit", ee_unit_words,
                                 permutation ? EE_UNIT_REPLICATE : EE_UNIT_BLOCK);
    if (self->relation != EE_GREATER && self->relation != EE_LESS) {
        return bad_claim(
            "is", "a test can show only \"greater\" or \"less\"; use a ratio or a margin for this");
    }
    if (permutation != (self->unit == EE_UNIT_REPLICATE)) {
        return bad_claim(
            "unit", "\"wilcoxon\" pairs blocks or worlds, and \"permutation\" compares replicates");
    }
    if (permutation && !self->arm->replicated) {
        return bad_claim(
            "arm", "a permutation test compares training runs, so give this arm \"replicates\"");
    }
    if (self->unit == EE_UNIT_BLOCK && !protocol->sealed &&
        protocol->seeds.block_stride < protocol->episodes) {
        return ee_fail(
            EE_BAD_INPUT, "seeds_overlap",
            "blocks that share seeds are not independent; make seeds.block_stride at least %zu",
            protocol->episodes);
    }
    return EE_OK;
}

static ee_status parse_comparison(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(parse_measure(self, protocol));
    EE_TRY(find_arm(&self->control, protocol, self->entry, "than"));
    if (self->control == self->arm) {
        return bad_claim("than", "this compares an arm with itself; name a control");
    }
    EE_TRY(ee_at("metric", check_measured(self, protocol, self->control)));
    self->relation = ee_field_choice(self->entry, "is", ee_relation_words, EE_GREATER);
    self->number = ee_json_real(self->entry, ee_requirement_keys[self->kind], 0);
    return self->kind == EE_REQUIRE_TEST ? parse_test(self, protocol) : EE_OK;
}

static ee_status parse_mean(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(parse_measure(self, protocol));
    self->relation = ee_field_choice(self->entry, "is", ee_relation_words, EE_GREATER);
    self->number = ee_json_real(self->entry, "mean", 0);
    const char *per = ee_json_text(self->entry, "per", NULL);
    if (!per) {
        return EE_OK;
    }
    EE_TRY(ee_at("per", ee_find_column(&self->per, protocol, per)));
    ee_requirement divisor = *self;
    divisor.column = self->per;
    return ee_at("per", check_measured(&divisor, protocol, self->arm));
}

static ee_status parse_unseen(ee_requirement *self, const ee_protocol *protocol) {
    EE_TRY(find_arm(&self->arm, protocol, self->entry, "unseen"));
    for (size_t i = 0; i < self->arm->player_count; i++) {
        if (!protocol->players[self->arm->first_player + i].trained_on.count) {
            return bad_claim("unseen",
                             "this arm does not say what it has seen; give it \"trained_on\"");
        }
    }
    return EE_OK;
}

static ee_status parse_check(const ee_requirement *self, const ee_protocol *protocol) {
    ee_nearest nearest = {.word = ee_json_text(self->entry, "check", "")};
    for (size_t i = 0; protocol->study && protocol->study->checks[i]; i++) {
        if (strcmp(protocol->study->checks[i], nearest.word) == 0) {
            return EE_OK;
        }
        ee_nearest_offer(&nearest, protocol->study->checks[i]);
    }
    return ee_at("check", ee_fail_unknown("check", &nearest));
}

static ee_status refuse_second_kind(const ee_requirement *self) {
    for (const char *const *key = &ee_requirement_keys[self->kind + 1]; *key; key++) {
        if (json_object_get(self->entry, *key)) {
            return ee_at(*key,
                         ee_fail(EE_BAD_INPUT, "conflicting_keys",
                                 "\"%s\" and \"%s\" are two requirements; list each by itself",
                                 ee_requirement_keys[self->kind], *key));
        }
    }
    return EE_OK;
}

static ee_status find_kind(ee_requirement *self) {
    for (self->kind = 0; ee_requirement_keys[self->kind]; self->kind++) {
        if (json_object_get(self->entry, ee_requirement_keys[self->kind])) {
            EE_TRY(refuse_second_kind(self));
            return ee_fields_check(self->entry, ee_requirement_fields[self->kind],
                                   self->kind <= EE_REQUIRE_MARGIN ? ee_comparison_fields : NULL);
        }
    }
    const ee_field *tables[EE_COUNT(ee_requirement_fields) + 2] = {ee_comparison_fields};
    for (size_t i = 0; i < EE_COUNT(ee_requirement_fields); i++) {
        tables[i + 1] = ee_requirement_fields[i];
    }
    EE_TRY(ee_fields_check_keys(self->entry, tables));
    return ee_fail(EE_BAD_INPUT, "missing_key",
                   "a requirement needs one of the keys test, ratio, margin, mean, range, unseen, "
                   "check and any");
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
    switch (self->kind) {
    case EE_REQUIRE_MEAN:
        return parse_mean(self, protocol);
    case EE_REQUIRE_RANGE:
        EE_TRY(parse_measure(self, protocol));
        return ee_at("range",
                     ee_parse_range(&self->low, &self->high, json_object_get(entry, "range")));
    case EE_REQUIRE_UNSEEN:
        return parse_unseen(self, protocol);
    case EE_REQUIRE_CHECK:
        return parse_check(self, protocol);
    case EE_REQUIRE_ANY:
        if (defaults->kind == EE_REQUIRE_ANY) {
            return bad_claim("any",
                             "one \"any\" cannot stand in another; list all options in the first");
        }
        self->options = json_array_size(json_object_get(entry, "any"));
        return ee_at("any", parse_list(claim, protocol, self, json_object_get(entry, "any")));
    default:
        return parse_comparison(self, protocol);
    }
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

static ee_status parse_claim(ee_claim *claim, const ee_protocol *protocol, const json_t *entry) {
    EE_TRY(ee_fields_check(entry, ee_claim_fields, NULL));
    claim->name = ee_json_text(entry, "name", "");
    claim->decides = ee_json_bool(entry, "decides", true);
    if (!claim->name[0]) {
        return bad_claim("name", "the verdict speaks of a claim by its name, so give it one");
    }
    for (const ee_claim *other = protocol->claims; other < claim; other++) {
        if (strcmp(other->name, claim->name) == 0) {
            return bad_claim("name", "two claims have this name; rename one");
        }
    }
    ee_requirement defaults = {0};
    memset(defaults.worlds, true, protocol->world_count);
    EE_TRY(choose_worlds(&defaults, protocol, entry));
    EE_NEW(claim->requirements, EE_REQUIREMENT_LIMIT);
    EE_TRY(ee_at("require",
                 parse_list(claim, protocol, &defaults, json_object_get(entry, "require"))));
    return ee_claim_check_power(protocol, claim);
}

/* How many worlds and margins report.json spells out for the claim. */
static size_t count_listed(const ee_claim *claim, const ee_protocol *protocol) {
    size_t count = 0;
    for (size_t i = 0; i < claim->count; i++) {
        const ee_requirement *requirement = &claim->requirements[i];
        count += requirement->world_count < protocol->world_count ? requirement->world_count : 0;
        count += requirement->kind == EE_REQUIRE_MARGIN ? protocol->blocks : 0;
    }
    return count;
}

ee_status ee_parse_claims(ee_protocol *protocol) {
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
    return EE_OK;
}

void ee_claims_free(ee_protocol *protocol) {
    for (size_t i = 0; i < protocol->claim_count; i++) {
        free(protocol->claims[i].requirements);
    }
    free(protocol->claims);
}
