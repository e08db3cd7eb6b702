/* The Study interface: a run of several stages, named by a protocol's "study" entry.
 *
 * A study keeps what it stores under study/ in the result folder. The layers below src/studies
 * know it only through these callbacks. */
#ifndef EE_CONTRACT_STUDY_H
#define EE_CONTRACT_STUDY_H

#include "contract/facts.h"
#include "page/page.h"

struct ee_protocol; /* protocol/protocol.h */
struct ee_cell;     /* protocol/protocol.h */
struct ee_tally;    /* protocol/tally.h */
struct ee_venue;    /* cell/venue.h: the protocol, the host and the result folder */
struct ee_exam;     /* exam/exam.h */
struct ee_forgery;  /* audit/self_test.h */

/* `verify` finds the containers empty, and the hasher started. */
typedef struct ee_study_findings {
    json_t *checks;      /* name: {"state": "pass", "fail" or "not_run", "detail": a sentence} */
    json_t *section;     /* report.json's "study" */
    json_t *labels;      /* words that stand beside the verdict */
    json_t *limitations; /* sentences that join the protocol's */
    ee_hasher evidence;  /* add what was stored, less times and host details */
} ee_study_findings;

typedef struct ee_study {
    const char *name;
    const ee_field *fields; /* all keys of its entry, "name" included */
    int rules;
    const char *const *checks; /* what a claim's "check" may name; NULL ends it */

    /* Plays every cell through ee_exam_play and stores the rest of its evidence. After an
     * interruption it is called again on the same folder, and takes up where it was. */
    ee_status (*conduct)(struct ee_exam *exam);
    /* Only reads evidence. The run calls it for its report, and so does every audit. Evidence
     * that contradicts itself is EE_BAD_EVIDENCE; a result that falls short is a failed check. */
    ee_status (*verify)(ee_study_findings *out, const struct ee_venue *venue,
                        const struct ee_tally *tally);

    /* The rest may be NULL. */

    /* What `verify` has shown, as a line of the audit. */
    const char *audited;
    /* Checks that the parsed protocol suits the study, and adds its files to `inputs`. */
    ee_status (*describe)(json_t *inputs, const struct ee_protocol *protocol);
    /* Members to lay over the arm's entry for one cell, from what was stored; *out may stay NULL.
     * Any thread may call it. Without them, the entry must still open. */
    ee_status (*assign)(json_t **out, const struct ee_venue *venue, const struct ee_cell *cell);
    /* Its part of the page, which follows the claims. It is called after `verify`. */
    ee_status (*page)(ee_page *page, const json_t *section, const struct ee_venue *venue,
                      const struct ee_tally *tally);
    /* Its own edits for the audit's self-test; a row with no name ends them. */
    const struct ee_forgery *forgeries;
    /* The code with which `verify` rejects a changed reply, if the study calls a model. */
    const char *changed_reply;
} ee_study;

#endif
