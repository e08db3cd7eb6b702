/* A child process, with a socket on its standard input and another on its standard output.
 *
 * Each child has a monitor thread, which starts it, collects its standard error, holds it to its
 * limits and reaps it. So any thread may start one, and none outlives this process. One thread
 * uses a child at a time. Outside code is started with ee_sandbox_start, not ee_child_start. */
#ifndef EE_PROCESS_CHILD_H
#define EE_PROCESS_CHILD_H

#include "base/files.h"
#include "base/stopwatch.h"
#include "contract/agent.h"

/* The child is at fault. The message ends with the tail of its standard error. The codes:
 *   child_crashed     a signal or a status other than 0 ended it, or it reported an error
 *   child_exited      it ended with status 0, or closed its output, while an answer was due
 *   child_timeout     child_bad_answer   child_line_too_long
 *   child_memory      child_cpu   child_processes   child_threads   child_scratch
 *   child_output      (its limits) */
#define EE_CHILD_FAILED EE_AGENT_FAILED

typedef struct ee_child ee_child;

/* Starts one of our own programs, or a tool, with no sandbox and with our environment. PATH is
 * searched. Failing that it is EE_LACKING (program_missing). Only the latest 64 KiB or so of its
 * standard error are kept. `stop` is as in ee_host, and may be NULL. */
ee_status ee_child_start(ee_child **out, const char *const *command, const _Atomic bool *stop);

/* Kills whatever still runs, and returns once all of it has ended. */
void ee_child_close(ee_child **child);

/* The child's time: that of ee_seconds(), less what the stopwatch of ee_child_excuse has counted.
 * That outlives the child. */
double ee_child_time(const ee_child *child);
void ee_child_excuse(ee_child *child, ee_stopwatch *excused);

/* The socket that listens on the "port" of the child's sandbox, which the caller then owns. */
int ee_child_take_listener(ee_child *child);

/* Deadlines are in the child's time. A child that fails in one of these calls is ended. */
ee_status ee_child_write(ee_child *child, const void *bytes, size_t size, double deadline);

/* The next line, without its line feed. It ends in a zero byte and lasts until the next read. */
ee_status ee_child_read_line(ee_child *child, char **line, size_t *size, size_t limit,
                             double deadline);

/* The next `size` bytes, which last until the next read. They stay unread until ee_child_skip. */
ee_status ee_child_peek(ee_child *child, const char **bytes, size_t size, double deadline);
void ee_child_skip(ee_child *child, size_t size);

/* Closes the child's input and waits for its end, which fails unless the status is 0. Unless it is
 * NULL, `rest` gains what remained of its standard output, up to `limit` bytes. */
ee_status ee_child_finish(ee_child *child, ee_buffer *rest, size_t limit, double deadline);

/* Ends the child and fails with EE_CHILD_FAILED, this code and message, and its last output. */
EE_PRINTF(3, 4)
ee_status ee_child_fail(ee_child *child, const char *code, const char *format, ...);

/* Yields `status`, except that EE_CHILD_FAILED becomes `as`, and its code child_X becomes
 * PARTY_X: ee_child_blame(status, "backend", EE_LACKING) may give backend_crashed. */
ee_status ee_child_blame(ee_status status, const char *party, ee_status as);

/* Adds to `out`, unless that is NULL, what the child has written to its standard error since the
 * last call. The count against its output limit starts again. */
void ee_child_take_output(ee_child *child, ee_buffer *out);

typedef struct ee_child_usage {
    bool ended;         /* it and all that it started */
    int status;         /* once ended: its exit status, or 128 plus the signal */
    double cpu_seconds; /* once ended */
    uint64_t peak_kib;  /* the most resident memory seen in its first process; ask before it ends */
} ee_child_usage;

ee_child_usage ee_child_usage_of(ee_child *child);

/* The limits in force on a sandboxed child, or NULL. The child owns the object. */
const json_t *ee_child_limits(const ee_child *child);

/* Our number for the child's first process; in a sandbox, for the command. */
int ee_child_pid(const ee_child *child);

/* Keeps this thread and the child on one core while they take turns, since waking a sleeping core
 * costs several short exchanges. Children that the thread starts meanwhile stay there for good. It
 * is only a hint. Closing the child also unpins it, and so does ee_child_unpin, which takes NULL.
 */
void ee_child_pin(ee_child *child);
void ee_child_unpin(ee_child *child);

/* The same for outside code, which may want the other cores. Call it before each exchange. While
 * those are quick and the sandbox has only ever had one thread, it shares this thread's core, which
 * no other run on the machine gets. Starting or closing any child frees the thread. */
void ee_child_keep_near(ee_child *child);

/* Finds an executable file as a shell would. False if there is none. */
bool ee_program_find(ee_path *out, const char *name);

#endif
