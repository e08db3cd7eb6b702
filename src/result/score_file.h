/* One metric's scores as they are stored, which docs/reference/report.md gives. */
#ifndef EE_RESULT_SCORE_FILE_H
#define EE_RESULT_SCORE_FILE_H

#include "claims/tally.h"

ee_status ee_score_file(json_t **out, const ee_tally *tally, size_t column, bool aggregates);

#endif
