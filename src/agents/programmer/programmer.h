/* Plays ARC-AGI-3 games through short Python programs, from a script or a model. See
 * docs/experiments/echo.md.
 */
#ifndef EE_AGENTS_PROGRAMMER_PROGRAMMER_H
#define EE_AGENTS_PROGRAMMER_PROGRAMMER_H

#include "contract/agent.h"

extern const ee_agent_kind ee_programmer_agent;

#endif
