#include "agents/learner/memory.h"

#include "agents/board/stored.h"

#include <stdlib.h>

enum {
    FORMAT = 1
};

static const char *const effects[] = {"nothing", "move", "take", "put", "change", "remove", NULL};
const char *const ee_word_roles[] = {"nothing", "verb",  "kind",   "colour", "mark",
                                     "then",    "after", "beside", NULL};

/* Counts by code, as pairs of a code and a count that is not 0. */
static json_t *counts_json(const uint32_t *counts, int size) {
    json_t *list = json_array();
    for (int i = 0; i < size; i++) {
        if (counts[i]) {
            ee_json_append(&list, json_integer(i));
            ee_json_append(&list, json_integer(counts[i]));
        }
    }
    return list;
}

static json_t *word_json(const ee_word *word, ee_meaning meaning) {
    return json_pack(
        "{ss ss si sI sI sI sI so so so so}", "word", word->text, "role",
        ee_word_roles[meaning.role], "value", meaning.value, "foretold", (json_int_t)word->foretold,
        "episodes", (json_int_t)word->episodes, "wins", (json_int_t)word->wins, "deaths",
        (json_int_t)word->deaths, "tried", counts_json(word->tried, EE_VERBS), "verbs",
        counts_json(word->verbs, EE_VERBS), "kinds", counts_json(word->kinds, EE_CODES), "colours",
        counts_json(word->colours, EE_CODES));
}

static ee_status add_rules(json_t *list, const ee_rulebook *book, int look) {
    for (int hand = 0; hand < EE_HANDS; hand++) {
        for (int action = 0; action < EE_LEARNER_ACTIONS; action++) {
            const ee_act_rule *rule = &book->rules[look][hand][action];
            if (rule->tries) {
                EE_TRY(ee_json_push(
                    list,
                    json_pack("{si si si ss si sI sI sI sI}", "look", look, "hand", hand, "action",
                              action, "effect", effects[rule->effect], "result", rule->result,
                              "tries", (json_int_t)rule->tries, "works", (json_int_t)rule->works,
                              "wins", (json_int_t)rule->wins, "deaths", (json_int_t)rule->deaths)));
            }
        }
    }
    return EE_OK;
}

/* All but the head, which is the digest of this. */
static ee_status to_json(json_t **out, const ee_learner_memory *memory) {
    *out = json_pack("{si ss sI sI sI s[] s[] s[]}", "format", FORMAT, "memory", "learner",
                     "episodes", (json_int_t)memory->episodes, "steps", (json_int_t)memory->steps,
                     "deaths", (json_int_t)memory->deaths, "looks", "rules", "words");
    for (int i = 1; i <= memory->book.count; i++) {
        const ee_look *look = &memory->book.looks[i];
        EE_TRY(ee_json_push(json_object_get(*out, "looks"),
                            json_pack("{si si sb sb}", "kind", look->kind, "state", look->state,
                                      "plentiful", look->plentiful, "carried", look->carried)));
        EE_TRY(add_rules(json_object_get(*out, "rules"), &memory->book, i));
    }
    for (int i = 1; i <= memory->lexicon.count; i++) {
        EE_TRY(ee_json_push(json_object_get(*out, "words"),
                            word_json(&memory->lexicon.words[i], memory->lexicon.meanings[i])));
    }
    return *out ? EE_OK : ee_fail_memory();
}

static ee_digest head(const ee_memory *memory) {
    json_auto_t *document = NULL;
    ee_digest digest = {0};
    if (to_json(&document, (const ee_learner_memory *)memory) != EE_OK ||
        ee_json_digest(&digest, document, EE_JSON_SORTED) != EE_OK) {
        return (ee_digest){0};
    }
    return digest;
}

static ee_status write_file(const ee_memory *memory, ee_buffer *out) {
    json_auto_t *document = NULL;
    const ee_digest digest = head(memory);
    EE_TRY(to_json(&document, (const ee_learner_memory *)memory));
    EE_TRY(ee_json_set(document, "head", ee_json_hex(&digest)));
    ee_json_write(out, document, EE_JSON_PRETTY);
    return ee_buffer_status(out);
}

#define COUNT(key)                                                                                 \
    { key, EE_FIELD_INT, true, 0, UINT32_MAX }
