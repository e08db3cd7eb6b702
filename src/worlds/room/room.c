#include "worlds/room/room.h"

#include <stdlib.h>

const char *const ee_role_names[] = {"barrier", "charging_station", "floor", NULL};

ee_box ee_box_around(ee_point centre, ee_point size) {
    ee_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = centre.at[axis] - size.at[axis] / 2;
        box.high[axis] = centre.at[axis] + size.at[axis] / 2;
    }
    return box;
}

ee_point ee_box_centre(const ee_box *box) {
    ee_point centre;
    for (int axis = 0; axis < 3; axis++) {
        centre.at[axis] = (box->low[axis] + box->high[axis]) / 2;
    }
    return centre;
}

bool ee_box_in_bounds(const ee_box *box) {
    return box->low[0] >= -EE_ROOM_HALF_WIDTH && box->high[0] <= EE_ROOM_HALF_WIDTH &&
           box->low[1] >= -EE_ROOM_HALF_WIDTH && box->high[1] <= EE_ROOM_HALF_WIDTH &&
           box->low[2] >= EE_ROOM_BOTTOM && box->high[2] <= EE_ROOM_TOP;
}

json_t *ee_point_json(ee_point point) {
    return json_pack("[iii]", point.at[0], point.at[1], point.at[2]);
}

size_t ee_room_count(const ee_room *room, ee_role role) {
    size_t count = 0;
    for (size_t i = 0; i < room->count; i++) {
        count += room->models[i].role == role;
    }
    return count;
}

size_t ee_room_find(const ee_room *room, ee_role role) {
    size_t index = 0;
    while (index + 1 < room->count && room->models[index].role != role) {
        index++;
    }
    return index;
}

/* A model as numbers, in the order by which models are sorted before they are hashed. */
enum {
    AMBIENT = 6,
    DIFFUSE,
    ROLE,
    KEY_SIZE
};
typedef struct sort_key {
    int32_t at[KEY_SIZE];
} sort_key;

static int compare_keys(const void *first, const void *second) {
    const int32_t *a = first;
    const int32_t *b = second;
    for (int i = 0; i < KEY_SIZE; i++) {
        if (a[i] != b[i]) {
            return a[i] < b[i] ? -1 : 1;
        }
    }
    return 0;
}

static sort_key key_of(const ee_box *box) {
    return (sort_key){
        {box->low[0], box->low[1], box->low[2], box->high[0], box->high[1], box->high[2]}};
}

static json_t *grey_json(int32_t grey) {
    return json_pack("[iiii]", grey, grey, grey, 1000);
}

ee_status ee_room_fingerprint(ee_digest *out, const ee_room *room) {
    sort_key keys[EE_ROOM_MOST_MODELS];
    for (size_t i = 0; i < room->count; i++) {
        keys[i] = key_of(&room->models[i].box);
        keys[i].at[AMBIENT] = room->models[i].ambient;
        keys[i].at[DIFFUSE] = room->models[i].diffuse;
        keys[i].at[ROLE] = (int32_t)room->models[i].role;
    }
    qsort(keys, room->count, sizeof *keys, compare_keys);
    json_auto_t *list = json_array();
    for (size_t i = 0; i < room->count; i++) {
        const int32_t *key = keys[i].at;
        EE_TRY(ee_json_push(
            list, json_pack("{s[iiiiii]sososs}", "aabb_mm", key[0], key[1], key[2], key[3], key[4],
                            key[5], "ambient", grey_json(key[AMBIENT]), "diffuse",
                            grey_json(key[DIFFUSE]), "role", ee_role_names[key[ROLE]])));
    }
    return ee_json_digest(out, list, EE_JSON_SORTED);
}

/* Bit 2 of `symmetry` swaps x and y; bits 0 and 1 then mirror them. */
static ee_box transformed(const ee_box *box, int symmetry) {
    ee_box result = *box;
    for (int axis = 0; axis < 2; axis++) {
        const int from = symmetry & 4 ? 1 - axis : axis;
        const bool mirrored = symmetry >> axis & 1;
        result.low[axis] = mirrored ? -box->high[from] : box->low[from];
        result.high[axis] = mirrored ? -box->low[from] : box->high[from];
    }
    return result;
}

static ee_digest shape_under(const ee_room *room, int symmetry) {
    sort_key keys[EE_ROOM_MOST_MODELS];
    size_t count = 0;
    for (size_t i = 0; i < room->count; i++) {
        if (room->models[i].role == EE_ROLE_BARRIER) {
            const ee_box box = transformed(&room->models[i].box, symmetry);
            keys[count++] = key_of(&box);
        }
    }
    /* A translation keeps the order, so the first box serves as the origin. */
    qsort(keys, count, sizeof *keys, compare_keys);
    ee_hasher hasher;
    ee_hash_start(&hasher);
    for (size_t i = 0; i < count; i++) {
        for (int j = 0; j < 6; j++) {
            ee_hash_add_u32be(&hasher, (uint32_t)(keys[i].at[j] - keys[0].at[j % 3]));
        }
    }
    return ee_hash_finish(&hasher);
}

ee_digest ee_room_shape(const ee_room *room) {
    ee_digest least = shape_under(room, 0);
    for (int symmetry = 1; symmetry < 8; symmetry++) {
        const ee_digest shape = shape_under(room, symmetry);
        if (memcmp(shape.bytes, least.bytes, sizeof shape.bytes) < 0) {
            least = shape;
        }
    }
    return least;
}
