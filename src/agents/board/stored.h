/* What the files and the rules of all memories of boards have in common. */
#ifndef EE_AGENTS_BOARD_STORED_H
#define EE_AGENTS_BOARD_STORED_H

#include "agents/board/counts.h"
#include "contract/agent.h"

/* As ee_fields_check, for what a program wrote: no note may pass, since no hash covers it. */
ee_status ee_stored_check(const json_t *object, const ee_field *fields);

/* Refuses (EE_BAD_EVIDENCE) a member that is not the digest in lowercase hex. */
ee_status ee_stored_check_digest(const json_t *object, const char *key, const ee_digest *digest,
                                 const char *code);

/* The `write_as` of a memory whose one format is JSON. */
ee_status ee_stored_write_json(const ee_memory *memory, ee_buffer *out, const char *path);

/* The outcomes that occurred, by name. */
json_t *ee_count_json(const ee_count *count);

/* Adds {"rule", "evidence"} to a list. The rule reads "Entering THING: VERDICT". */
ee_status ee_rules_add(json_t *rules, ee_act act, const char *thing, const char *verdict,
                       const ee_count *count);

/* Such as "it blocks or does nothing". */
extern const char *const ee_outcome_phrases[EE_OUTCOME_UNKNOWN + 1];

#endif
