/* A model's proposals for the meanings of words. */
#ifndef EE_AGENTS_LEARNER_ADVICE_H
#define EE_AGENTS_LEARNER_ADVICE_H

#include "agents/learner/memory.h"

typedef struct ee_advice {
    int proposed, adopted;
} ee_advice;

/* Shows the model a story that the lexicon got wrong. What it proposes faces the same replay as the
 * learner's own hypotheses, and at best goes on trial. */
ee_status ee_advice_ask(ee_advice *out, ee_service *service, ee_learner_memory *memory,
                        const ee_story *story);

#endif
