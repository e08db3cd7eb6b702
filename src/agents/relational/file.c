#include "agents/board/stored.h"
#include "agents/relational/lessons.h"
#include "base/files.h"
#include "base/text.h"

#include <stdlib.h>

enum {
    FORMAT = 1,
    FILE_LIMIT = 1 << 20
};

/* By bit. */
static const char *const trait_names[EE_TRAIT_COUNT + 1] = {
    "underfoot", "moves", "lone", "on_edge", "encloses", "has_larger", "has_smaller", NULL};
static const char *const kinds[] = {"relational", NULL};

/* Over numbers of fixed width, so that no spelling of the file changes it. */
static ee_digest head(const ee_memory *memory) {
    const ee_lessons *lessons = (const ee_lessons *)memory;
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "echoexam/v1/relational");
    ee_hash_add_u32be(&hasher, (uint32_t)lessons->episodes);
    ee_hash_add_u32be(&hasher, (uint32_t)lessons->deaths);
    for (int act = 0; act < EE_ACT_COUNT; act++) {
        for (int traits = 0; traits < EE_TRAIT_SETS; traits++) {
            for (int outcome = 0; outcome < EE_OUTCOME_COUNT; outcome++) {
                ee_hash_add_u32be(&hasher, lessons->counts[act][traits].outcomes[outcome]);
            }
        }
    }
    return ee_hash_finish(&hasher);
}

static ee_status add_lesson(json_t *list, int act, int traits, const ee_count *count) {
    json_auto_t *names = json_array();
    for (int bit = 0; bit < EE_TRAIT_COUNT; bit++) {
        if (traits >> bit & 1) {
            EE_TRY(ee_json_push(names, json_string(trait_names[bit])));
        }
    }
    return ee_json_push(list, json_pack("{s:s, s:O, s:o}", "act", ee_act_names[act], "traits",
                                        names, "outcomes", ee_count_json(count)));
}

static ee_status write_file(const ee_memory *memory, ee_buffer *out) {
    const ee_lessons *lessons = (const ee_lessons *)memory;
    json_auto_t *list = json_array();
    for (int act = 0; act < EE_ACT_COUNT; act++) {
        for (int traits = 0; traits < EE_TRAIT_SETS; traits++) {
            if (lessons->counts[act][traits].total) {
                EE_TRY(add_lesson(list, act, traits, &lessons->counts[act][traits]));
            }
        }
    }
    const ee_digest digest = head(memory);
    json_auto_t *document =
        json_pack("{s:i, s:s, s:I, s:I, s:O, s:o}", "format", FORMAT, "memory", kinds[0],
                  "episodes", (json_int_t)lessons->episodes, "deaths", (json_int_t)lessons->deaths,
                  "lessons", list, "head", ee_json_hex(&digest));
    if (!document) {
        return ee_fail_memory();
    }
    ee_json_write(out, document, EE_JSON_PRETTY);
    return ee_buffer_status(out);
}

static ee_status read_traits(int *out, const json_t *names) {
    *out = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        ee_nearest nearest = {.word = json_string_value(json_array_get(names, i))};
        int bit = 0;
        for (; trait_names[bit] && strcmp(trait_names[bit], nearest.word) != 0; bit++) {
            ee_nearest_offer(&nearest, trait_names[bit]);
        }
        if (!trait_names[bit]) {
            return ee_fail_unknown("trait", &nearest);
        }
        *out |= 1 << bit;
    }
    return EE_OK;
}

static ee_status read_lesson(ee_lessons *lessons, const json_t *lesson) {
    static const ee_field fields[] = {{"act", EE_FIELD_TEXT, true, .choices = ee_act_names},
                                      {"traits", EE_FIELD_TEXTS, true},
                                      {"outcomes", EE_FIELD_OBJECT, true},
                                      {0}};
    ee_field outcome_fields[EE_OUTCOME_COUNT + 1] = {0};
    for (int outcome = 0; outcome < EE_OUTCOME_COUNT; outcome++) {
        outcome_fields[outcome] =
            (ee_field){ee_outcome_names[outcome], EE_FIELD_INT, false, 1, EE_LESSONS_COUNT_LIMIT};
    }
    EE_TRY(ee_stored_check(lesson, fields));
    const json_t *outcomes = json_object_get(lesson, "outcomes");
    EE_TRY(ee_at("outcomes", ee_stored_check(outcomes, outcome_fields)));
    int traits;
    EE_TRY(ee_at("traits", read_traits(&traits, json_object_get(lesson, "traits"))));
    for (int outcome = 0; outcome < EE_OUTCOME_COUNT; outcome++) {
        EE_TRY(ee_lessons_add(lessons, traits, ee_field_choice(lesson, "act", ee_act_names, 0),
                              outcome, ee_json_int(outcomes, ee_outcome_names[outcome], 0)));
    }
    return EE_OK;
}

