/* Opens every world and agent before anything is written, so that what cannot start stops the run
 * at once. */
#ifndef EE_CELL_REHEARSAL_H
#define EE_CELL_REHEARSAL_H

#include "cell/runtime.h"

/* Each does all that the one before it does. */
typedef enum ee_rehearsal_depth {
    EE_REHEARSE_STARTS,   /* every world and agent starts once */
    EE_REHEARSE_TRIALS,   /* users' worlds have their trial; see cell/trial.h */
    EE_REHEARSE_PAIRS,    /* every agent starts in every world and, under a seal, takes a step */
    EE_REHEARSE_ANYWHERE, /* what this machine lacks is only a warning */
} ee_rehearsal_depth;

/* Starts zeroed. */
typedef struct ee_rehearsal {
    json_t *environments; /* "worlds" and "arms", with what each reports for the lock */
    json_t *limits;       /* those in force, for each sandboxed arm */
    json_t *seed_bits;    /* for each world that takes only narrower seeds than a seal gives */
} ee_rehearsal;

/* Where the runtime has `seed_bits` already, they are tried and not searched for. */
ee_status ee_rehearse(ee_rehearsal *out, ee_runtime *runtime, ee_rehearsal_depth depth);
void ee_rehearsal_free(ee_rehearsal *rehearsal);

#endif