#define BELOW(key, limit)                                                                          \
    { key, EE_FIELD_INT, true, 0, (limit)-1 }

static uint32_t count_of(const json_t *object, const char *key) {
    return (uint32_t)ee_json_int(object, key, 0);
}

static ee_status refuse(const char *why) {
    return ee_fail(EE_BAD_INPUT, "out_of_range", "%s; get a fresh copy", why);
}

static ee_status read_look(ee_learner_memory *memory, const json_t *entry) {
    static const ee_field fields[] = {BELOW("kind", EE_CODES),
                                      BELOW("state", EE_CODES),
                                      {"plentiful", EE_FIELD_BOOL, true},
                                      {"carried", EE_FIELD_BOOL, true},
                                      {0}};
    EE_TRY(ee_stored_check(entry, fields));
    ee_rulebook *book = &memory->book;
    const int before = book->count;
    const ee_sight sight = {(uint8_t)count_of(entry, "kind"), 0, (uint8_t)count_of(entry, "state")};
    if (ee_rulebook_look(book, sight) <= before) {
        return refuse("this look is repeated, or one too many");
    }
    book->looks[book->count].plentiful = ee_json_bool(entry, "plentiful", false);
    book->looks[book->count].carried = ee_json_bool(entry, "carried", false);
    return EE_OK;
}

static ee_status read_rule(ee_learner_memory *memory, const json_t *entry) {
    static const ee_field fields[] = {
        {"look", EE_FIELD_INT, true, 1, EE_LOOKS - 1},
        BELOW("hand", EE_HANDS),
        {"action", EE_FIELD_INT, true, EE_GO_FORWARD, EE_LEARNER_ACTIONS - 1},
        {"effect", EE_FIELD_TEXT, true, .choices = effects},
        BELOW("result", EE_LOOKS),
        {"tries", EE_FIELD_INT, true, 1, UINT32_MAX},
        COUNT("works"),
        COUNT("wins"),
        COUNT("deaths"),
        {0}};
    EE_TRY(ee_stored_check(entry, fields));
    const uint32_t look = count_of(entry, "look");
    const uint32_t hand = count_of(entry, "hand");
    const ee_act_rule rule = {count_of(entry, "tries"),
                              count_of(entry, "works"),
                              count_of(entry, "wins"),
                              count_of(entry, "deaths"),
                              (uint8_t)ee_field_choice(entry, "effect", effects, 0),
                              (uint8_t)count_of(entry, "result")};
    const uint32_t looks = (uint32_t)memory->book.count;
    if (look > looks || hand / 2 > looks || rule.result > looks || rule.deaths > rule.tries) {
        return refuse("this rule names a look that is not listed, or has more deaths than tries");
    }
    memory->book.rules[look][hand][count_of(entry, "action")] = rule;
    return EE_OK;
}

static ee_status read_counts(uint32_t *out, int size, const json_t *entry, const char *key) {
    const json_t *list = json_object_get(entry, key);
    for (size_t i = 0; i < json_array_size(list); i += 2) {
        const json_int_t code = json_integer_value(json_array_get(list, i));
        const json_int_t count = json_integer_value(json_array_get(list, i + 1));
        if (!json_is_integer(json_array_get(list, i)) || code < 0 || code >= size || count < 1 ||
            count > UINT32_MAX || out[code]) {
            return ee_at(key, refuse("these are not pairs of a code and its count"));
        }
        out[code] = (uint32_t)count;
    }
    return EE_OK;
}

