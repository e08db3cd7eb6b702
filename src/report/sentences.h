/* A judged requirement of report.json in plain words. */
#ifndef EE_REPORT_SENTENCES_H
#define EE_REPORT_SENTENCES_H

#include "base/json.h"

/* What was required, such as "return of mine is greater than chance". */
void ee_say_requirement(ee_buffer *out, const json_t *requirement);

/* What was measured. */
void ee_say_figures(ee_buffer *out, const json_t *requirement, double alpha);

#endif
