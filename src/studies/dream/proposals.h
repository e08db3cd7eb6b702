/* The first half of a cycle: everything from the archive to each arm's policy. It is given nothing
 * of the exam to come. */
#ifndef EE_STUDIES_DREAM_PROPOSALS_H
#define EE_STUDIES_DREAM_PROPOSALS_H

#include "llm/ledger.h"
#include "studies/dream/plan.h"
#include "studies/dream/selection.h"

typedef struct ee_dream_proposers {
    const ee_dream_plan *plan;
    ee_scorer *scorer;
    ee_ledger *ledger;
    const _Atomic bool *stop; /* or NULL */
} ee_dream_proposers;

typedef struct ee_dream_choice {
    ee_policy policies[EE_DREAM_SELECTION_LIMIT]; /* in the order of the plan's selections */
    bool improved;                                /* the first strictly beats the incumbent */
    size_t valid_proposals;
    json_t *document; /* "incumbent", "proposers" and "selected" */
} ee_dream_choice;

/* The caller frees `out`, even after a failure. */
ee_status ee_dream_choose(ee_dream_choice *out, const ee_dream_proposers *proposers,
                          const ee_policy *incumbent, size_t cycle);
void ee_dream_choice_free(ee_dream_choice *choice);

#endif
