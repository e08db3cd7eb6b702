/* Memory files: the explorer's role memory (.jsonl or .wsp) and the relational one (.json).
 * A path's extension names its format; docs/experiments/memories.md describes them. */
#ifndef ECHOEXAM_MEMORY_H
#define ECHOEXAM_MEMORY_H

#include "echoexam/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ee_memory ee_memory;

/* Reads a file and checks all of it. One of the wrong shape is EE_BAD_INPUT, and one whose hashes
 * do not hold is EE_BAD_EVIDENCE. Release the memory with ee_memory_free. */
EE_API ee_status ee_memory_load(ee_memory **out, const char *path);

/* Writes a new file, whole or not at all. It refuses to overwrite one (output_exists), and to use
 * a format that cannot hold the memory (memory_kind, memory_thresholds, memory_too_large). */
EE_API ee_status ee_memory_save(const ee_memory *memory, const char *path);

/* Adds the evidence of another memory of the same kind. If the two are refused as a pair
 * (memory_kind, memory_thresholds, memory_too_large), free `memory`: it may be half merged. */
EE_API ee_status ee_memory_merge(ee_memory *memory, const ee_memory *more);

/* A JSON object with the memory's kind, head, size and rules. The caller frees the text. */
EE_API ee_status ee_memory_describe(char **out, const ee_memory *memory);

/* NULL is fine. */
EE_API void ee_memory_free(ee_memory *memory);

#ifdef __cplusplus
}
#endif

#endif
