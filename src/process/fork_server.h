/* Processes that import Python packages once for a run, and fork a host into each new sandbox.
 *
 * That sandbox is made as any other is, but below the server's user namespace, so that the fork may
 * enter it. Its command is backends/holder. The other half is hosts/fork_server.py. */
#ifndef EE_PROCESS_FORK_SERVER_H
#define EE_PROCESS_FORK_SERVER_H

#include "process/sandbox.h"

typedef struct ee_fork_servers ee_fork_servers;

ee_status ee_fork_servers_open(ee_fork_servers **out);
void ee_fork_servers_close(ee_fork_servers **servers);

/* Starts the host `script` in `sandbox` by a fork of the server that `command` makes in the
 * sandbox `own`. That is started if the run has none like it. Any thread may call this. Where a
 * fork cannot be had, *out stays NULL, which is no failure. */
ee_status ee_fork_start(ee_child **out, const ee_sandbox *sandbox, const char *script,
                        const ee_sandbox *own, const char *const *command);

/* For ee_sandbox_start, once the holder runs: brings the fork in, under this seccomp filter. */
ee_status ee_fork_enter(ee_child *child, const ee_fork_request *request, int filter);

#endif
