/* That a run with "stop_early" ended where its rule says, neither sooner nor later. */
#include "result/stop.h"
#include "audit/audit.h"

/* The first cell of a block has the block's number. */
static bool was_played(const ee_auditor *auditor, size_t block) {
    return ee_path_exists(ee_trace_path(auditor->options->folder, block).text);
}

static ee_status require_block(void *context, size_t block) {
    if (was_played(context, block)) {
        return EE_OK;
    }
    return ee_fail(EE_BAD_EVIDENCE, EE_STOP_MISMATCH,
                   "the run ends after %zu blocks, where its deciding claims do not all hold",
                   block);
}

ee_status ee_audit_stop(ee_auditor *auditor) {
    ee_protocol *protocol = auditor->protocol;
    if (!protocol->stops_early) {
        return EE_OK;
    }
    EE_TRY(ee_stop_find(protocol, auditor->runtime, require_block, auditor));
    if (protocol->blocks < protocol->planned_blocks && was_played(auditor, protocol->blocks)) {
        return ee_fail(EE_BAD_EVIDENCE, EE_STOP_MISMATCH,
                       "the run goes on, though its deciding claims all hold after %zu blocks",
                       protocol->blocks);
    }
    return ee_audit_say(auditor->checks,
                        "stop: the rule ends the run after %zu of at most %zu blocks, as it ended",
                        protocol->blocks, protocol->planned_blocks);
}
