/* SIM-3's trials: all that it does besides playing episodes. Each function adds to an object what
 * it observed, as a short text under the trial's name. What is due is in expected.c. */
#ifndef EE_STUDIES_SIM3_TRIALS_H
#define EE_STUDIES_SIM3_TRIALS_H

#include "protocol/study.h"
#include "worlds/room/drop.h"

typedef struct ee_sim3_trials {
    json_t *observed;
    const ee_host *host;
    const json_t *entry; /* of a drop world, for its backend */
    ee_digest protocol;
    const char *scratch; /* an empty private folder */
    const ee_study_context *context;
} ee_sim3_trials;

EE_PRINTF(3, 4)
ee_status ee_sim3_observe(const ee_sim3_trials *trials, const char *trial, const char *format, ...);

/* "ok", or the last error's code. */
static inline const char *ee_sim3_outcome(ee_status status) {
    return status == EE_OK ? "ok" : ee_last_error_code();
}

ee_status ee_sim3_try_packages(const ee_sim3_trials *trials);
ee_status ee_sim3_try_sealing(const ee_sim3_trials *trials);
/* These two may leave the backend in any room. The practice is of a drop world. */
ee_status ee_sim3_try_loader(const ee_sim3_trials *trials, ee_backend *backend);
ee_status ee_sim3_try_runs(const ee_sim3_trials *trials, ee_practice *practice);

#endif
