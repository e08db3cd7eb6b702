/* A world's "scale": the returns that count as 0 and as 1 in aggregates, such as a random player's
 * and a human's. No episode and no claim depends on it. */
#ifndef EE_WORLDS_SCALE_H
#define EE_WORLDS_SCALE_H

#include "base/json.h"

typedef struct ee_scale {
    double zero, one;
} ee_scale;

/* Of a world's entry, which need not have one. */
ee_status ee_scale_check(const json_t *entry);
/* False if the checked entry has none. */
bool ee_scale_of(ee_scale *out, const json_t *entry);

#endif
