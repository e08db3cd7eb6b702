/* What the public calls of echoexam/exam.h and Python share with the command. */
#ifndef EE_API_API_H
#define EE_API_API_H

#include "audit/audit.h"

/* The whole audit. *out is set whenever it got as far as looking at the folder, even if it failed.
 */
ee_status ee_audit_document(json_t **out, ee_auditor *auditor);

/* Writes a lock to options->out. The document has its digest and the protocol's. */
ee_status ee_preflight_document(json_t **out, const ee_run_options *options);
/* Makes a seal for the lock in a new folder. */
ee_status ee_seal_lock(const char *folder, const char *lock_path, bool rehearsal,
                       ee_warning *warning, void *user);

#endif
