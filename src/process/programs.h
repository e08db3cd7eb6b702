/* Small programs of our own, whose bytes the library carries (cmake/parts/backends.cmake). */
#ifndef EE_PROCESS_PROGRAMS_H
#define EE_PROCESS_PROGRAMS_H

#include "process/sandbox.h"

typedef struct ee_program {
    const char *start, *end;
} ee_program;

extern const ee_program ee_holder_program;
extern const ee_program ee_listener_program;
extern const ee_program ee_mujoco_program;
extern const ee_program ee_probe_program;

/* Makes an executable file of the program at the absolute path `inside`. */
static inline ee_status ee_sandbox_program(ee_sandbox *sandbox, const char *inside,
                                           const ee_program *program) {
    return ee_sandbox_write(sandbox, inside, program->start,
                            (size_t)(program->end - program->start));
}

#endif
