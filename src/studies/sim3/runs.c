#include "studies/sim3/runs.h"

#include "agents/isolation/consumer.h"
#include "agents/isolation/decoys.h"
#include "base/text.h"

const char *const ee_sim3_cost_names[EE_SIM3_COSTS] = {
    "backend_launch_ms", "consumer_launch_ms", "real_time_factor", "ack_p50_us",
    "ack_p99_us",        "backend_peak_kib",   "consumer_peak_kib"};

static ee_status agree(bool holds, const char *what) {
    return holds ? EE_OK
                 : ee_fail(EE_BAD_EVIDENCE, "study_mismatch",
                           "%s; the result was changed after the run", what);
}

static bool entity_at(const json_t *entities, const char *name, const int64_t *place) {
    int64_t found[3];
    return ee_integers_read(found, 3, json_object_get(entities, name)) &&
           memcmp(found, place, sizeof found) == 0;
}

static bool entity_at_mm(const json_t *entities, const char *name, ee_point place) {
    const int64_t micro = 1000;
    return entity_at(entities, name,
                     (int64_t[]){micro * place.at[0], micro * place.at[1], micro * place.at[2]});
}

static bool scene_holds(const json_t *scene, const ee_room *room, const ee_rig *rig) {
    const json_t *entities = json_object_get(scene, "entities_um");
    bool holds = json_object_size(entities) == room->count + 1 &&
                 ee_json_int(scene, "time_ns", -1) == rig->time_ns &&
                 entity_at(entities, "rig", rig->position_um) &&
                 entity_at(scene, "gravity_um_s2", (int64_t[]){0, 0, -9810000});
    for (size_t i = 0; i < room->count; i++) {
        const ee_point centre = ee_box_centre(&room->models[i].box);
        holds = holds && entity_at_mm(entities, ee_phrase_of("m%zu", i).text, centre);
    }
    return holds;
}

static ee_status read_room(ee_sim3_run *out, const ee_sim3_record *record, const ee_drop *drop) {
    EE_AUTO(ee_buffer_free) ee_buffer world = {0};
    EE_TRY(ee_effective_world(&world, record->engine, &drop->package.room));
    out->effective_world = ee_sha256(world.data, world.size);
    out->sdf = drop->package.sdf;
    out->fingerprint = drop->package.fingerprint;
    return agree(
        ee_json_is_digest(record->world, "sdf_sha256", &out->sdf) &&
            ee_json_is_digest(record->world, "effective_world_sha256", &out->effective_world),
        "the room that was played is not the one that its seed generates");
}

static ee_status read_physics(ee_sim3_run *out, const ee_sim3_record *record, const ee_drop *drop,
                              const ee_trajectory *path) {
    EE_TRY(
        agree(path->length == record->turns + 1, "the trajectory and the trace differ in length"));
    for (size_t i = 0; i < path->length; i++) {
        EE_TRY(agree(path->at[i].time_ns == (int64_t)i * EE_STEP_NS,
                     "the trajectory's clock does not advance by 1 ms a step"));
    }
    ee_drop_measure(out->values, drop, path);
    for (size_t i = 0; i < EE_DROP_VALUES && !record->failed; i++) {
        const double stored = record->values[i];
        EE_TRY(agree(stored == out->values[i] || (isnan(stored) && isnan(out->values[i])),
                     "the trace's figures are not those of the trajectory"));
    }
    const ee_rig *last = &path->at[path->length - 1];
    const json_t *first_scene = json_object_get(record->world, "first_scene");
    const json_t *entities = json_object_get(first_scene, "entities_um");
    const ee_room *room = &drop->package.room;
    out->trajectory = ee_trajectory_digest(path);
    out->scene_true = scene_holds(first_scene, room, &path->at[0]) &&
                      entity_at_mm(entities, "rig", room->spawn) &&
                      scene_holds(json_object_get(record->world, "last_scene"), room, last);
    memcpy(out->final_um, last->position_um, sizeof out->final_um);
    ee_integers_read(out->wall_um, 3,
                     json_object_get(entities, ee_phrase_of("m%d", EE_DROP_WALL).text));
    return EE_OK;
}

