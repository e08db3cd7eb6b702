/* The study "sim3", which certifies the laboratory in ten groups. See docs/experiments/sim3.md. */
#ifndef EE_STUDIES_SIM3_SIM3_H
#define EE_STUDIES_SIM3_SIM3_H

#include "protocol/study.h"

#define EE_SIM3_TRIALS_FILE "study/trials.json"

extern const ee_study ee_sim3_study;

/* Its parts. */
ee_status ee_sim3_verify(ee_study_findings *out, ee_study_context *context);
ee_status ee_sim3_page(ee_page *page, const json_t *section, const char *folder);
extern const ee_study_forgery ee_sim3_forgeries[];

#endif
