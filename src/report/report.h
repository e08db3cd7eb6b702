/* A result's derived files. The run writes them, and the audit makes them again to compare. */
#ifndef EE_REPORT_REPORT_H
#define EE_REPORT_REPORT_H

#include "report/custody.h"
#include "report/gather.h"
#include "report/result_page.h"

#define EE_CSV_FILE "episodes.csv"
#define EE_REPORT_FILE "report.json"
#define EE_SIGNATURE_FILE "signature.json"

enum {
    EE_REPORT_SIZE_LIMIT = 64 << 20
};

/* report.json, from the evidence in the venue's folder. `tally` starts zeroed, and is left for the
 * page. */
ee_status ee_report_build(json_t **out, ee_tally *tally, const ee_venue *venue,
                          const ee_custody *custody, const ee_csv_sink *csv);

/* Builds it, and writes it, episodes.csv and the page. */
ee_status ee_report_write(json_t **out, ee_venue *venue, const ee_custody *custody);

#endif
