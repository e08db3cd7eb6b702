/* What the tests share. */
#ifndef EE_CLAIMS_TEST_H
#define EE_CLAIMS_TEST_H

#include "claims/sides.h"

extern const ee_field ee_test_fields[];

/* For `check`: sets the unit, and refuses what no test can show. */
ee_status ee_test_check(ee_requirement *self, const ee_protocol *protocol, ee_unit usual);

/* For `judge`: words the requirement, and measures both arms. */
ee_status ee_test_measure(ee_sides *out, ee_judgement *judgement, const ee_judging *judging);

/* What a test gave on totals whose effect is above 0 where the claim is true. */
typedef struct ee_test_outcome {
    ee_test_result result;
    double episodes;       /* what a total is divided by, to speak of one episode */
    size_t units, repeats; /* that counted, and that only repeated those */
} ee_test_outcome;

/* For `judge`: gives the judgement its `test`, its figures and its sentence. */
ee_status ee_test_report(ee_judgement *out, const ee_sides *sides, const ee_test_outcome *outcome);

/* Adds what Holm's procedure made of it. */
void ee_test_conclude(ee_judgement *out, double alpha);

#endif
