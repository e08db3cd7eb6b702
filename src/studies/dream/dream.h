/* The study "dream": cycles in which policies are proposed, selected by replay and promoted by a
 * fresh exam. See docs/dream.md. */
#ifndef EE_STUDIES_DREAM_DREAM_H
#define EE_STUDIES_DREAM_DREAM_H

#include "audit/self_test.h"
#include "contract/study.h"

extern const ee_study ee_dream_study;

/* Its parts. */
extern const char *const ee_dream_checks[];
ee_status ee_dream_verify(ee_study_findings *out, const struct ee_venue *venue,
                          const struct ee_tally *tally);
ee_status ee_dream_page(ee_page *page, const json_t *section, const struct ee_venue *venue,
                        const struct ee_tally *tally);
extern const ee_forgery ee_dream_forgeries[];

#endif
