/* SIM-3's consumer: a sandboxed program that is told the time and nothing else.
 *
 * When it is at fault, these fail with EE_AGENT_FAILED and ack_timeout, ack_mismatch,
 * unexpected_fields (it refused a tick), or a code of process/child.h with "consumer" for "child".
 */
#ifndef EE_AGENTS_PROBE_CONSUMER_H
#define EE_AGENTS_PROBE_CONSUMER_H

#include "process/sandbox.h"
#include "process/wire.h"

#define EE_CONSUMER_PROGRAM EE_SANDBOX_FOLDER "/probe"

/* Starts zeroed. */
typedef struct ee_consumer {
    ee_wire wire;
    double ack_seconds;   /* 2 once it has started; the first tick may take the 60 of a launch */
    ee_hasher transcript; /* of the ticks that were sent */
    ee_buffer line;
} ee_consumer;

/* `command` is EE_CONSUMER_PROGRAM and its arguments (backends/probe/main.c). `bubblewrap` is as
 * in ee_sandbox. */
ee_status ee_consumer_start(ee_consumer *consumer, const ee_host *host, const char *const *command,
                            const char *bubblewrap);
void ee_consumer_close(ee_consumer *consumer);

/* Replaces `out` with the bytes of a tick. */
void ee_tick_write(ee_buffer *out, uint64_t number, int64_t time_ns);

/* Sends the next tick, or any line in its place, and waits for the acknowledgement. */
ee_status ee_consumer_tick(ee_consumer *consumer, int64_t time_ns);
ee_status ee_consumer_send(ee_consumer *consumer, const char *line, size_t size);

/* Waits for the end of a probe, in a sandbox or not. `text` gains its report as it was printed. */
ee_status ee_probe_finish(json_t **report, ee_buffer *text, ee_child *probe);

#endif