static ee_status read_document(ee_lessons *lessons, const json_t *document) {
    static const ee_field fields[] = {{"format", EE_FIELD_INT, true, FORMAT, FORMAT},
                                      {"memory", EE_FIELD_TEXT, true, .choices = kinds},
                                      {"episodes", EE_FIELD_INT, true, 0, EE_LESSONS_COUNT_LIMIT},
                                      {"deaths", EE_FIELD_INT, true, 0, EE_LESSONS_COUNT_LIMIT},
                                      {"lessons", EE_FIELD_LIST, true},
                                      {"head", EE_FIELD_TEXT, true},
                                      {0}};
    EE_TRY(ee_stored_check(document, fields));
    lessons->episodes = (uint64_t)ee_json_int(document, "episodes", 0);
    lessons->deaths = (uint64_t)ee_json_int(document, "deaths", 0);
    if (lessons->deaths > lessons->episodes) {
        return ee_at("deaths", ee_fail(EE_BAD_INPUT, "out_of_range",
                                       "there cannot be more deaths than episodes"));
    }
    const json_t *list = json_object_get(document, "lessons");
    for (size_t i = 0; i < json_array_size(list); i++) {
        EE_TRY(ee_at("lessons", ee_at_index(i, read_lesson(lessons, json_array_get(list, i)))));
    }
    const ee_digest digest = head(&lessons->base);
    return ee_stored_check_digest(document, "head", &digest, "memory_head_differs");
}

ee_status ee_lessons_read(ee_lessons *lessons, const char *text, size_t size, const char *name) {
    json_auto_t *document = NULL;
    EE_TRY(ee_json_parse(&document, text, size, name));
    return ee_json_locate(read_document(lessons, document), name, text);
}

static ee_status read_file(ee_lessons *lessons, const char *path) {
    if (!ee_path_has_extension(path, "json")) {
        return ee_fail(EE_BAD_INPUT, "memory_kind",
                       "%s is not a relational memory, whose name ends in .json; .jsonl and .wsp "
                       "files are the explorer's",
                       path);
    }
    EE_AUTO(ee_buffer_free) ee_buffer file = {0};
    EE_TRY(ee_file_read(&file, path, FILE_LIMIT));
    return ee_lessons_read(lessons, ee_buffer_string(&file), file.size, path);
}

ee_status ee_lessons_open(ee_memory **out, const char *path) {
    EE_AUTO_FREE ee_lessons *lessons = NULL;
    EE_TRY(ee_lessons_create(&lessons));
    if (path) {
        EE_TRY(read_file(lessons, path));
    }
    *out = &lessons->base;
    lessons = NULL;
    return EE_OK;
}

static ee_status describe(const ee_memory *memory, json_t *sizes, json_t *rules) {
    const ee_lessons *lessons = (const ee_lessons *)memory;
    EE_TRY(ee_json_set(sizes, "episodes", json_integer((json_int_t)lessons->episodes)));
    EE_TRY(ee_json_set(sizes, "deaths", json_integer((json_int_t)lessons->deaths)));
    return rules ? ee_lessons_explain(lessons, rules) : EE_OK;
}

static void close_memory(ee_memory *memory) {
    free(memory);
}

static const ee_memory_methods methods = {
    "relational",         "json",           head,     write_file,
    ee_stored_write_json, ee_lessons_merge, describe, close_memory};

ee_status ee_lessons_create(ee_lessons **out) {
    EE_NEW(*out, 1);
    (*out)->base.methods = &methods;
    return EE_OK;
}
