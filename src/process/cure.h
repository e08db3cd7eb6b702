/* What to do about a sandbox that cannot be made. */
#ifndef EE_PROCESS_CURE_H
#define EE_PROCESS_CURE_H

#include <stdbool.h>

/* What is known of a machine. */
typedef struct ee_machine {
    bool apparmor_restricts; /* user namespaces, as Ubuntu does from 24.04 */
    bool namespaces_off;
    bool docker; /* or Podman */
    bool apptainer;
} ee_machine;

ee_machine ee_machine_here(void);

/* A static sentence, from what bubblewrap said. */
const char *ee_sandbox_cure(const char *said, ee_machine machine);

#endif
