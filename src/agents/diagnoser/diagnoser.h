/* The two agents of the body world. The diagnoser runs whole probes under a policy; the planner
 * chooses each step by an exact search. Both answer only when one label is left. */
#ifndef EE_AGENTS_DIAGNOSER_DIAGNOSER_H
#define EE_AGENTS_DIAGNOSER_DIAGNOSER_H

#include "agents/diagnoser/interpreter.h"
#include "contract/agent.h"

extern const ee_agent_kind ee_diagnoser_agent;
extern const ee_agent_kind ee_planner_agent;

/* What a diagnoser's checked entry asks for. A policy file is read from the folder `base`. */
ee_status ee_diagnoser_strategy(ee_strategy *out, const json_t *entry, const char *base);

#endif
