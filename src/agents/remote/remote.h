/* The user's own agents, each in a sandbox at the far end of the wire. See docs/agents.md. */
#ifndef EE_AGENTS_REMOTE_REMOTE_H
#define EE_AGENTS_REMOTE_REMOTE_H

#include "contract/agent.h"

extern const ee_agent_kind ee_python_agent;  /* "python": a class */
extern const ee_agent_kind ee_command_agent; /* "command": any program */

#endif
