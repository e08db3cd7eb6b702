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
void ee_dream_view(ee_buffer *out, const json_t *section);
ee_status ee_dream_page(ee_page *page, const json_t *section, const struct ee_venue *venue,
                        const struct ee_tally *tally);
extern const ee_forgery ee_dream_forgeries[];

/* The words that both views use for a cycle's end, a path of the ceiling and a kind of cost. */
const char *ee_dream_outcome(const json_t *cycle);
ee_path ee_dream_path_name(const json_t *path);
const char *ee_dream_cost_name(const json_t *section, const char *kind);

#endif
