/* The chance that a claim would hold in a larger or smaller exam, if the pilot is like the truth.
 */
#ifndef EE_CLAIMS_POWER_H
#define EE_CLAIMS_POWER_H

#include "claims/claims.h"

enum {
    EE_POWER_DRAWS = 200
};

/* EE_UNIT_REPLICATE if some test of the claim compares training runs, and otherwise blocks. */
ee_unit ee_power_unit(const ee_claim *claim);

typedef struct ee_power {
    double chance; /* NaN if the pilot has too few units to draw from, or `units` are too many */
    bool exact;    /* otherwise it is the share of EE_POWER_DRAWS draws from the pilot's units */
} ee_power;

/* With so many of the claim's units, in each arm that has them. The same pilot gives the same. */
ee_status ee_claim_power(ee_power *out, const ee_claim *claim, const ee_judging *pilot,
                         size_t units);

#endif
