/* Plays one cell of a protocol through the engine's own loop, and prints as JSON what it scored and
 * what it cost from its first action on. For bench_arc.py. */
#include "cell/loop.h"
#include "load/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

typedef struct start {
    bool noted;
    double cpu_seconds;
} start;

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static ee_status note_start(void *context, const ee_loop *loop, const void *state) {
    (void)loop;
    (void)state;
    start *first = context;
    if (!first->noted) {
        *first = (start){true, cpu_seconds()};
    }
    return EE_OK;
}

static ee_status play(const char *file, size_t index) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_AUTO(ee_runtime_close) ee_runtime *runtime = NULL;
    start first = {0};
    EE_AUTO(ee_loop_close) ee_loop loop = {.watch = note_start, .watch_context = &first};
    EE_TRY(ee_protocol_load(&protocol, &(ee_protocol_source){file}));
    EE_TRY(ee_runtime_open(&runtime, protocol, &(ee_runtime_options){0}));
    const ee_cell cell = ee_cell_at(protocol, index);
    EE_TRY(ee_loop_open(&loop, runtime, &cell));
    EE_TRY(ee_loop_play(&loop, &(ee_round){.count = 1}));
    const double used = cpu_seconds() - first.cpu_seconds;

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    json_auto_t *note = NULL;
    EE_TRY(loop.world->methods->note(loop.world, NULL, &note));
    const double *values = loop.played.items->values;
    json_auto_t *figures =
        json_pack("{sf sf sf sf sI sO}", "actions", values[EE_VALUE_STEPS], "levels",
                  values[EE_VALUE_OWN], "rhae", values[EE_VALUE_OWN + 1], "cpu_seconds", used,
                  "peak_kib", (json_int_t)usage.ru_maxrss, "bridge", json_object_get(note, "host"));
    return json_dumpf(figures, stdout, 0) == 0 ? EE_OK : ee_fail_memory();
}

int main(int count, char **arguments) {
    const ee_status status = count == 3 ? play(arguments[1], strtoul(arguments[2], NULL, 10))
                                        : ee_fail(EE_BAD_INPUT, "usage", "PROTOCOL CELL");
    if (status != EE_OK) {
        fprintf(stderr, "%s: %s\n", ee_last_error_code(), ee_last_error_message());
    }
    return (int)status;
}
