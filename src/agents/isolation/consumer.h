/* SIM-3's consumer: a command agent that is told the time and nothing else, in the published ticks.
 *
 * When it is at fault, these fail with EE_AGENT_FAILED and ack_timeout, ack_mismatch,
 * unexpected_fields (it refused a tick), or a code of process/child.h with "consumer" for "child".
 */
#ifndef EE_AGENTS_ISOLATION_CONSUMER_H
#define EE_AGENTS_ISOLATION_CONSUMER_H

#include "agents/isolation/decoys.h"
#include "process/wire.h"

/* Starts zeroed. */
typedef struct ee_consumer {
    ee_decoys decoys;
    ee_host host; /* its base is the decoys' folder */
    json_t *command;
    ee_wire wire;
    double ack_seconds;   /* 2 once it has started; the first tick may take the time of a launch */
    ee_hasher transcript; /* of the ticks that were sent */
} ee_consumer;

/* `mode` is one of backends/probe/main.c's. `bubblewrap` is as in ee_sandbox. */
ee_status ee_consumer_start(ee_consumer *consumer, const ee_host *host, const char *mode,
                            const char *bubblewrap);
void ee_consumer_close(ee_consumer *consumer);

/* Replaces `out` with the bytes of a tick. */
void ee_tick_write(ee_buffer *out, uint64_t number, int64_t time_ns);

/* Sends the next tick, or any line in its place, and waits for the acknowledgement. */
ee_status ee_consumer_tick(ee_consumer *consumer, int64_t time_ns);
ee_status ee_consumer_send(ee_consumer *consumer, const char *line, size_t size);

/* Ends the consumer, which then probes. The same probe then runs from a Python agent and, as the
 * control, outside the sandbox. `out`, which has a "host", gains what docs/experiments/sim3.md
 * lists: counts and names, never what was read, so that a failed sandbox does not also put a host's
 * secrets into a result. */
ee_status ee_consumer_findings(json_t *out, ee_consumer *consumer);

#endif
