/* report.html: a result for a reader. It follows from the evidence alone, and runs no outside code
 * unless asked, so that any audit can draw it again. */
#ifndef EE_REPORT_RESULT_PAGE_H
#define EE_REPORT_RESULT_PAGE_H

#include "page/formats.h"
#include "protocol/tally.h"
#include "report/custody.h"

#define EE_PAGE_FILE "report.html"

/* The worlds that replays may open. */
typedef enum ee_filming {
    EE_FILM_BUILT_IN, /* as on the stored page */
    EE_FILM_ALL,
    EE_FILM_NONE
} ee_filming;

/* All is borrowed. */
typedef struct ee_page_source {
    const json_t *report;
    const ee_tally *tally;
    ee_venue *venue;
    const ee_custody *custody;
    ee_filming filming;
} ee_page_source;

/* Fills a zeroed page, and ends it. */
ee_status ee_result_draw(ee_page *out, const ee_page_source *result);
ee_status ee_result_html(ee_buffer *out, const ee_page_source *result);

#endif
