/* Prints, as JSON, the rates that bench_sim3.py compares: a bare socket's round trips, a backend's
 * free steps, and its ticks in lockstep with the sandboxed consumer. The three take turns, room by
 * room, so that a busy machine slows them alike. */
#include "agents/isolation/consumer.h"
#include "base/clock.h"
#include "worlds/room/drop.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STEPS = 1000,
    TICK_SIZE = 44
};

static const ee_host host = {.base = "/"};
static const int32_t no_force[3];

/* Both ends share a core, as in lockstep. That is the socket at its fastest. */
static ee_status time_round_trips(double *seconds, const ee_backend *backend) {
    ee_child_pin(backend->wire.child);
    int ends[2];
    char line[TICK_SIZE] = {0};
    const pid_t echo = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (echo < 0) {
        return ee_fail_errno("start", "an echo");
    }
    close(ends[echo == 0]);
    if (echo == 0) {
        while (read(ends[0], line, sizeof line) > 0 && write(ends[0], line, sizeof line) > 0) {
        }
        _exit(0);
    }
    bool echoed = true;
    double start = 0;
    for (int i = 0; i <= STEPS; i++) {
        echoed &= write(ends[1], line, sizeof line) > 0 && read(ends[1], line, sizeof line) > 0;
        start = i ? start : ee_seconds();
    }
    *seconds = ee_seconds() - start;
    close(ends[1]);
    waitpid(echo, NULL, 0);
    ee_child_unpin(backend->wire.child);
    return echoed ? EE_OK : ee_fail_errno("reach", "the echo");
}

/* The first step builds the engine's own model of the world, so it is not timed. */
static ee_status begin(ee_backend *backend, const ee_room *room, ee_rig *rig) {
    json_auto_t *scene = NULL;
    EE_TRY(ee_backend_load(backend, &scene, room));
    return ee_backend_step(backend, rig, NULL, 1, no_force);
}

static ee_status time_free_run(double *seconds, ee_backend *backend, const ee_room *room) {
    ee_rig rig;
    EE_TRY(begin(backend, room, &rig));
    const double start = ee_seconds();
    EE_TRY(ee_backend_step(backend, &rig, NULL, STEPS, no_force));
    *seconds = ee_seconds() - start;
    return EE_OK;
}

static ee_status time_lockstep(double *seconds, ee_backend *backend, const ee_room *room) {
    ee_rig rig;
    EE_AUTO(ee_consumer_close) ee_consumer consumer = {0};
    EE_TRY(begin(backend, room, &rig));
    ee_child_pin(backend->wire.child);
    EE_TRY(ee_consumer_start(&consumer, &host, "consume", NULL));
    EE_TRY(ee_consumer_tick(&consumer, rig.time_ns));
    const double start = ee_seconds();
    for (int i = 0; i < STEPS; i++) {
        EE_TRY(ee_backend_step(backend, &rig, NULL, 1, no_force));
        EE_TRY(ee_consumer_tick(&consumer, rig.time_ns));
    }
    *seconds = ee_seconds() - start;
    ee_child_unpin(backend->wire.child);
    return EE_OK;
}

static ee_status measure(const char *engine) {
    json_auto_t *entry = json_pack("{ss}", "backend", engine);
    EE_AUTO(ee_backend_close) ee_backend backend = {0};
    EE_TRY(ee_backend_open(&backend, entry, &host));
    for (size_t i = 0; i < EE_DROP_ROOMS; i++) {
        ee_room room;
        double socket = 0;
        double alone = 0;
        double together = 0;
        EE_TRY(ee_room_generate(&room, ee_drop_split(i), i));
        EE_TRY(time_round_trips(&socket, &backend));
        EE_TRY(time_free_run(&alone, &backend, &room));
        EE_TRY(time_lockstep(&together, &backend, &room));
        printf("{\"socket\": %.0f, \"free\": %.0f, \"lockstep\": %.0f}\n", STEPS / socket,
               STEPS / alone, STEPS / together);
    }
    return EE_OK;
}

int main(int count, char **arguments) {
    const ee_status status = measure(count > 1 ? arguments[1] : "mujoco");
    if (status != EE_OK) {
        fprintf(stderr, "%s: %s\n", ee_last_error_code(), ee_last_error_message());
    }
    return (int)status;
}
