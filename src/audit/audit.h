/* Rebuilding a result from its evidence. The folder is hostile input, and is never written to. */
#ifndef EE_AUDIT_AUDIT_H
#define EE_AUDIT_AUDIT_H

#include "evidence/sums.h"
#include "report/report.h"

#define EE_STOP_MISMATCH "stop_mismatch"

/* Starts zeroed but for its first five members. */
typedef struct ee_auditor {
    const ee_audit_options *options;
    const ee_study *const *studies;
    bool figures_only;  /* for `echoexam report`: no episode is replayed, and no page compared */
    ee_filming filming; /* for the same; any but the stored page's is not compared either */
    bool forged;        /* a copy of the self-test's, whose worlds have had their trial */

    ee_sums sums;
    ee_protocol *protocol;
    ee_custody custody;
    ee_runtime *runtime;
    ee_path base;
    bool rules_changed; /* so nothing is replayed */
    ee_error rules_error;
    bool unseeded[EE_WORLD_LIMIT]; /* in a trial, its episodes did not follow from their seeds */
    bool in_order_only;            /* some world is so */

    _Atomic uint64_t replayed, rerun; /* episodes */
    json_t *checks;                   /* a sentence for each check that has passed */
    json_t *notes;                    /* and for each thing that was not checked */
    ee_report report;                 /* as it was rebuilt */
} ee_auditor;

void ee_auditor_close(ee_auditor *auditor);

/* Makes every check that the options ask for, but the self-test. */
ee_status ee_auditor_check(ee_auditor *auditor);

/* The audit's own document, from wherever it got to. `status` is what the checks gave. */
ee_status ee_auditor_document(json_t **out, const ee_auditor *auditor, ee_status status);

/* The parts of ee_auditor_check, in its order. */
ee_status ee_audit_custody(ee_auditor *auditor);
ee_status ee_audit_stop(ee_auditor *auditor);
ee_status ee_audit_layout(const ee_auditor *auditor);
ee_status ee_audit_inputs(ee_auditor *auditor);
ee_status ee_audit_replay(ee_auditor *auditor);
ee_status ee_audit_figures(ee_auditor *auditor);

/* Whether the lock names another build than this, which may word its files in another way. */
bool ee_audit_other_build(const ee_auditor *auditor);

/* Whether this audit replays the cell's world, and whether it also reruns its agent. */
bool ee_audit_replays(const ee_auditor *auditor, const ee_cell *cell);
bool ee_audit_reruns(const ee_auditor *auditor, const ee_cell *cell);

/* Adds a sentence to `checks` or `notes`. */
EE_PRINTF(2, 3) ee_status ee_audit_say(json_t *list, const char *format, ...);

#endif
