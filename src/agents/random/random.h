/* Chance: a uniform draw from the action space, reseeded for every episode. */
#ifndef EE_AGENTS_RANDOM_RANDOM_H
#define EE_AGENTS_RANDOM_RANDOM_H

#include "contract/agent.h"

extern const ee_agent_kind ee_random_agent;

#endif
