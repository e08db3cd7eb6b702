/* The public calls of echoexam/exam.h with their results as JSON, which the command uses too. */
#ifndef EE_API_API_H
#define EE_API_API_H

#include "base/json.h"
#include "echoexam/exam.h"

ee_status ee_run_document(json_t **out, const ee_run_options *options);
/* *out is set whenever the audit got as far as looking at the folder, even if it failed. */
ee_status ee_audit_document(json_t **out, const ee_audit_options *options);

ee_verdict ee_verdict_of(const json_t *document);

#endif
