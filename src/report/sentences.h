/* A judged requirement of report.json in plain words. */
#ifndef EE_REPORT_SENTENCES_H
#define EE_REPORT_SENTENCES_H

#include "base/json.h"

/* What was required, such as "return of mine is greater than chance". */
void ee_say_requirement(ee_buffer *out, const json_t *requirement);
/* How that ends: " on a, b", or nothing for NULL, which stands for all worlds. */
void ee_say_worlds(ee_buffer *out, const json_t *worlds);

/* What was measured. */
void ee_say_figures(ee_buffer *out, const json_t *requirement, double alpha);

/* One end of a judged test's interval, which may be infinite. */
double ee_interval_end(const json_t *test, size_t side);

#endif
