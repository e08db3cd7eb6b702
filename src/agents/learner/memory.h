/* The learner's memory, and its file. */
#ifndef EE_AGENTS_LEARNER_MEMORY_H
#define EE_AGENTS_LEARNER_MEMORY_H

#include "agents/learner/replay.h"
#include "agents/learner/rules.h"

typedef struct ee_learner_memory {
    ee_memory base;
    uint64_t episodes, steps, deaths;
    ee_rulebook book;
    ee_lexicon lexicon;
    ee_story_archive *archive; /* NULL until it learns. Play never reads it, and no file holds it */
} ee_learner_memory;

ee_status ee_learner_memory_create(ee_learner_memory **out);
/* Into an empty memory. */
ee_status ee_learner_memory_read(ee_learner_memory *memory, const json_t *document);

/* Adds a "rule" with its "evidence" to the list for all that it knows. */
ee_status ee_learner_memory_explain(const ee_learner_memory *memory, json_t *rules);

/* These add a phrase. */
void ee_verb_say(ee_buffer *out, const ee_rulebook *book, int verb);
void ee_marks_say(ee_buffer *out, unsigned marks);
void ee_meaning_say(ee_buffer *out, const ee_rulebook *book, ee_meaning meaning);

/* The names of ee_word_role, then NULL. */
extern const char *const ee_word_roles[EE_MEANS_COUNT + 1];

#endif
