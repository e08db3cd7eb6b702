/* The study "sim3", which certifies the laboratory in ten groups. See docs/sim3.md. */
#ifndef EE_STUDIES_SIM3_SIM3_H
#define EE_STUDIES_SIM3_SIM3_H

#include "audit/self_test.h"
#include "contract/study.h"

#define EE_SIM3_TRIALS_FILE "study/trials.json"

extern const ee_study ee_sim3_study;

/* Its parts. */
ee_status ee_sim3_verify(ee_study_findings *out, const struct ee_venue *venue,
                         const struct ee_tally *tally);
ee_status ee_sim3_page(ee_page *page, const json_t *section, const struct ee_venue *venue,
                       const struct ee_tally *tally);
extern const ee_forgery ee_sim3_forgeries[];

#endif
