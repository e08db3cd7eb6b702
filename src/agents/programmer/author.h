/* Where programs come from: a script, or a conversation with the arm's model. */
#ifndef EE_AGENTS_PROGRAMMER_AUTHOR_H
#define EE_AGENTS_PROGRAMMER_AUTHOR_H

#include "agents/programmer/program.h"

/* Starts zeroed but for the first three members. What they point to outlives it. */
typedef struct ee_author {
    const json_t *entry;
    const ee_agent_setup *setup;
    int64_t request_limit; /* of programs in an episode, and of model calls */

    json_t *script; /* the programs in order, or NULL with a model */

    /* This episode's. */
    uint64_t seed;
    json_t *messages;
    ee_buffer news; /* what the model has not been told yet */
    int64_t calls, input_tokens, output_tokens, charged_tokens;
} ee_author;

/* Reads the script's files, if there are any. */
ee_status ee_author_open(ee_author *author);
void ee_author_close(ee_author *author);

/* A new object of SHA-256 hashes: of the script as it now lies on disk, or of the policy. */
ee_status ee_author_hashes(const ee_author *author, json_t **out);

ee_status ee_author_begin(ee_author *author, uint64_t seed);

/* Gives the next program as a new string. If there is none, it says why in *reason, a static code,
 * and leaves *source NULL. */
ee_status ee_author_write(ee_author *author, json_t **source, const char **reason,
                          ee_program_setup *shared);

/* Tells it how its last program ended. */
void ee_author_hear(ee_author *author, const ee_model_program *program);

#endif
