/* A result with its derived files. The run writes them, and the audit makes them again to compare.
 * The page follows from the evidence alone, and runs no outside code unless asked. */
#ifndef EE_REPORT_REPORT_H
#define EE_REPORT_REPORT_H

#include "page/formats.h"
#include "result/result.h"

#define EE_PAGE_FILE "report.html"
#define EE_SIGNATURE_FILE "signature.json"

/* The worlds that the page's replays may open. */
typedef enum ee_filming {
    EE_FILM_BUILT_IN, /* as on the stored page */
    EE_FILM_ALL,
    EE_FILM_NONE
} ee_filming;

/* Starts zeroed. */
typedef struct ee_report {
    ee_exam_result result;
    json_t *document; /* report.json */
    ee_page page;     /* ended */
} ee_report;

/* From the evidence in the runtime's folder. */
ee_status ee_report_make(ee_report *out, ee_runtime *runtime, const ee_custody *custody,
                         const ee_csv_sink *csv, ee_filming filming);
/* Makes it, and writes episodes.csv, the page and report.json. */
ee_status ee_report_write(ee_report *out, ee_runtime *runtime, const ee_custody *custody);
void ee_report_free(ee_report *report);

/* Fills a zeroed page, and ends it. */
ee_status ee_report_draw(ee_page *page, const ee_exam_result *result, ee_filming filming);
ee_status ee_report_html(ee_buffer *out, const ee_report *report);

#endif
