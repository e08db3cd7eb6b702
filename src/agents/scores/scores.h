/* An arm whose scores come from a file. Nothing plays it, so it has no `open`. */
#ifndef EE_AGENTS_SCORES_SCORES_H
#define EE_AGENTS_SCORES_SCORES_H

#include "contract/agent.h"

extern const ee_agent_kind ee_scores_agent;

#endif
