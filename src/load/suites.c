/* A list of ids, and an entry such as {"arc": "*"}, become named worlds before the protocol is
 * hashed. So the stored protocol names them all, and an audit guesses no kind and lists no folder.
 */
#include "load/rewrite.h"
#include "protocol/protocol.h"
#include "worlds/worlds.h"

static const ee_world_kind *suite_kind(const json_t *entry) {
    for (const ee_world_kind *const *kind = ee_world_kinds; *kind; kind++) {
        if ((*kind)->list_suite && ee_json_is(entry, (*kind)->key, "*")) {
            return *kind;
        }
    }
    return NULL;
}

static ee_status add_world(json_t *worlds, const char *name, json_t *entry) {
    if (json_object_get(worlds, name)) {
        return ee_fail(EE_BAD_INPUT, "bad_name",
                       "\"%s\" is both a world and a member of a suite; rename the world", name);
    }
    return ee_json_set(worlds, name, json_incref(entry));
}

static ee_status add_entry(json_t *worlds, const char *name, json_t *entry, const json_t *filled,
                           const char *base) {
    const ee_world_kind *kind = suite_kind(filled);
    if (!kind) {
        return add_world(worlds, name, entry);
    }
    json_auto_t *suite = NULL;
    EE_TRY(ee_fields_check(filled, kind->fields, ee_world_fields));
    EE_TRY(kind->list_suite(&suite, filled, base));
    json_t *value;
    json_object_foreach (suite, name, value) {
        json_auto_t *member = json_deep_copy(entry);
        EE_TRY(ee_json_set(member, kind->key, json_incref(value)));
        EE_TRY(add_world(worlds, name, member));
    }
    return EE_OK;
}

/* `shared` holds the other keys, if there are any. */
static ee_status name_world(json_t *worlds, const json_t *shared, const char *key, json_t *id) {
    const char *name = json_string_value(id);
    if (!name) {
        return ee_fail(EE_BAD_INPUT, "wrong_type",
                       "a world in a list is an id, or an entry with \"gymnasium\" or \"id\"");
    }
    if (json_object_get(worlds, name)) {
        return ee_fail(EE_BAD_INPUT, "bad_name",
                       "%.200s is listed twice; to play it in two ways, give each a name", name);
    }
    json_auto_t *entry = shared ? json_deep_copy(shared) : json_object();
    EE_TRY(ee_json_set(entry, key, json_incref(id)));
    return ee_json_set(worlds, name, json_incref(entry));
}

static ee_status name_item(json_t *worlds, json_t *item) {
    if (json_is_string(item)) {
        const bool foreign = ee_world_name_is_gymnasiums(json_string_value(item));
        return name_world(worlds, NULL, foreign ? "gymnasium" : "id", item);
    }
    const char *key = json_object_get(item, "id") ? "id" : "gymnasium";
    json_t *ids = json_object_get(item, key);
    if (!json_array_size(ids)) {
        return name_world(worlds, item, key, ids);
    }
    json_auto_t *shared = json_copy(item);
    EE_TRY(ee_json_set(shared, key, json_null()));
    for (size_t i = 0; i < json_array_size(ids) && json_object_size(worlds) <= EE_WORLD_LIMIT;
         i++) {
        EE_TRY(ee_at(key, ee_at_index(i, name_world(worlds, shared, key, json_array_get(ids, i)))));
    }
    return EE_OK;
}

ee_status ee_world_list_expand(json_t *document) {
    if (json_is_object(json_object_get(document, "worlds"))) {
        return EE_OK;
    }
    json_auto_t *resolved = NULL;
    EE_TRY(ee_parameters_fill(&resolved, document));
    const json_t *list = json_object_get(resolved, "worlds");
    if (!json_is_array(list)) {
        return EE_OK;
    }
    json_auto_t *worlds = json_object();
    for (size_t i = 0; i < json_array_size(list) && json_object_size(worlds) <= EE_WORLD_LIMIT;
         i++) {
        EE_TRY(ee_at("worlds", ee_at_index(i, name_item(worlds, json_array_get(list, i)))));
    }
    return ee_json_set(document, "worlds", json_incref(worlds));
}

ee_status ee_suites_expand(json_t *document, const char *base) {
    json_t *written = json_object_get(document, "worlds");
    if (!json_is_object(written)) {
        return EE_OK;
    }
    json_auto_t *resolved = NULL;
    EE_TRY(ee_parameters_fill(&resolved, document));
    json_auto_t *worlds = json_object();
    const char *name;
    json_t *entry;
    json_object_foreach (written, name, entry) {
        const json_t *filled = json_object_get(json_object_get(resolved, "worlds"), name);
        EE_TRY(ee_at("worlds", ee_at(name, add_entry(worlds, name, entry, filled, base))));
    }
    return ee_json_set(document, "worlds", json_incref(worlds));
}
