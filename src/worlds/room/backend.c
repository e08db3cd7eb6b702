#include "worlds/room/backend.h"

#include "base/text.h"
#include "worlds/room/canaries.h"
#include "worlds/room/sdf.h"

#include <stdio.h>

enum {
    ANSWER_LIMIT = 1 << 16
};

static ee_status ours(ee_status status) {
    return ee_child_blame(status, "backend", EE_LACKING);
}

static ee_status bad_answer(ee_backend *backend, const char *lacking) {
    return ours(ee_child_fail(backend->wire.child, "child_bad_answer", "%s answered without %s",
                              ee_engine_names[backend->engine], lacking));
}

ee_status ee_backend_launch(ee_backend *backend, const json_t *entry, const ee_host *host) {
    /* Gazebo starts a thread for each core and maps a gigabyte of libraries. */
    ee_limits defaults = ee_default_limits;
    defaults.memory_mib = 16384;
    defaults.threads = 1024;
    backend->engine = ee_engine_of(entry);
    backend->limits = ee_limits_read(json_object_get(entry, "limits"), &defaults);
    backend->wire.line_limit = ANSWER_LIMIT;

    EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {.host = host, .limits = backend->limits};
    ee_engine_command command;
    EE_TRY(ee_engine_stage(&command, &sandbox, backend->engine));
    EE_TRY(ee_sandbox_set(&sandbox, "ECHOEXAM_CANARY", EE_CANARY_ENVIRONMENT));
    const char *words[] = {command.program.text, command.argument.text, EE_CANARY_ARGUMENT, NULL};
    return ee_sandbox_start(&backend->wire.child, &sandbox, words);
}

ee_status ee_backend_greet(ee_backend *backend) {
    backend->wire.timeout = backend->limits.startup_seconds;
    const ee_status status =
        ee_wire_ask(&backend->wire, &backend->greeting, json_pack("{ss}", "op", "hello"));
    if (status == EE_CHILD_FAILED) {
        snprintf(ee_last_error()->code, sizeof ee_last_error()->code, "backend_no_ready");
        ee_error_prefix("%s did not become ready; install it again, or raise \"startup_seconds\": ",
                        ee_engine_names[backend->engine]);
        return EE_LACKING;
    }
    EE_TRY(status);
    json_object_del(backend->greeting, "v");
    json_object_del(backend->greeting, "ack");
    return ee_json_text(backend->greeting, "version", NULL) ? EE_OK
                                                            : bad_answer(backend, "its version");
}

ee_status ee_backend_open(ee_backend *backend, const json_t *entry, const ee_host *host) {
    if (backend->greeting) {
        return EE_OK;
    }
    ee_backend_close(backend);
    EE_TRY(ee_backend_launch(backend, entry, host));
    return ee_backend_greet(backend);
}

void ee_backend_close(ee_backend *backend) {
    ee_wire_close(&backend->wire);
    json_decref(backend->greeting);
    *backend = (ee_backend){0};
}

ee_status ee_effective_world(ee_buffer *out, ee_engine engine, const ee_room *room) {
    ee_buffer_resize(out, 0);
    (engine == EE_GAZEBO ? ee_effective_sdf : ee_effective_mjcf)(out, room);
    return ee_buffer_status(out);
}

bool ee_integers_read(int64_t *out, size_t count, const json_t *list) {
    bool valid = json_array_size(list) == count;
    for (size_t i = 0; i < count; i++) {
        valid = valid && json_is_integer(json_array_get(list, i));
        out[i] = json_integer_value(json_array_get(list, i));
    }
    return valid;
}

