/* The prober, judging by what things with the same traits have done to it. */
#ifndef EE_AGENTS_RELATIONAL_RELATIONAL_H
#define EE_AGENTS_RELATIONAL_RELATIONAL_H

#include "contract/agent.h"

extern const ee_agent_kind ee_relational_agent;

#endif
