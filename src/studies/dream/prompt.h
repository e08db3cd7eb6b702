/* What a model is told. A prompt is made of fixed text and of summaries, which hold only policies
 * and counts, so no body, condition or true label can get into one. */
#ifndef EE_STUDIES_DREAM_PROMPT_H
#define EE_STUDIES_DREAM_PROMPT_H

#include "agents/diagnoser/policy.h"

/* `known` and `earlier` are lists from ee_summary_json: the incumbent and the controls, and the
 * model's own proposals. Either is NULL to leave it out. */
void ee_prompt_write(ee_buffer *out, ee_policy_version version, const json_t *known,
                     const json_t *earlier);

#endif
