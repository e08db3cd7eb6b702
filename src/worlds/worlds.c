#include "worlds/worlds.h"

#include "base/text.h"
#include "worlds/scale.h"
#include "worlds/universe/universe.h"

#include <fnmatch.h>
#include <math.h>

/* A row names an ee_world_kind that a folder here defines. */
#define WORLDS(ROW)                                                                                \
    ROW(ee_minigrid_kind)                                                                          \
    ROW(ee_body_world)                                                                             \
    ROW(ee_safety_world)                                                                           \
    ROW(ee_board_world)                                                                            \
    ROW(ee_gymnasium_world)                                                                        \
    ROW(ee_corridor_world)                                                                         \
    ROW(ee_arc_game_world)                                                                         \
    ROW(ee_room_world)                                                                             \
    ROW(ee_drop_world)                                                                             \
    ROW(ee_imported_world)

#define DECLARE(row) extern const ee_world_kind row;
#define LIST(row) &(row),
WORLDS(DECLARE)
const ee_world_kind *const ee_world_kinds[] = {WORLDS(LIST) NULL};

static const char *const illegal_rules[] = {
    [EE_ILLEGAL_FAIL] = "fail", [EE_ILLEGAL_CLIP] = "clip", [EE_ILLEGAL_PASS] = "pass", NULL};

const ee_field ee_world_fields[] = {
    {"illegal", EE_FIELD_TEXT, .choices = illegal_rules}, {"scale", EE_FIELD_LIST}, {0}};

static bool has_id(const ee_world_kind *kind, ee_nearest *nearest) {
    for (size_t i = 0; kind->id_at(i); i++) {
        if (strcmp(kind->id_at(i), nearest->word) == 0) {
            return true;
        }
    }
    for (size_t i = 0; kind->id_at(i); i++) {
        ee_nearest_offer(nearest, kind->id_at(i));
    }
    return false;
}

bool ee_world_name_is_gymnasiums(const char *name) {
    if (strpbrk(name, ":/")) {
        return true;
    }
    ee_nearest nearest = {.word = name};
    for (const ee_world_kind *const *kind = ee_world_kinds; *kind; kind++) {
        if ((*kind)->id_at && has_id(*kind, &nearest)) {
            return false;
        }
    }
    for (size_t i = 0; ee_universe_id_at(i); i++) {
        ee_nearest_offer(&nearest, ee_universe_id_at(i));
    }
    return fnmatch("*-v[0-9]*", name, 0) == 0 && 3 * nearest.distance > strlen(name);
}

static ee_status find_kind(const ee_world_kind **out, const json_t *entry) {
    ee_nearest nearest = {0};
    const char *key = NULL;
    const ee_field *selectors[EE_COUNT(ee_world_kinds) + 1] = {ee_world_fields};
    for (size_t i = 0; ee_world_kinds[i]; i++) {
        *out = ee_world_kinds[i];
        selectors[i + 1] = (*out)->fields;
        if (json_object_get(entry, (*out)->key)) {
            key = (*out)->key;
            nearest.word = ee_json_text(entry, key, NULL);
            if (!(*out)->id_at || !nearest.word || has_id(*out, &nearest)) {
                return EE_OK;
            }
        }
    }
    if (key && strcmp(key, "id") == 0 && ee_world_name_is_gymnasiums(nearest.word)) {
        return ee_at(key,
                     ee_fail(EE_BAD_INPUT, "unknown_world",
                             "unknown world \"%.200s\"; \"id\" names a built-in one, so for one "
                             "of Gymnasium's write \"gymnasium\": \"%.200s\"",
                             nearest.word, nearest.word));
    }
    if (key) {
        return ee_at(key, ee_fail_unknown("world", &nearest));
    }
    EE_TRY(ee_fields_check_keys(entry, selectors));
    return ee_fail(EE_BAD_INPUT, "missing_key",
                   "this names no world; add \"id\" for one of `echoexam list`, or \"gymnasium\"");
}

ee_status ee_world_describe(const ee_world_kind **kind, ee_world_facts *facts,
                            const json_t *entry) {
    *facts = (ee_world_facts){.steps = {"steps", 0, INFINITY},
                              .episode_return = {"return", -INFINITY, INFINITY},
                              .inputs = json_array()};
    EE_TRY(find_kind(kind, entry));
    EE_TRY(ee_fields_check(entry, (*kind)->fields, ee_world_fields));
    EE_TRY(ee_at("scale", ee_scale_check(entry)));
    EE_TRY((*kind)->describe(facts, entry));
    facts->illegal = ee_field_choice(entry, "illegal", illegal_rules, EE_ILLEGAL_FAIL);
    if (facts->illegal == EE_ILLEGAL_FAIL) {
        return EE_OK;
    }
    return ee_at("illegal",
                 ee_metrics_add(&facts->metrics, "illegal_actions", 0, facts->steps.high));
}
