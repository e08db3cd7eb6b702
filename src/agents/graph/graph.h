/* Plays ARC-AGI-3 games with no model, by mapping each level's states. See docs/experiments/arc.md.
 */
#ifndef EE_AGENTS_GRAPH_GRAPH_H
#define EE_AGENTS_GRAPH_GRAPH_H

#include "contract/agent.h"

extern const ee_agent_kind ee_graph_agent;

#endif