static ee_status ask_scene(ee_backend *backend, json_t **scene, json_t *request) {
    /* Gazebo's first world waits two seconds for discovery. */
    backend->wire.timeout = backend->limits.startup_seconds;
    EE_TRY(ours(ee_wire_ask(&backend->wire, scene, request)));
    ee_child_take_output(backend->wire.child, NULL);
    const char *refusal = ee_json_text(*scene, "refused", NULL);
    if (refusal) {
        return ee_fail(EE_LACKING, "backend_refused",
                       "%s %s cannot load the room; see docs/experiments/rooms.md for the versions "
                       "that can: %s",
                       ee_engine_names[backend->engine],
                       ee_json_text(backend->greeting, "version", ""), refusal);
    }
    json_object_del(*scene, "v");
    json_object_del(*scene, "ack");
    int64_t values[3];
    const json_t *rig = json_object_get(json_object_get(*scene, "entities_um"), "rig");
    if (!json_is_integer(json_object_get(*scene, "time_ns")) || !ee_integers_read(values, 3, rig) ||
        !ee_integers_read(values, 3, json_object_get(*scene, "gravity_um_s2"))) {
        return bad_answer(backend, "a scene");
    }
    return EE_OK;
}

static ee_status check_clock(ee_backend *backend, int64_t read, int64_t due) {
    if (read != due) {
        return ee_fail(EE_LACKING, "clock_not_monotonic",
                       "the clock of %s reads %lld ns where %lld are due, so its steps cannot be "
                       "trusted; install it again",
                       ee_engine_names[backend->engine], (long long)read, (long long)due);
    }
    backend->time_ns = read;
    return EE_OK;
}

ee_status ee_backend_load(ee_backend *backend, json_t **scene, const ee_room *room) {
    EE_AUTO(ee_buffer_free) ee_buffer world = {0};
    EE_TRY(ee_effective_world(&world, backend->engine, room));
    backend->world = ee_sha256(world.data, world.size);
    EE_TRY(ask_scene(backend, scene, json_pack("{ssss}", "op", "load", "world", world.data)));
    return check_clock(backend, ee_json_int(*scene, "time_ns", -1), 0);
}

ee_status ee_backend_look(ee_backend *backend, json_t **scene) {
    return ask_scene(backend, scene, json_pack("{ss}", "op", "look"));
}

static void add_integer(ee_buffer *out, const char *before, int64_t value) {
    ee_buffer_text(out, before);
    ee_buffer_text(out, value < 0 ? "-" : "");
    ee_text_u64(out, (uint64_t)(value < 0 ? -value : value));
}

ee_status ee_backend_step(ee_backend *backend, ee_rig *out, ee_rig_senses *senses, int steps,
                          const int32_t force_un[3]) {
    ee_buffer *request = ee_wire_begin(&backend->wire);
    add_integer(request, ",\"op\":\"step\",\"steps\":", steps);
    ee_buffer_text(request, senses ? ",\"sense\":true" : "");
    for (int axis = 0; axis < 3; axis++) {
        add_integer(request, axis ? "," : ",\"force_un\":[", force_un[axis]);
    }
    ee_buffer_text(request, "]");
    backend->wire.timeout = backend->limits.step_seconds;
    json_auto_t *answer = NULL;
    EE_TRY(ours(ee_wire_send(&backend->wire)));
    EE_TRY(ours(ee_wire_receive(&backend->wire, &answer)));

    out->time_ns = ee_json_int(answer, "time_ns", -1);
    out->touching = (uint64_t)ee_json_int(answer, "touching", 0);
    if (!ee_integers_read(out->position_um, 3, json_object_get(answer, "position_um")) ||
        !json_is_integer(json_object_get(answer, "touching"))) {
        return bad_answer(backend, "the rig's position and contacts");
    }
    if (senses &&
        !(ee_integers_read(senses->velocity_um_s, 3, json_object_get(answer, "velocity_um_s")) &&
          ee_integers_read(senses->ranges_um, EE_RAY_COUNT,
                           json_object_get(answer, "ranges_um")))) {
        return bad_answer(backend, "the rig's senses");
    }
    return check_clock(backend, out->time_ns, backend->time_ns + (int64_t)steps * EE_STEP_NS);
}

ee_status ee_backend_environment(json_t **out, const ee_backend *backend, const ee_host *host) {
    *out = json_deep_copy(backend->greeting);
    return *out ? ee_engine_identify(*out, backend->engine, host) : ee_fail_memory();
}
