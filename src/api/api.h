/* What the public calls of echoexam/exam.h share with the command. */
#ifndef EE_API_API_H
#define EE_API_API_H

#include "audit/audit.h"

/* The whole audit. *out is set whenever it got as far as looking at the folder, even if it failed.
 */
ee_status ee_audit_document(json_t **out, ee_auditor *auditor);

#endif
