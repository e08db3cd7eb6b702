/* What a model is told, and how its reply is read. */
#ifndef EE_AGENTS_PROGRAMMER_PROMPT_H
#define EE_AGENTS_PROGRAMMER_PROMPT_H

#include "agents/programmer/program.h"

/* The system message of an arm with no "prompt". */
extern const char ee_default_policy[];

/* How a program ended, what it printed, and what its last action changed. */
void ee_prompt_add_ending(ee_buffer *out, const ee_model_program *program);
void ee_prompt_add_status(ee_buffer *out, const ee_program_setup *shared);
void ee_prompt_add_frame(ee_buffer *out, const ee_program_setup *shared);

/* The first fenced block of a reply or, with no fence, all of it. NULL if the reply is not `whole`
 * and was cut inside its program: the first half of a plan is not a plan. */
const char *ee_prompt_find_code(size_t *size, const char *reply, bool whole);

#endif
