/* A chain's calls, as the dialogue that a person would read. */
#ifndef EE_LLM_TRANSCRIPT_H
#define EE_LLM_TRANSCRIPT_H

#include "evidence/receipts.h"

/* The texts are the agent's and the model's own, with nothing escaped. */
typedef struct ee_utterance {
    int64_t episode;
    const char *speaker; /* a message's role, or "model" for a reply */
    const char *text;    /* with its tool calls, and a mark for each image */
    const char *outcome; /* a reply's, or NULL */
} ee_utterance;

typedef ee_status ee_utterance_visit(void *context, const ee_utterance *utterance);

/* Goes through the answered calls of one episode, or of all if that is negative. What a request
 * repeats of the one before it is left out. The chain need not be finished. */
ee_status ee_transcript_read(const ee_chain *chain, int64_t episode, ee_utterance_visit *visit,
                             void *context);

#endif
