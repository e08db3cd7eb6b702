/* SIM-3's ten groups, judged from evidence that was already read. */
#ifndef EE_STUDIES_SIM3_GROUPS_H
#define EE_STUDIES_SIM3_GROUPS_H

#include "studies/sim3/runs.h"

/* NULL ends it. */
extern const char *const ee_sim3_groups[];

typedef struct ee_sim3_evidence {
    const ee_sim3_runs *runs;
    const json_t *observed; /* see trials.h */
    ee_digest protocol;
    const char *pinned; /* the evidence hash that the small exam must give */
} ee_sim3_evidence;

/* `groups` gains, under each name, {"state", "cases": {NAME: STATE}}, and `rooms` a row for each
 * room. A state is "pass", "fail" or "not_run"; a case's may go on with ": " and what was seen. */
ee_status ee_sim3_judge(json_t *groups, json_t *rooms, const ee_sim3_evidence *evidence);

/* A trial, and what it must observe. A row with no group ends the table. */
typedef struct ee_sim3_expectation {
    const char *group, *trial, *due;
} ee_sim3_expectation;
extern const ee_sim3_expectation ee_sim3_expectations[];

#define EE_SIM3_REGRESSION_TRIAL "the pinned exam's evidence hash"

#endif
