/* Prints the seconds and CPU seconds in which a result's page is drawn, on JOBS threads. */
#include "audit/audit.h"
#include "base/clock.h"
#include "studies/studies.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static ee_status measure(const ee_audit_options *options) {
    EE_AUTO(ee_auditor_close) ee_auditor auditor = {options, ee_studies, .figures_only = true};
    EE_TRY(ee_auditor_check(&auditor));
    EE_AUTO(ee_buffer_free) ee_buffer page = {0};
    const double start = ee_seconds();
    const clock_t cpu_start = clock();
    ee_page_free(&auditor.report.page);
    auditor.report.page = (ee_page){0};
    EE_TRY(ee_report_draw(&auditor.report.page, &auditor.report.result, EE_FILM_BUILT_IN));
    EE_TRY(ee_report_html(&page, &auditor.report));
    printf("%f %f\n", ee_seconds() - start, (double)(clock() - cpu_start) / CLOCKS_PER_SEC);
    return EE_OK;
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: page_time RESULT JOBS\n", stderr);
        return 2;
    }
    const ee_audit_options options = {.folder = words[1],
                                      .jobs = (uint32_t)strtoul(words[2], NULL, 10)};
    if (measure(&options) != EE_OK) {
        fprintf(stderr, "%s\n", ee_last_error_message());
        return 1;
    }
    return 0;
}
