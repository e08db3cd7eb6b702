#include "worlds/room/package.h"

#include "base/fields.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

static const char *const profiles[] = {"sim3-boxes-v1", NULL};
static const char *const sdf_paths[] = {"world.sdf", NULL};

static const ee_field sdf_fields[] = {
    {"path", EE_FIELD_TEXT, true, .choices = sdf_paths}, {"sha256", EE_FIELD_TEXT, true}, {0}};
static const ee_field role_fields[] = {
    {"model", EE_FIELD_TEXT, true}, {"role", EE_FIELD_TEXT, true, .choices = ee_role_names}, {0}};
static const ee_field manifest_fields[] = {{"schema_version", EE_FIELD_INT, true, 1, 1},
                                           {"profile", EE_FIELD_TEXT, true, .choices = profiles},
                                           {"sdf", EE_FIELD_OBJECT, true, .fields = sdf_fields},
                                           {"protocol_sha256", EE_FIELD_TEXT},
                                           {"spawn_mm", EE_FIELD_LIST, true},
                                           {"roles", EE_FIELD_LIST, true, .fields = role_fields},
                                           {0}};

#define refuse(...) ee_fail(EE_BAD_INPUT, "manifest_schema", __VA_ARGS__)

/* Protocols may hold notes. A manifest has no free text, where a seed or a split could leak. */
static ee_status check_no_note(const json_t *object) {
    return json_object_get(object, "note")
               ? ee_at("note", refuse("unknown key \"note\"; a manifest holds no free text"))
               : EE_OK;
}

static ee_status check_hash(const json_t *object, const char *key) {
    const char *text = ee_json_text(object, key, NULL);
    const size_t digits = 2 * (size_t)EE_DIGEST_SIZE;
    if (text && (strlen(text) != digits || strspn(text, "0123456789abcdef") != digits)) {
        return ee_at(key, refuse("this must be 64 lowercase hex digits, as sha256sum prints them"));
    }
    return EE_OK;
}

static ee_status check_spawn(const json_t *spawn) {
    bool valid = json_array_size(spawn) == 3;
    for (size_t axis = 0; axis < 3; axis++) {
        const json_t *value = json_array_get(spawn, axis);
        /* As in JSON Schema, 3000.0 is an integer. */
        const double number = json_number_value(value);
        valid = valid && json_is_number(value) && number == round(number) &&
                fabs(number) <= EE_ROOM_HALF_WIDTH;
    }
    return valid ? EE_OK : refuse("this must be three integers: millimetres from -8000 to 8000");
}

static ee_status check_roles(const json_t *roles) {
    if (json_array_size(roles) > EE_ROOM_MOST_MODELS) {
        return refuse("a room has at most %d models", EE_ROOM_MOST_MODELS);
    }
    for (size_t i = 0; i < json_array_size(roles); i++) {
        EE_TRY(ee_at_index(i, check_no_note(json_array_get(roles, i))));
    }
    return EE_OK;
}

static ee_status check_form(const json_t *manifest) {
    if (ee_fields_check(manifest, manifest_fields, NULL) != EE_OK) {
        snprintf(ee_last_error()->code, sizeof ee_last_error()->code, "manifest_schema");
        return EE_BAD_INPUT;
    }
    const json_t *sdf = json_object_get(manifest, "sdf");
    EE_TRY(check_no_note(manifest));
    EE_TRY(check_hash(manifest, "protocol_sha256"));
    EE_TRY(ee_at("sdf", check_no_note(sdf)));
    EE_TRY(ee_at("sdf", check_hash(sdf, "sha256")));
    EE_TRY(ee_at("spawn_mm", check_spawn(json_object_get(manifest, "spawn_mm"))));
    return ee_at("roles", check_roles(json_object_get(manifest, "roles")));
}

ee_status ee_manifest_read(json_t **out, const char *text, size_t size, const char *name) {
    EE_TRY(ee_json_parse(out, text, size, name));
    return ee_json_locate(check_form(*out), name, text);
}

static ee_status assign_role(ee_room *room, bool *assigned, const json_t *row) {
    ee_nearest nearest = {.word = ee_json_text(row, "model", "")};
    for (size_t i = 0; i < room->count; i++) {
        if (strcmp(room->models[i].name, nearest.word) != 0) {
            continue;
        }
        if (assigned[i]) {
            return ee_fail(EE_BAD_INPUT, "roles_duplicate_model",
                           "model \"%s\" already has a role; give it one only", nearest.word);
        }
        assigned[i] = true;
        room->models[i].role = (ee_role)ee_field_choice(row, "role", ee_role_names, 0);
        return EE_OK;
    }
    for (size_t i = 0; i < room->count; i++) {
        ee_nearest_offer(&nearest, room->models[i].name);
    }
    return ee_fail(EE_BAD_INPUT, "roles_model_absent",
                   "world.sdf has no model \"%.255s\"; the nearest is \"%s\"", nearest.word,
                   nearest.best);
}

static ee_status assign_roles(ee_room *room, const json_t *roles) {
    bool assigned[EE_ROOM_MOST_MODELS] = {0};
    for (size_t i = 0; i < json_array_size(roles); i++) {
        EE_TRY(ee_at_index(i, assign_role(room, assigned, json_array_get(roles, i))));
    }
    for (size_t i = 0; i < room->count; i++) {
        if (!assigned[i]) {
            return ee_fail(EE_BAD_INPUT, "roles_model_unassigned",
                           "model \"%s\" of world.sdf has no role; add one, or run `echoexam room "
                           "pack` again",
                           room->models[i].name);
        }
    }
    const size_t floors = ee_room_count(room, EE_ROLE_FLOOR);
    const size_t stations = ee_room_count(room, EE_ROLE_STATION);
    if (floors != 1 || stations != 1) {
        return ee_fail(EE_BAD_INPUT, "roles_count",
                       "a room has one floor and one charging_station, not %zu and %zu", floors,
                       stations);
    }
    return EE_OK;
}

ee_status ee_manifest_apply(ee_room *room, const json_t *manifest) {
    const json_t *spawn = json_object_get(manifest, "spawn_mm");
    for (size_t axis = 0; axis < 3; axis++) {
        room->spawn.at[axis] = (int32_t)json_number_value(json_array_get(spawn, axis));
    }
    return ee_at("roles", assign_roles(room, json_object_get(manifest, "roles")));
}

ee_status ee_manifest_write(ee_buffer *out, const ee_room *room, const ee_buffer *sdf,
                            const ee_digest *protocol) {
    json_auto_t *roles = json_array();
    for (size_t i = 0; i < room->count; i++) {
        EE_TRY(ee_json_push(roles, json_pack("{ssss}", "model", room->models[i].name, "role",
                                             ee_role_names[room->models[i].role])));
    }
    const ee_digest digest = ee_sha256(sdf->data, sdf->size);
    json_auto_t *manifest =
        json_pack("{sisss{ssso}so*sosO}", "schema_version", 1, "profile", profiles[0], "sdf",
                  "path", sdf_paths[0], "sha256", ee_json_hex(&digest), "protocol_sha256",
                  protocol ? ee_json_hex(protocol) : NULL, "spawn_mm", ee_point_json(room->spawn),
                  "roles", roles);
    if (!manifest) {
        return ee_fail_memory();
    }
    ee_buffer_resize(out, 0);
    ee_json_write(out, manifest, EE_JSON_PRETTY);
    return ee_buffer_status(out);
}
