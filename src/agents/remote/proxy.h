/* The Agent interface, spoken over the wire to a child. See docs/reference/wire.md. */
#ifndef EE_AGENTS_REMOTE_PROXY_H
#define EE_AGENTS_REMOTE_PROXY_H

#include "process/child.h"
#include "process/limits.h"

/* Takes over the child, even when it fails, and has it construct its agent. */
ee_status ee_proxy_open(ee_agent **out, ee_child *child, const json_t *entry,
                        const ee_limits *limits, const ee_agent_setup *setup);

#endif
