/* Reads one arm's exam from its trace. This is the only part of a campaign that holds an agent's
 * hypotheses against the truth. */
#ifndef EE_STUDIES_DREAM_JUDGE_H
#define EE_STUDIES_DREAM_JUDGE_H

#include "cell/venue.h"
#include "studies/dream/selection.h"

ee_status ee_dream_judge(ee_standing *out, const ee_venue *venue, const ee_cell *cell);

/* Counts the cases in which replay over the exam's own batch gives another answer, other steps or
 * another number of hypotheses than the diagnoser did live. */
ee_status ee_dream_compare_replay(uint32_t *differing, const ee_venue *venue, const ee_cell *cell,
                                  const ee_archive_batch *batch, const ee_strategy *strategy);

#endif
