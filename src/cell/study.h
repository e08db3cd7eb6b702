/* The engine's side of protocol/study.h. */
#ifndef EE_CELL_STUDY_H
#define EE_CELL_STUDY_H

#include "cell/calls.h"

/* Starts zeroed. To conduct a study, the exam fills in `play` and `run` after it is opened. */
typedef struct ee_study_service {
    ee_study_context context;
    ee_runtime *runtime;
    ee_calls calls;
} ee_study_service;

ee_status ee_study_service_open(ee_study_service *service, const ee_runtime *runtime,
                                const json_t *lock);
void ee_study_service_close(ee_study_service *service);

/* Does nothing if the protocol has no study. */
ee_status ee_study_verify(ee_study_findings *out, const ee_runtime *runtime, const json_t *lock);

ee_status ee_practice_open(ee_practice **out, const ee_world_kind *kind, const json_t *entry,
                           const ee_host *host);

#endif
