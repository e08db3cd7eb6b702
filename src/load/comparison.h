/* The protocol that compares two arms of a file of scores. */
#ifndef EE_LOAD_COMPARISON_H
#define EE_LOAD_COMPARISON_H

#include "base/json.h"

typedef struct ee_comparison {
    const char *scores;
    const char *arm, *than;
    const char *scale;     /* a file, or NULL */
    const json_t *columns; /* as in an arm's entry, or NULL */
} ee_comparison;

/* Its paths are relative to the folder of the scores. Its claim's note says why it has its test. */
ee_status ee_comparison_protocol(json_t **out, const ee_comparison *self);

#endif
