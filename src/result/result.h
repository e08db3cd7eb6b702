/* The one typed result, made from the evidence alone. A run and an audit make it in the same way,
 * and report.json, the page and the terminal's summary are all written from it. */
#ifndef EE_RESULT_RESULT_H
#define EE_RESULT_RESULT_H

#include "claims/claims.h"
#include "result/custody.h"
#include "result/gather.h"
#include "result/ledgers.h"

#define EE_CSV_FILE "episodes.csv"
#define EE_REPORT_FILE "report.json"

enum {
    EE_REPORT_SIZE_LIMIT = 64 << 20
};

/* Starts zeroed. */
typedef struct ee_exam_result {
    /* Borrowed. */
    const ee_protocol *protocol;
    ee_runtime *runtime;
    const ee_custody *custody;

    ee_tally tally;
    ee_gathered episodes;
    ee_ledgers ledgers;
    ee_study_findings study;
    ee_judged_claims claims;

    const ee_grade *grade;
    bool scripted;
    ee_warnings warnings;
    json_t *limitations; /* sentences */
    ee_digest evidence;
} ee_exam_result;

/* From the evidence in the runtime's folder. episodes.csv goes to `csv` on the way. */
ee_status ee_exam_result_make(ee_exam_result *out, ee_runtime *runtime, const ee_custody *custody,
                              const ee_csv_sink *csv);
void ee_exam_result_free(ee_exam_result *result);

/* report.json. */
ee_status ee_exam_result_json(json_t **out, const ee_exam_result *result);

#endif
