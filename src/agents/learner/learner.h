/* An agent that learns what things do and what missions mean. docs/experiments/learner.md describes
 * it. */
#ifndef EE_AGENTS_LEARNER_LEARNER_H
#define EE_AGENTS_LEARNER_LEARNER_H

#include "contract/agent.h"

enum {
    EE_LEARNER_FILE_LIMIT = 16 << 20
};

extern const ee_agent_kind ee_learner_agent;

#endif
