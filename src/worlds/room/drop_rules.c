/* What a drop is and how it is measured. The world and the study's verifier share this. */
#include "worlds/room/drop.h"

#include <stdio.h>

enum {
    PLAIN_STEPS = 1000,
    FALL_STEP = 200,
    RELEASE_HEIGHT = 300,
    REST_TOLERANCE_UM = 10000,
    ROW = 5
};

const char *const ee_drop_variant_names[] = {"plain",     "renamed",   "moved_wall",
                                             "onto_wall", "past_wall", NULL};

ee_status ee_drop_prepare(ee_drop *out, ee_drop_variant variant, size_t room) {
    ee_room made;
    EE_TRY(ee_room_generate(&made, ee_drop_split(room), room));
    ee_box moved = made.models[EE_DROP_WALL].box;
    moved.low[0] += EE_DROP_WALL_SHIFT;
    moved.high[0] += EE_DROP_WALL_SHIFT;
    if (variant == EE_DROP_MOVED_WALL || variant == EE_DROP_ONTO_WALL) {
        made.models[EE_DROP_WALL].box = moved;
    }
    for (size_t i = 0; variant == EE_DROP_RENAMED && i < made.count; i++) {
        snprintf(made.models[i].name, EE_ROOM_NAME_SIZE, "renamed_%zu", made.count - i);
    }
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    EE_TRY(ee_package_make(&files, &made, NULL));
    EE_TRY(ee_package_check(&out->package, &files, "generated"));

    out->steps = PLAIN_STEPS;
    out->support = variant == EE_DROP_ONTO_WALL ? EE_DROP_WALL
                                                : ee_room_find(&out->package.room, EE_ROLE_FLOOR);
    if (variant == EE_DROP_ONTO_WALL || variant == EE_DROP_PAST_WALL) {
        out->steps = EE_DROP_MOST_STEPS;
        out->package.room.spawn = ee_box_centre(&moved);
        out->package.room.spawn.at[2] = moved.high[2] + RELEASE_HEIGHT;
    }
    return EE_OK;
}

static void row_of(int64_t *row, const ee_rig *rig) {
    row[0] = rig->time_ns;
    memcpy(row + 1, rig->position_um, sizeof rig->position_um);
    row[4] = (int64_t)rig->touching;
}

ee_digest ee_trajectory_digest(const ee_trajectory *path) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "SIM3/v1/trajectory");
    for (size_t i = 0; i < path->length; i++) {
        int64_t row[ROW];
        row_of(row, &path->at[i]);
        ee_hash_add(&hasher, row, sizeof row);
    }
    return ee_hash_finish(&hasher);
}

json_t *ee_trajectory_json(const ee_trajectory *path) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < path->length; i++) {
        int64_t row[ROW];
        row_of(row, &path->at[i]);
        json_t *numbers = json_array();
        for (int j = 0; j < ROW; j++) {
            json_array_append_new(numbers, json_integer(row[j]));
        }
        if (ee_json_push(list, numbers) != EE_OK || json_array_size(numbers) != ROW) {
            return NULL;
        }
    }
    return json_incref(list);
}

bool ee_trajectory_read(ee_trajectory *out, const json_t *list) {
    out->length = json_array_size(list);
    if (out->length == 0 || out->length > EE_COUNT(out->at)) {
        return false;
    }
    for (size_t i = 0; i < out->length; i++) {
        int64_t row[ROW];
        if (!ee_integers_read(row, ROW, json_array_get(list, i))) {
            return false;
        }
        out->at[i] = (ee_rig){row[0], {row[1], row[2], row[3]}, (uint64_t)row[4]};
    }
    return true;
}

void ee_drop_measure(double out[EE_DROP_VALUES], const ee_drop *drop, const ee_trajectory *path) {
    size_t first = 0;
    size_t contacts = 0;
    for (size_t i = 1; i < path->length; i++) {
        if (path->at[i].touching >> drop->support & 1) {
            first = first ? first : i;
            contacts++;
        }
    }
    const ee_box *support = &drop->package.room.models[drop->support].box;
    const double rest = 1000.0 * (support->high[2] + EE_RIG_RADIUS);
    const double error = fabs((double)path->at[path->length - 1].position_um[2] - rest);
    const double start = (double)path->at[0].position_um[2];
    const ee_digest digest = ee_trajectory_digest(path);

    out[EE_DROP_RESTED] =
        path->length == (size_t)drop->steps + 1 && contacts > 0 && error <= REST_TOLERANCE_UM;
    out[EE_DROP_FALL_MM] = path->length > FALL_STEP
                               ? (start - (double)path->at[FALL_STEP].position_um[2]) / 1000
                               : NAN;
    out[EE_DROP_FIRST_CONTACT_MS] = first ? (double)path->at[first].time_ns / 1e6 : NAN;
    out[EE_DROP_CONTACT_STEPS] = (double)contacts;
    out[EE_DROP_REST_ERROR_MM] = error / 1000;
    out[EE_DROP_TRAJECTORY_ID] = (double)(ee_digest_u64(&digest) >> 16);
}
