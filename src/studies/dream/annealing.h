/* The model-free proposer of open policies: simulated annealing over lists of probes. It sees only
 * scores on the archive, and is all integer arithmetic, so an audit gets the same proposal. */
#ifndef EE_STUDIES_DREAM_ANNEALING_H
#define EE_STUDIES_DREAM_ANNEALING_H

#include "studies/dream/selection.h"

/* Tries `tries` changes from `start`, and gives the policy with the best score that it met. It ends
 * with EE_INTERRUPTED once `stop`, which may be NULL, is set. */
ee_status ee_anneal(ee_policy *out, ee_scorer *scorer, const ee_policy *start, uint64_t seed,
                    uint32_t tries, const _Atomic bool *stop);

#endif
