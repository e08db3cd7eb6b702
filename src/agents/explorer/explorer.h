/* The explorer of MEMORIA-X. It plays anonymous boards; its arms differ in the advice it gets. */
#ifndef EE_AGENTS_EXPLORER_EXPLORER_H
#define EE_AGENTS_EXPLORER_EXPLORER_H

#include "contract/agent.h"

extern const ee_agent_kind ee_explorer_agent;

#endif
