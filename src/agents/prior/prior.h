/* The control with no memory: it walks on the id under its feet, and touches only ids that fill
 * exactly one cell. */
#ifndef EE_AGENTS_PRIOR_PRIOR_H
#define EE_AGENTS_PRIOR_PRIOR_H

#include "contract/agent.h"

extern const ee_agent_kind ee_prior_agent;

#endif
