#include "worlds/room/pack.h"

#include "base/text.h"
#include "worlds/room/import.h"

#include <math.h>
#include <stdlib.h>

typedef struct role_choice {
    ee_role role;
    const char *flag;
    const char *hints[2]; /* parts of a name that suggest the role */
} role_choice;

static const role_choice floor_choice = {EE_ROLE_FLOOR, "--floor", {"floor", "ground"}};
static const role_choice station_choice = {EE_ROLE_STATION, "--station", {"station", "charg"}};

static const char *former_holder(const json_t *manifest, ee_role role) {
    const json_t *roles = json_object_get(manifest, "roles");
    for (size_t i = 0; i < json_array_size(roles); i++) {
        const json_t *row = json_array_get(roles, i);
        if (ee_json_is(row, "role", ee_role_names[role])) {
            return ee_json_text(row, "model", NULL);
        }
    }
    return NULL;
}

static ee_status give_role(ee_room *room, const role_choice *choice, const char *name) {
    ee_nearest nearest = {.word = name};
    /* A ground plane is the floor, whatever else is called so. */
    if (!name && ee_room_count(room, choice->role) == 1) {
        return EE_OK;
    }
    for (size_t i = 0; i < room->count; i++) {
        const char *model = room->models[i].name;
        if (room->models[i].role == choice->role) {
            room->models[i].role = EE_ROLE_BARRIER;
        }
        if (name ? strcmp(model, name) == 0
                 : strcasestr(model, choice->hints[0]) || strcasestr(model, choice->hints[1])) {
            room->models[i].role = choice->role;
        } else if (name) {
            ee_nearest_offer(&nearest, model);
        }
    }
    if (ee_room_count(room, choice->role) == 1) {
        return EE_OK;
    }
    if (name) {
        return ee_fail(EE_BAD_INPUT, "roles_model_absent",
                       "no model is called \"%.255s\"; the nearest is \"%s\"; name one with %s",
                       name, nearest.best, choice->flag);
    }
    return ee_fail(EE_BAD_INPUT, "roles_model_unassigned",
                   "the names do not say which model is the %s; name it with %s MODEL, or if "
                   "there is none, add a box called \"%s\"",
                   ee_role_names[choice->role], choice->flag, choice->hints[0]);
}

static ee_status parse_spawn(ee_point *out, const char *text) {
    const char *rest = text;
    for (int axis = 0; axis < 2; axis++) {
        char *end;
        const double millimetres = 1000 * strtod(rest, &end);
        if (end == rest || *end != (axis ? '\0' : ',') ||
            !(fabs(millimetres) <= EE_ROOM_HALF_WIDTH)) {
            return ee_fail(EE_BAD_INPUT, "usage",
                           "--spawn is \"%.80s\"; give X,Y in metres from -8 to 8, such as -3,0.5",
                           text);
        }
        out->at[axis] = (int32_t)lround(millimetres);
        rest = end + 1;
    }
    return EE_OK;
}

static ee_status place_spawn(ee_room *room, const char *text, const json_t *manifest) {
    room->spawn.at[2] =
        room->models[ee_room_find(room, EE_ROLE_FLOOR)].box.high[2] + EE_ROOM_SPAWN_HEIGHT;
    if (text) {
        return parse_spawn(&room->spawn, text);
    }
    if (!manifest) {
        return ee_fail(EE_BAD_INPUT, "usage", "say where the body starts: --spawn X,Y in metres");
    }
    for (size_t axis = 0; axis < 2; axis++) {
        room->spawn.at[axis] =
            (int32_t)json_number_value(json_array_get(json_object_get(manifest, "spawn_mm"), axis));
    }
    return EE_OK;
}

ee_status ee_package_pack(ee_package *out, ee_package_files *files, json_t *account,
                          const ee_packing *packing, const char *name) {
    ee_room room;
    json_auto_t *old = NULL;
    if (ee_sdf_read(&room, ee_buffer_string(&files->sdf), files->sdf.size, name) != EE_OK) {
        EE_TRY(ee_sdf_import(&room, account, ee_buffer_string(&files->sdf), files->sdf.size, name));
        ee_buffer_resize(&files->sdf, 0);
        ee_sdf_write(&files->sdf, &room);
        EE_TRY(ee_buffer_status(&files->sdf));
    }
    if (files->manifest.size) {
        EE_TRY(ee_manifest_read(&old, files->manifest.data, files->manifest.size, "manifest.json"));
    }
    EE_TRY(give_role(&room, &floor_choice,
                     packing->floor ? packing->floor : former_holder(old, EE_ROLE_FLOOR)));
    EE_TRY(give_role(&room, &station_choice,
                     packing->station ? packing->station : former_holder(old, EE_ROLE_STATION)));
    if (ee_room_count(&room, EE_ROLE_FLOOR) != 1) {
        return ee_fail(EE_BAD_INPUT, "roles_duplicate_model",
                       "one model cannot be both the floor and the station; name two");
    }
    EE_TRY(place_spawn(&room, packing->spawn, old));

    ee_digest protocol = ee_sha256(ee_buffer_string(&files->protocol), files->protocol.size);
    const bool names_protocol =
        files->has_protocol ||
        ee_hex_decode(protocol.bytes, EE_DIGEST_SIZE, ee_json_text(old, "protocol_sha256", NULL));
    EE_TRY(
        ee_manifest_write(&files->manifest, &room, &files->sdf, names_protocol ? &protocol : NULL));
    return ee_package_check(out, files, name);
}
