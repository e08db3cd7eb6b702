/* The relational memory: in how many episodes each act on a thing with certain traits had each
 * outcome. It holds no id. */
#ifndef EE_AGENTS_RELATIONAL_LESSONS_H
#define EE_AGENTS_RELATIONAL_LESSONS_H

#include "agents/board/counts.h"
#include "agents/prober/prober.h"

enum {
    EE_LESSONS_COUNT_LIMIT = 100000000
};

typedef struct ee_lessons {
    ee_memory base;
    uint64_t episodes, deaths; /* what training cost */
    ee_count counts[EE_ACT_COUNT][EE_TRAIT_SETS];
} ee_lessons;

/* Counts past the limit are refused. */
ee_status ee_lessons_add(ee_lessons *lessons, uint8_t traits, ee_act act, ee_outcome outcome,
                         uint32_t times);
ee_status ee_lessons_merge(ee_memory *memory, const ee_memory *other);

/* From the evidence on exactly these traits or, failing that, on those that differ least. */
ee_promise ee_lessons_judge(const ee_lessons *lessons, uint8_t traits, ee_act act);

/* Adds every lesson to a list as by ee_rules_add. */
ee_status ee_lessons_explain(const ee_lessons *lessons, json_t *rules);

/* The memory's `write` gives the file that these read; docs/experiments/memories.md has its format.
 */
ee_status ee_lessons_create(ee_lessons **out);
/* As ee_agent_kind.open_memory. */
ee_status ee_lessons_open(ee_memory **out, const char *path);
/* Fills an empty memory from text that ends in a zero byte. `name` only names the file in an error.
 */
ee_status ee_lessons_read(ee_lessons *lessons, const char *text, size_t size, const char *name);

#endif
