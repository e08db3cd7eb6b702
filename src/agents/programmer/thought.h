/* thought.jsonl: the factual log of one episode, a line for each event. See
 * docs/experiments/echo.md. */
#ifndef EE_AGENTS_PROGRAMMER_THOUGHT_H
#define EE_AGENTS_PROGRAMMER_THOUGHT_H

#include "agents/programmer/senses.h"
#include "base/files.h"

enum {
    EE_THOUGHT_FORMAT = 1
};

/* Starts zeroed. Until it is opened, events are dropped. */
typedef struct ee_thought {
    ee_draft file;
    int vetoes_in_a_row;
} ee_thought;

/* Replaces the file, which others may read as it grows. */
ee_status ee_thought_open(ee_thought *thought, const char *path);
void ee_thought_close(ee_thought *thought);

/* Each takes over its JSON, and fails if that is NULL. */
ee_status ee_thought_add(ee_thought *thought, const char *event, json_t *members);
ee_status ee_thought_episode(ee_thought *thought, const ee_senses *senses, json_t *members);
ee_status ee_thought_action(ee_thought *thought, ee_arc_action action, const ee_senses *senses,
                            json_t *quotas_left);
/* A long run of vetoes is cut short, so that a loop cannot fill the disk. */
ee_status ee_thought_veto(ee_thought *thought, ee_arc_action action, ee_arc_veto veto);

#endif
