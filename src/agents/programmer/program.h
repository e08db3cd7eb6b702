/* One program in its sandbox. It runs until it wants an action, which the engine then takes. */
#ifndef EE_AGENTS_PROGRAMMER_PROGRAM_H
#define EE_AGENTS_PROGRAMMER_PROGRAM_H

#include "agents/programmer/senses.h"
#include "agents/programmer/thought.h"
#include "process/limits.h"
#include "process/wire.h"

enum {
    EE_PROGRAM_SOURCE_LIMIT = 64 << 10, /* bytes of a program, and of what it keeps */
    EE_PROGRAM_ACTION_LIMIT = 10000
};

/* What the programs of one episode share. */
typedef struct ee_program_setup {
    const ee_host *host;
    const char *interpreter;
    ee_limits limits; /* step_seconds is a program's whole wall time, less the game's */
    int64_t program_actions;
    ee_child *spare; /* the next program's sandbox, which starts while the one before it runs */

    ee_senses senses;
    ee_thought thought;
    ee_buffer kept; /* source that runs before each program */
    bool over;      /* the episode has stopped */
    int64_t requests, actions, vetoes;
    bool stray_process; /* one did not end */
} ee_program_setup;

/* Starts zeroed. */
typedef struct ee_model_program {
    ee_program_setup *shared;
    ee_wire wire;
    double seconds; /* used so far */

    json_t *call;    /* the act or execute in hand, or NULL */
    json_t *results; /* of its actions so far */
    ee_arc_action wanted;

    json_t *source;
    json_t *actions; /* all that it took, each as [id, x, y] */
    /* NULL while it runs. Then {"outcome": "ok" or an error code, "detail", "output"}. */
    json_t *ending;
} ee_model_program;

/* Both return once it has ended or program->wanted is set. A program's own failure is its ending,
 * so any status but EE_OK stops the run. `source` is a JSON string, and is borrowed. */
ee_status ee_model_program_start(ee_model_program *program, ee_program_setup *shared,
                                 json_t *source);
ee_status ee_model_program_resume(ee_model_program *program, const ee_arc_view *after_action);

/* Leaves it zeroed. */
void ee_model_program_close(ee_model_program *program);

/* A new object: the limits of each program. */
json_t *ee_program_quotas(const ee_program_setup *shared);

#endif
