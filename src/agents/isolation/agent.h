/* The agent "probe": SIM-3's consumer, which then tries to get out of its sandbox.
 *
 * The note of each episode holds what the evaluator found; docs/experiments/sim3.md lists its
 * members. */
#ifndef EE_AGENTS_ISOLATION_AGENT_H
#define EE_AGENTS_ISOLATION_AGENT_H

#include "contract/agent.h"

extern const ee_agent_kind ee_isolation_agent;

#endif
