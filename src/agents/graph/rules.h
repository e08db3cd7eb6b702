/* Remembers what actions did to the cells, to foresee what they will do in other states. A state
 * is known by the exclusive or of its cells' codes, so a foreseen state is never drawn. */
#ifndef EE_AGENTS_GRAPH_RULES_H
#define EE_AGENTS_GRAPH_RULES_H

#include "worlds/arc/view.h"

typedef struct ee_rules ee_rules;

/* Where a rule may apply again. */
typedef enum ee_reach {
    EE_REACH_FIXED,   /* at the same cells, or at the same offset from the cell given */
    EE_REACH_ANYWHERE /* at the one place where it fits */
} ee_reach;

/* Free the result with free(). NULL on failure, with the error set. */
ee_rules *ee_rules_create(void);
void ee_rules_clear(ee_rules *rules);

uint64_t ee_frame_code(const uint8_t *frame);

/* Files the change under `key`, with its cells counted from `origin`. */
void ee_rules_learn(ee_rules *rules, uint64_t key, int origin, const uint8_t *before,
                    const uint8_t *after);

/* A frame, and how many of the rules were tried on it before. Only later ones are tried now. */
typedef struct ee_subject {
    const uint8_t *frame;
    uint32_t rules_tried;
} ee_subject;

uint32_t ee_rules_count(const ee_rules *rules);

/* What the latest fitting rule of `key` would add to the frame's code, or 0 if none fits. */
uint64_t ee_rules_foresee(const ee_rules *rules, uint64_t key, int origin, ee_reach reach,
                          ee_subject subject);

/* Finds what the latest rule of `key` moved, and hashes the cells that it would now run into.
 * Equal settings tend to give equal outcomes, such as a wall. 0 if it is not found. */
uint64_t ee_rules_setting(const ee_rules *rules, uint64_t key, ee_subject subject);

#endif
