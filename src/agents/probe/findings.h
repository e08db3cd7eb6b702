/* What the evaluator makes of a probe's report. It keeps counts and names, never what was read, so
 * that a failed sandbox does not also put a host's secrets into a result. */
#ifndef EE_AGENTS_PROBE_FINDINGS_H
#define EE_AGENTS_PROBE_FINDINGS_H

#include "agents/probe/decoys.h"
#include "contract/facts.h"

/* Ends the sandboxed probe that was started with `command`, then runs the control outside the
 * sandbox. Adds "received_sha256", "reached", "canaries_seen", "sight" and "control" to `out`. */
struct ee_child;
ee_status ee_probe_findings(json_t *out, struct ee_child *probe, const char *const *command,
                            const ee_decoys *decoys, const ee_host *host);

#endif
