/* The hidden side of the body world: which body and condition a case has. No agent includes it. */
#ifndef EE_WORLDS_BODY_CASES_H
#define EE_WORLDS_BODY_CASES_H

#include "base/json.h"
#include "worlds/body/equations.h"

typedef struct ee_body_case {
    uint8_t initial[EE_CHANNELS];
    uint8_t condition;
} ee_body_case;

typedef struct ee_body_cases {
    ee_body_case *items;
    size_t count;
} ee_body_cases;

/* Lists the cases of a checked entry: each of its "bodies" (by default the whole domain), less
 * those in "except", under the twenty conditions; in that order unless it has "shuffle". The caller
 * frees `out`, even after a failure. */
ee_status ee_body_cases_list(ee_body_cases *out, const json_t *entry);
void ee_body_cases_free(ee_body_cases *cases);

#endif
