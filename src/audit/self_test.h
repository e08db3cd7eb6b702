/* The audit's self-test: it forges copies of a sound result, with every hash made consistent
 * again, and requires each to be rejected for its own cause. */
#ifndef EE_AUDIT_SELF_TEST_H
#define EE_AUDIT_SELF_TEST_H

#include "audit/audit.h"

typedef struct ee_forger {
    const ee_auditor *clean; /* the audit of the original, which passed */
    const char *folder;      /* the copy */
    const char *expected;    /* the code that must reject it, or "a or b"; an edit may change it */
    const char *skipped;     /* an edit sets it if this result has nothing of its kind to change */
    const ee_study_forgery *of_study; /* the edit, if it is a study's */
} ee_forger;

/* An edit that makes another valid folder passes the audit. It is caught against the clean copy's
 * digests, as --commitment and --key would catch it, under one of these codes. */
#define EE_PROTOCOL_DIFFERS "protocol_differs"
#define EE_LOCK_DIFFERS "lock_differs"
#define EE_EVIDENCE_DIFFERS "evidence_differs"

typedef struct ee_forgery {
    const char *name;
    const char *expected;
    /* `change` gets the copy's JSON file of that name, and then `edit` all of it. Either may be
     * NULL. SHA256SUMS is renewed afterwards. */
    ee_status (*edit)(ee_forger *forger);
    const char *file;
    ee_status (*change)(ee_forger *forger, json_t *document);
} ee_forgery;

/* The edits that apply to every protocol. A row with no name ends them. */
extern const ee_forgery ee_forgeries[];
/* And those for a result with receipts, or with imported scores. */
extern const ee_forgery ee_receipt_forgeries[], ee_score_forgeries[];

/* For edits: changes one of the copy's JSON files. */
ee_status ee_forge_json(ee_forger *forger, const char *name,
                        ee_status (*change)(ee_forger *forger, json_t *document));
/* Writes the seal's commitment and the derived files anew, from the copy's evidence. */
ee_status ee_forge_derived(ee_forger *forger);

/* A list of {"edit", "rejected_as"} or {"edit", "skipped"}. Fails as self_test_failed. */
ee_status ee_self_test(json_t **out, const ee_auditor *clean);

#endif