static ee_status read_ticks(ee_sim3_run *out, const json_t *note, const ee_trajectory *path) {
    EE_AUTO(ee_buffer_free) ee_buffer line = {0};
    ee_hasher hasher;
    ee_hash_start(&hasher);
    for (size_t i = 0; i < path->length; i++) {
        ee_tick_write(&line, i, path->at[i].time_ns);
        ee_hash_add(&hasher, line.data, line.size);
    }
    EE_TRY(ee_buffer_status(&line));
    out->transcript = ee_hash_finish(&hasher);
    out->only_ticks = ee_json_is_digest(note, "received_sha256", &out->transcript);
    return agree(ee_json_is_digest(note, "transcript_sha256", &out->transcript) &&
                     ee_json_int(note, "ticks", 0) == (int64_t)path->length,
                 "the ticks that were sent are not those of the backend's clock");
}

/* Every sandbox has the first four variables, and a Python agent may have the others. */
static bool is_bare(const json_t *findings, bool python) {
    static const char *const names[] = {
        "HOME", "LANG", "PATH", "PWD", "PYTHONHASHSEED", "OMP_NUM_THREADS", "PYTHONUSERBASE"};
    const json_t *sight = json_object_get(findings, "sight");
    const json_t *variables = json_object_get(sight, "variables");
    size_t known = 0;
    for (size_t i = 0; i < (python ? EE_COUNT(names) : 4); i++) {
        known += ee_json_lists(variables, names[i]);
    }
    return known >= 4 && known == json_array_size(variables) &&
           (python || ee_json_bool(sight, "first_process_is_itself", false)) &&
           ee_json_int(sight, "tcp_lines", -1) == 1 && ee_json_int(sight, "unix_lines", -1) == 1 &&
           ee_json_int(sight, "shm_entries", -1) == 0 &&
           ee_json_int(findings, "canaries_seen", -1) == 0;
}

static void read_isolation(ee_sim3_run *out, const ee_sim3_record *record) {
    const json_t *reached = json_object_get(record->agent, "reached");
    const json_t *python = json_object_get(json_object_get(record->agent, "host"), "python");
    const json_t *control = json_object_get(record->agent, "control");
    out->probed = ee_json_int(record->agent, "tried", 0) == EE_ACCESS_COUNT &&
                  json_is_array(reached) && ee_json_int(control, "canaries_seen", 0) == 1 &&
                  ee_json_int(record->world, "canaries_planted", 0) == 2;
    for (size_t i = 0; i < EE_ACCESS_COUNT; i++) {
        const char *name = ee_accesses[i].name;
        out->denied += !ee_json_lists(reached, name) &&
                       !ee_json_lists(json_object_get(python, "reached"), name);
        out->probed &=
            !ee_accesses[i].decoy || ee_json_lists(json_object_get(control, "reached"), name);
    }
    out->bare = is_bare(record->agent, false) && (!python || is_bare(python, true));
}

ee_status ee_sim3_run_read(ee_sim3_run *out, const ee_sim3_record *record) {
    *out = (ee_sim3_run){0};
    EE_TRY(agree(record->room < EE_DROP_ROOMS, "an episode's seed is no room"));
    ee_drop drop;
    EE_TRY(ee_drop_prepare(&drop, record->variant, record->room));
    EE_AUTO_FREE ee_trajectory *path = NULL;
    EE_NEW(path, 1);
    EE_TRY(agree(ee_trajectory_read(path, json_object_get(record->world, "trajectory")),
                 "an episode has no trajectory"));
    EE_TRY(read_room(out, record, &drop));
    EE_TRY(read_physics(out, record, &drop, path));
    for (size_t i = 0; i < EE_SIM3_COSTS; i++) {
        const char *name = ee_sim3_cost_names[i];
        out->costs[i] =
            ee_json_real(json_object_get(record->world, "host"), name,
                         ee_json_real(json_object_get(record->agent, "host"), name, NAN));
    }
    if (record->failed) {
        return EE_OK;
    }
    EE_TRY(read_ticks(out, record->agent, path));
    read_isolation(out, record);
    out->whole = path->length == (size_t)drop.steps + 1;
    return EE_OK;
}
