/* A result's tables, figures and scores as files for a paper. */
#ifndef EE_REPORT_EXPORT_H
#define EE_REPORT_EXPORT_H

#include "report/report.h"

/* Makes the folder, which must be new, and adds the name of each file in it to `names`. */
ee_status ee_export(json_t *names, const char *folder, const ee_report *report);

/* A player's episodes of one block in the ARC-AGI-3 games, as the toolkit's EnvironmentScorecard.
 */
ee_status ee_arc_scorecard(json_t **out, const ee_exam_result *result, size_t player, size_t block);

#endif
