/* The user's own agents, each in a sandbox at the far end of the wire (docs/guides/agents.md). */
#ifndef EE_AGENTS_REMOTE_REMOTE_H
#define EE_AGENTS_REMOTE_REMOTE_H

#include "process/sandbox.h"

extern const ee_agent_kind ee_python_agent;  /* "python": a class */
extern const ee_agent_kind ee_command_agent; /* "command": any program */

/* How both start: describes the entry's sandbox, and starts its program in it. */
ee_status ee_remote_start(ee_child **out, ee_sandbox *sandbox, const json_t *entry,
                          const ee_host *host);

#endif
