/* A physics backend: a sandboxed process on the wire, which holds one room and its rig.
 *
 * A backend's failure is ours, so all of these fail with EE_LACKING: backend_missing,
 * backend_no_ready, backend_refused, backend_bad_answer, clock_not_monotonic, and the codes of
 * process/child.h with "backend" for "child". */
#ifndef EE_WORLDS_ROOM_BACKEND_H
#define EE_WORLDS_ROOM_BACKEND_H

#include "process/limits.h"
#include "process/wire.h"
#include "worlds/room/engines.h"
#include "worlds/room/rays.h"
#include "worlds/room/room.h"

enum {
    EE_STEP_NS = 1000000
};

/* Starts zeroed. */
typedef struct ee_backend {
    ee_wire wire;
    ee_engine engine;
    ee_limits limits;
    json_t *greeting; /* "engine", "version" and "source_sha256" */
    ee_digest world;  /* of the effective world that was loaded last */
    int64_t time_ns;
} ee_backend;

/* Starts the process. `entry` is a world's, of which "backend" and "limits" are read. */
ee_status ee_backend_launch(ee_backend *backend, const json_t *entry, const ee_host *host);
/* Waits until it is ready. */
ee_status ee_backend_greet(ee_backend *backend);
/* Both, unless it is already open. */
ee_status ee_backend_open(ee_backend *backend, const json_t *entry, const ee_host *host);
void ee_backend_close(ee_backend *backend);

/* Replaces `out` with the world that this engine is given for a room. */
ee_status ee_effective_world(ee_buffer *out, ee_engine engine, const ee_room *room);

/* A scene is a new object with "time_ns", "gravity_um_s2" and "entities_um", which gives the
 * position of each model and of "rig", all as the backend reports them. After
 * backend_refused it has "refused" instead. */
ee_status ee_backend_load(ee_backend *backend, json_t **scene, const ee_room *room);
ee_status ee_backend_look(ee_backend *backend, json_t **scene);

typedef struct ee_rig {
    int64_t time_ns;
    int64_t position_um[3];
    uint64_t touching; /* bit i: model i, in any of the steps */
} ee_rig;

typedef struct ee_rig_senses {
    int64_t velocity_um_s[3];
    int64_t ranges_um[EE_RAY_COUNT];
} ee_rig_senses;

/* Takes that many steps of 1 ms under a force in micronewtons. The backend's clock must advance by
 * exactly as much. `senses` may be NULL. */
ee_status ee_backend_step(ee_backend *backend, ee_rig *out, ee_rig_senses *senses, int steps,
                          const int32_t force_un[3]);

/* Reads a list of exactly `count` integers, such as a position in a scene. */
bool ee_integers_read(int64_t *out, size_t count, const json_t *list);

/* For the lock. */
ee_status ee_backend_environment(json_t **out, const ee_backend *backend, const ee_host *host);

#endif
