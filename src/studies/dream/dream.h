/* The study "dream": cycles in which policies are proposed, selected by replay and promoted by a
 * fresh exam. See docs/experiments/dream.md. */
#ifndef EE_STUDIES_DREAM_DREAM_H
#define EE_STUDIES_DREAM_DREAM_H

#include "protocol/study.h"

extern const ee_study ee_dream_study;

/* Its parts. */
extern const char *const ee_dream_checks[];
ee_status ee_dream_verify(ee_study_findings *out, ee_study_context *context);
ee_status ee_dream_page(ee_page *page, const json_t *section, const char *folder);
extern const ee_study_forgery ee_dream_forgeries[];

#endif
