/* An entry such as {"arc": "*"} becomes a world for each game before the protocol is hashed, so the
 * stored protocol names them all and an audit lists no folder. */
#include "load/rewrite.h"
#include "worlds/worlds.h"

static const ee_world_kind *suite_kind(const json_t *entry) {
    for (const ee_world_kind *const *kind = ee_world_kinds; *kind; kind++) {
        if ((*kind)->list_suite && strcmp(ee_json_text(entry, (*kind)->key, ""), "*") == 0) {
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
