/* The role memory's two file formats, both those of the ECHO project; docs/experiments/memories.md
 * has them. A file of the wrong shape is EE_BAD_INPUT; one whose hashes do not hold is
 * EE_BAD_EVIDENCE. Readers fill an empty memory, and `name` only names the file in an error. */
#ifndef EE_AGENTS_EXPLORER_FILES_H
#define EE_AGENTS_EXPLORER_FILES_H

#include "agents/explorer/roles.h"

/* As ee_agent_kind.open_memory. A path that ends in .wsp is read as one, .json is refused, and any
 * other is JSONL. */
ee_status ee_roles_open(ee_memory **out, const char *path);

/* The memory's `write` gives JSONL. */
ee_status ee_jsonl_read(ee_roles *roles, const char *text, size_t size, const char *name);

ee_status ee_wsp_read(ee_roles *roles, const void *bytes, size_t size, const char *name);
ee_status ee_wsp_write(const ee_roles *roles, ee_buffer *out);

/* Checks a stored row against the head so far, and learns it. */
ee_status ee_roles_replay(ee_roles *roles, const json_t *row);

/* Adds every key to a list as by ee_rules_add: roles, then identities. */
ee_status ee_roles_explain(const ee_roles *roles, json_t *rules);

#endif
