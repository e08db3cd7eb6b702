/* report.json as text for a terminal. The caller escapes control characters when it prints. */
#ifndef EE_REPORT_SUMMARY_H
#define EE_REPORT_SUMMARY_H

#include "contract/study.h"

/* NULL ends `studies`. */
void ee_summary_write(ee_buffer *out, const json_t *report, const ee_study *const *studies);

/* One line: the verdict, with the grade, the labels and the overrides beside it. */
void ee_summary_verdict(ee_buffer *out, const json_t *report);

#endif
