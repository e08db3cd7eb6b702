/* What a machine offers a sandbox, and what to do about one that cannot be made. */
#ifndef EE_PROCESS_CURE_H
#define EE_PROCESS_CURE_H

#include "contract/facts.h"

/* What is known of a machine. */
typedef struct ee_machine {
    bool apparmor_restricts; /* user namespaces, as Ubuntu does from 24.04 */
    bool namespaces_off;
    bool docker; /* or Podman */
    bool apptainer;
} ee_machine;

ee_machine ee_machine_here(void);

/* Whether the bwrap on PATH is 0.8 or later, and not setuid, which rules out --disable-userns. */
bool ee_system_bubblewrap_serves(const ee_host *host);

/* Before Linux 5.14, RLIMIT_NPROC counts all of a user's threads, not those of one namespace. */
bool ee_kernel_counts_threads_apart(void);

/* A static sentence, from what bubblewrap said. */
const char *ee_sandbox_cure(const char *said, ee_machine machine);

#endif