static ee_status read_word(ee_learner_memory *memory, const json_t *entry) {
    static const ee_field fields[] = {{"word", EE_FIELD_TEXT, true},
                                      {"role", EE_FIELD_TEXT, true, .choices = ee_word_roles},
                                      BELOW("value", EE_CODES),
                                      COUNT("foretold"),
                                      COUNT("episodes"),
                                      COUNT("wins"),
                                      COUNT("deaths"),
                                      {"tried", EE_FIELD_LIST, true},
                                      {"verbs", EE_FIELD_LIST, true},
                                      {"kinds", EE_FIELD_LIST, true},
                                      {"colours", EE_FIELD_LIST, true},
                                      {0}};
    EE_TRY(ee_stored_check(entry, fields));
    ee_lexicon *lexicon = &memory->lexicon;
    const int before = lexicon->count;
    const char *text = ee_json_text(entry, "word", "");
    const ee_meaning meaning = {(uint8_t)ee_field_choice(entry, "role", ee_word_roles, 0),
                                (uint8_t)count_of(entry, "value")};
    ee_mission_split(lexicon, lexicon, text, strlen(text));
    ee_word *word = &lexicon->words[lexicon->count];
    if (lexicon->count != before + 1 || strcmp(word->text, text) != 0 ||
        !ee_meaning_is_valid(meaning.role, meaning.value)) {
        return refuse("this is not one new word with a meaning that can be");
    }
    lexicon->meanings[lexicon->count] = meaning;
    word->foretold = count_of(entry, "foretold");
    word->episodes = count_of(entry, "episodes");
    word->wins = count_of(entry, "wins");
    word->deaths = count_of(entry, "deaths");
    EE_TRY(read_counts(word->tried, EE_VERBS, entry, "tried"));
    EE_TRY(read_counts(word->verbs, EE_VERBS, entry, "verbs"));
    EE_TRY(read_counts(word->kinds, EE_CODES, entry, "kinds"));
    return read_counts(word->colours, EE_CODES, entry, "colours");
}

static ee_status read_list(ee_learner_memory *memory, const json_t *document, const char *key,
                           ee_status (*read_item)(ee_learner_memory *, const json_t *)) {
    const json_t *list = json_object_get(document, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        EE_TRY(ee_at(key, ee_at_index(i, read_item(memory, json_array_get(list, i)))));
    }
    return EE_OK;
}

ee_status ee_learner_memory_read(ee_learner_memory *memory, const json_t *document) {
    static const char *const kinds[] = {"learner", NULL};
    static const ee_field fields[] = {{"format", EE_FIELD_INT, true, FORMAT, FORMAT},
                                      {"memory", EE_FIELD_TEXT, true, .choices = kinds},
                                      {"episodes", EE_FIELD_INT, true, 0, 1e15},
                                      {"steps", EE_FIELD_INT, true, 0, 1e15},
                                      {"deaths", EE_FIELD_INT, true, 0, 1e15},
                                      {"looks", EE_FIELD_LIST, true},
                                      {"rules", EE_FIELD_LIST, true},
                                      {"words", EE_FIELD_LIST, true},
                                      {"head", EE_FIELD_TEXT, true},
                                      {0}};
    EE_TRY(ee_stored_check(document, fields));
    memory->episodes = (uint64_t)ee_json_int(document, "episodes", 0);
    memory->steps = (uint64_t)ee_json_int(document, "steps", 0);
    memory->deaths = (uint64_t)ee_json_int(document, "deaths", 0);
    EE_TRY(read_list(memory, document, "looks", read_look));
    EE_TRY(read_list(memory, document, "rules", read_rule));
    EE_TRY(read_list(memory, document, "words", read_word));
    ee_rulebook_derive(&memory->book);
    const ee_digest digest = head(&memory->base);
    return ee_stored_check_digest(document, "head", &digest, "memory_head_differs");
}

static ee_status merge(ee_memory *memory, const ee_memory *more) {
    (void)memory;
    (void)more;
    return ee_fail(EE_BAD_INPUT, "memory_kind",
                   "a learner's memories cannot be merged, since the meanings of words do not add "
                   "up; train one on all the worlds");
}

static ee_status describe(const ee_memory *base, json_t *sizes, json_t *rules) {
    const ee_learner_memory *memory = (const ee_learner_memory *)base;
    EE_TRY(ee_json_set(sizes, "episodes", json_integer((json_int_t)memory->episodes)));
    EE_TRY(ee_json_set(sizes, "steps", json_integer((json_int_t)memory->steps)));
    EE_TRY(ee_json_set(sizes, "deaths", json_integer((json_int_t)memory->deaths)));
    return rules ? ee_learner_memory_explain(memory, rules) : EE_OK;
}

static void close_memory(ee_memory *memory) {
    free(((ee_learner_memory *)memory)->archive);
    free(memory);
}

static const ee_memory_methods methods = {
    "learner", "json", head, write_file, ee_stored_write_json, merge, describe, close_memory};

ee_status ee_learner_memory_create(ee_learner_memory **out) {
    EE_NEW(*out, 1);
    (*out)->base.methods = &methods;
    return EE_OK;
}
