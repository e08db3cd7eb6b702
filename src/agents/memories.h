/* Memory files of every kind. echoexam/memory.h has the rest. */
#ifndef EE_AGENTS_MEMORIES_H
#define EE_AGENTS_MEMORIES_H

#include "contract/agent.h"
#include "echoexam/memory.h"

/* The memory's kind, head and size, and "rules" if asked: each a "rule" with its "evidence". */
ee_status ee_memory_summary(json_t **out, const ee_memory *memory, bool with_rules);

#endif
