/* The physics engines: where each is installed, and what a sandbox needs to run it. */
#ifndef EE_WORLDS_ROOM_ENGINES_H
#define EE_WORLDS_ROOM_ENGINES_H

#include "base/files.h"
#include "process/sandbox.h"

typedef enum ee_engine {
    EE_MUJOCO,
    EE_GAZEBO
} ee_engine;
/* The values of "backend" in a world's entry. NULL ends it. */
extern const char *const ee_engine_names[];

ee_engine ee_engine_of(const json_t *entry);

/* MuJoCo's library, or Gazebo's conda prefix. Failing that it is EE_LACKING (backend_missing), with
 * the cure. */
ee_status ee_engine_find(ee_path *out, ee_engine engine, const ee_host *host);

typedef struct ee_engine_command {
    ee_path program, argument;
} ee_engine_command;

/* Adds the engine and our backend for it to a sandbox. */
ee_status ee_engine_stage(ee_engine_command *out, ee_sandbox *sandbox, ee_engine engine);

/* Adds what tells one installation from another to an object. */
ee_status ee_engine_identify(json_t *object, ee_engine engine, const ee_host *host);

/* Runs `gz sdf -k` on the text, in the sandbox. `opinion` gains what it printed. */
ee_status ee_sdformat_check(bool *valid, ee_buffer *opinion, const ee_buffer *sdf,
                            const ee_host *host);

#endif
