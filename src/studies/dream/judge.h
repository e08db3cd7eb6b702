/* Reads one arm's exam from its trace. This is the only part of a campaign that holds an agent's
 * hypotheses against the truth. */
#ifndef EE_STUDIES_DREAM_JUDGE_H
#define EE_STUDIES_DREAM_JUDGE_H

#include "studies/dream/selection.h"

/* One arm's exam in one cycle. */
typedef struct ee_dream_arm {
    bool diagnoses; /* it is a diagnoser, with this strategy */
    ee_strategy strategy;
    bool replayed; /* the batch has the recordings that it asks for */

    ee_standing standing;
    /* The cases in which replay gives another answer, other steps or another number of hypotheses
     * than the diagnoser did live. */
    uint32_t differing;
} ee_dream_arm;

/* Fills in the arm's last two members. `batch` is the exam's own. */
ee_status ee_dream_judge(ee_dream_arm *arm, ee_study_context *context, const ee_cell *cell,
                         const ee_archive_batch *batch);

#endif
