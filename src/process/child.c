#include "base/clock.h"
#include "base/text.h"
#include "process/cgroup.h"
#include "process/descriptors.h"
#include "process/monitor.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TAIL_SIZE = 2000,
    STACK_MILLISECONDS = 200,
    SUSPENDED_MILLISECONDS = 500,
    READ_SIZE = 1 << 16
};

bool ee_program_find(ee_path *out, const char *name) {
    const char *folders = strchr(name, '/') ? "" : getenv("PATH");
    folders = folders ? folders : "/usr/bin:/bin";
    do {
        const int length = (int)strcspn(folders, ":");
        *out = ee_path_join(ee_path_of("%.*s", length, folders).text, name);
        struct stat facts;
        if (stat(out->text, &facts) == 0 && S_ISREG(facts.st_mode) && !access(out->text, X_OK)) {
            return true;
        }
        folders += length;
    } while (*folders++);
    return false;
}

ee_child *ee_child_new(const _Atomic bool *stop) {
    ee_core_give_back();
    ee_child *child = ee_alloc(1, sizeof *child);
    if (child) {
        child->input = child->output = child->errors = child->launcher_status = -1;
        child->listener = child->core = -1;
        child->watch = (ee_watch){-1, -1};
        child->guard = EE_GUARD_NONE;
        child->stop = stop;
        pthread_condattr_t monotonic;
        pthread_condattr_init(&monotonic);
        pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
        pthread_cond_init(&child->changed, &monotonic);
        pthread_mutex_init(&child->lock, NULL);
    }
    return child;
}

void ee_child_close(ee_child **child) {
    ee_child *self = *child;
    if (!self) {
        return;
    }
    ee_child_unpin(self);
    ee_core_give_back();
    ee_monitor_end(self);
    ee_close(&self->input);
    ee_close(&self->output);
    ee_close(&self->errors);
    ee_close(&self->launcher_status);
    ee_close(&self->listener);
    ee_watch_close(&self->watch);
    ee_guard_close(&self->guard);
    ee_cgroup_remove(&self->cgroup);
    ee_buffer_free(&self->received);
    ee_buffer_free(&self->error_text);
    json_decref(self->account);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
    *child = NULL;
}

typedef struct program {
    ee_path path;
    const char *const *command;
} program;

static void execute(const void *context, pid_t parent) {
    const program *self = context;
    ee_launch_follow(parent);
    execv(self->path.text, (char *const *)self->command);
    ee_launch_fail("run", self->path.text);
}

ee_status ee_child_start(ee_child **out, const char *const *command, const _Atomic bool *stop) {
    program found = {.command = command};
    if (!ee_program_find(&found.path, command[0])) {
        return ee_fail(EE_LACKING, "program_missing",
                       "there is no program %s; install it, or mend its path", command[0]);
    }
    EE_AUTO(ee_child_close) ee_child *child = ee_child_new(stop);
    if (!child) {
        return EE_LACKING;
    }
    EE_TRY(ee_monitor_start(child, &(ee_launch){.execute = execute, .context = &found}));
    *out = child;
    child = NULL;
    return EE_OK;
}

static void record_breach(const ee_child *child, ee_breach breach) {
    const ee_limits *limits = &child->limits;
    const struct {
        const char *code, *deed, *key;
        uint64_t limit;
    } breaches[] = {
        [EE_BREACH_MEMORY] = {"child_memory", "used too much memory", "memory_mib",
                              limits->memory_mib},
        [EE_BREACH_CPU] = {"child_cpu", "used too much processor time", "cpu_seconds",
                           limits->cpu_seconds},
        [EE_BREACH_PROCESSES] = {"child_processes", "started too many processes", "processes",
                                 limits->processes},
        [EE_BREACH_THREADS] = {"child_threads", "started too many threads", "threads",
                               limits->threads},
        [EE_BREACH_SCRATCH] = {"child_scratch", "filled its scratch folder with bytes or files",
                               "scratch_mib", limits->scratch_mib},
        [EE_BREACH_OUTPUT] = {"child_output", "printed too much", "output_kib", limits->output_kib},
    };
    ee_error_set(breaches[breach].code, "it %s; its limits.%s is %" PRIu64, breaches[breach].deed,
                 breaches[breach].key, breaches[breach].limit);
}

/* Where the kernel refuses something, all that we learn is what the child then says. */
static void suggest_limit(const ee_child *child, const char *message) {
    static const char *const signs[][2] = {
        {"threads", "start new thread"},   {"threads", "pthread_create"},
        {"threads", "thread creation"},    {"threads", "create thread"},
        {"threads", "spawn thread"},       {"threads", "Resource temporarily unavailable"},
        {"processes", "cannot fork"},      {"processes", "fork: "},
        {"memory_mib", "allocate memory"}, {"memory_mib", "memory allocation"},
        {"memory_mib", "bad_alloc"},       {"memory_mib", "MemoryError"},
        {"memory_mib", "failed to map"},   {"memory_mib", "memory exhausted"},
        {"memory_mib", "out of memory"},   {"scratch_mib", "No space left"},
    };
    const char *output = ee_buffer_string(&child->error_text);
    for (size_t i = 0; i < EE_COUNT(signs); i++) {
        const char *key = signs[i][0];
        const bool held = child->bounds_address_space || strcmp(key, "memory_mib") != 0;
        if (held && (strcasestr(message, signs[i][1]) || strcasestr(output, signs[i][1]))) {
            /* Each thread's stack takes address space. */
            const bool stacks = child->bounds_address_space && strcmp(key, "threads") == 0;
            ee_error_prefix("it seems to have met its limits.%s of %" PRId64 "%s: ", key,
                            ee_json_int(child->account, key, 0),
                            stacks ? ", or its limits.memory_mib" : "");
            return;
        }
    }
}

static void append_tail(const ee_buffer *text) {
    size_t end = text->size;
    while (end && text->data[end - 1] == '\n') {
        end--;
    }
    const size_t first = end > TAIL_SIZE ? end - TAIL_SIZE : 0;
    if (end) {
        EE_AUTO(ee_buffer_free) ee_buffer tail = {0};
        ee_text_printable(&tail, text->data + first, end - first, true);
        ee_error_append("\nIts last output:\n%s%s", first ? "..." : "", ee_buffer_string(&tail));
    }
}

ee_status ee_child_fail(ee_child *child, const char *code, const char *format, ...) {
    ee_monitor_end(child);
    char message[sizeof ee_last_error()->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const bool crashed = child->account && strcmp(code, "child_crashed") == 0;
    /* A limit that we enforced is the cause of whatever else went wrong. */
    if (child->breach) {
        record_breach(child, child->breach);
    } else if (crashed && ee_watch_scratch_full(&child->watch)) {
        record_breach(child, EE_BREACH_SCRATCH);
        ee_error_append("; %s", message);
    } else {
        ee_error_set(code, "%s", message);
        if (crashed) {
            suggest_limit(child, message);
        }
    }
    append_tail(&child->error_text);
    return EE_CHILD_FAILED;
}

ee_status ee_child_blame(ee_status status, const char *party, ee_status as) {
    if (status != EE_CHILD_FAILED) {
        return status;
    }
    ee_error *error = ee_last_error();
    if (strncmp(error->code, "child_", 6) == 0) {
        char rest[sizeof error->code];
        snprintf(rest, sizeof rest, "%s", error->code + 6);
        snprintf(error->code, sizeof error->code, "%.15s_%.31s", party, rest);
    }
    return as;
}

/* A scheduler or a shutdown signals every process of a job, and the child may hear of it before we
 * do. That is no failure of the child's, so such an end is given a moment to prove an interruption.
 */
static bool ended_with_us(const ee_child *child) {
    const int number = child->usage.status - 128;
    if (!child->stop || child->breach ||
        (number != SIGTERM && number != SIGINT && number != SIGHUP && number != SIGKILL)) {
        return false;
    }
    for (const double deadline = ee_seconds() + 1; !*child->stop && ee_seconds() < deadline;) {
        poll(NULL, 0, 10);
    }
    return *child->stop;
}

static ee_status fail_ended(ee_child *child) {
    if (!ee_monitor_wait(child, 5)) {
        return ee_child_fail(child, "child_exited", "it closed its end of the wire");
    }
    if (ended_with_us(child)) {
        return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while waiting for a process");
    }
    const int status = child->usage.status;
    /* bubblewrap reports the command's signal by exiting, and the command cannot signal it. So this
     * is a scheduler or a shutdown, which signal every process, and no failure of the command. */
    if (child->sandboxed && child->signalled && !child->killed && !child->breach) {
        return ee_fail(EE_LACKING, "sandbox_ended",
                       "a sandbox was ended from outside by signal %d (%s); the run can be resumed",
                       status - 128, strsignal(status - 128));
    }
    if (status > 128 && status < 128 + 32) {
        return ee_child_fail(child, "child_crashed", "it was ended by signal %d (%s)", status - 128,
                             strsignal(status - 128));
    }
    return ee_child_fail(child, status ? "child_crashed" : "child_exited",
                         "it exited with status %d%s", status,
                         status ? "" : " while an answer was due");
}

double ee_child_time(const ee_child *child) {
    const double excused = child->excused ? ee_stopwatch_hold(child->excused, 0) : 0;
    return ee_seconds() - excused;
}

void ee_child_excuse(ee_child *child, ee_stopwatch *excused) {
    child->excused = excused;
}

typedef struct patience {
    double deadline, looked_at;
} patience;

static ee_status check_time(ee_child *child, patience *time) {
    if (child->stop && *child->stop) {
        return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while waiting for a process");
    }
    /* We look at every tick. A longer gap means that we were suspended, as by Ctrl-Z or a
     * scheduler, and that time is not the child's. */
    const double now = ee_child_time(child);
    const double gap = now - time->looked_at;
    time->deadline += gap > SUSPENDED_MILLISECONDS / 1e3 ? gap : 0;
    time->looked_at = now;
    if (now > time->deadline) {
        if (child->stack_signal && !ee_monitor_wait(child, 0)) {
            kill(child->command, child->stack_signal);
            ee_monitor_wait(child, STACK_MILLISECONDS / 1e3);
        }
        return ee_child_fail(child, "child_timeout", "it did not answer in time");
    }
    return EE_OK;
}

ee_status ee_child_write(ee_child *child, const void *bytes, size_t size, double deadline) {
    patience time = {deadline, ee_child_time(child)};
    for (const char *next = bytes;;) {
        const ssize_t sent = send(child->input, next, size, MSG_NOSIGNAL);
        if (sent == (ssize_t)size) {
            return EE_OK;
        }
        if (sent < 0 && errno != EAGAIN && errno != EINTR) {
            return fail_ended(child);
        }
        next += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
        EE_TRY(check_time(child, &time));
    }
}

ee_status ee_child_receive_control(ee_child *child, void *out, size_t size, double seconds) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(EE_DESCRIPTOR_LIMIT * sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1}, .msg_iovlen = 1};
    patience time = {ee_seconds() + seconds, ee_seconds()};
    for (;;) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        const ssize_t count = recvmsg(child->output, &message, MSG_CMSG_CLOEXEC);
        if (count == 1) {
            break;
        }
        const bool ended = count == 0 || (errno != EAGAIN && errno != EINTR);
        EE_TRY(ee_child_blame(ended ? fail_ended(child) : check_time(child, &time), "sandbox",
                              EE_LACKING));
    }
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!header || header->cmsg_len != CMSG_LEN(size)) {
        return ee_fail(EE_LACKING, "process_unavailable",
                       "too many files are open; use fewer --jobs");
    }
    memcpy(out, control + CMSG_LEN(0), size);
    return EE_OK;
}

int ee_child_take_listener(ee_child *child) {
    const int listener = child->listener;
    child->listener = -1;
    return listener;
}

/* Waits for one tick at most. */
static ee_status receive(ee_child *child, bool *closed) {
    ee_buffer *received = &child->received;
    char *room = ee_buffer_reserve(received, READ_SIZE);
    if (!room) {
        return ee_fail_memory();
    }
    const ssize_t size = recv(child->output, room, READ_SIZE, 0);
    *closed = size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
    ee_buffer_resize(received, received->size + (size > 0 ? (size_t)size : 0));
    return EE_OK;
}

/* The same where more is due. The time counts only once it has had its chance. */
static ee_status receive_more(ee_child *child, patience *time, bool waited) {
    if (waited) {
        EE_TRY(check_time(child, time));
    }
    bool closed = false;
    EE_TRY(receive(child, &closed));
    return closed ? fail_ended(child) : EE_OK;
}

static void drop_consumed(ee_child *child) {
    ee_buffer *received = &child->received;
    if (child->consumed) {
        memmove(received->data, received->data + child->consumed, received->size - child->consumed);
        ee_buffer_resize(received, received->size - child->consumed);
        child->consumed = 0;
    }
}

static ee_status fail_too_long(ee_child *child, size_t limit) {
    return ee_child_fail(child, "child_line_too_long", "its answer is longer than %zu bytes",
                         limit);
}

ee_status ee_child_read_line(ee_child *child, char **line, size_t *size, size_t limit,
                             double deadline) {
    ee_buffer *received = &child->received;
    drop_consumed(child);
    size_t searched = 0;
    patience time = {deadline, ee_child_time(child)};
    for (bool waited = false;; waited = true) {
        char *end = received->size > searched
                        ? memchr(received->data + searched, '\n', received->size - searched)
                        : NULL;
        searched = end ? (size_t)(end - received->data) : received->size;
        if (searched > limit) {
            return fail_too_long(child, limit);
        }
        if (end) {
            *end = '\0';
            *line = received->data;
            *size = searched;
            child->consumed = searched + 1;
            return EE_OK;
        }
        EE_TRY(receive_more(child, &time, waited));
    }
}

ee_status ee_child_peek(ee_child *child, const char **bytes, size_t size, double deadline) {
    drop_consumed(child);
    if (child->received.size < size) {
        patience time = {deadline, ee_child_time(child)};
        for (bool waited = false; child->received.size < size; waited = true) {
            EE_TRY(receive_more(child, &time, waited));
        }
    }
    *bytes = child->received.data;
    return EE_OK;
}

void ee_child_skip(ee_child *child, size_t size) {
    child->consumed = size;
}

ee_status ee_child_finish(ee_child *child, ee_buffer *rest, size_t limit, double deadline) {
    patience time = {deadline, ee_child_time(child)};
    shutdown(child->input, SHUT_WR);
    drop_consumed(child);
    for (bool closed = false; !closed;) {
        EE_TRY(receive(child, &closed));
        if (!rest) {
            ee_buffer_resize(&child->received, 0);
        } else if (child->received.size > limit) {
            return fail_too_long(child, limit);
        }
        if (!closed) {
            EE_TRY(check_time(child, &time));
        }
    }
    if (rest) {
        ee_buffer_add(rest, child->received.data, child->received.size);
        EE_TRY(ee_buffer_status(rest));
    }
    child->consumed = child->received.size;
    while (!ee_monitor_wait(child, EE_TICK_MILLISECONDS / 1e3)) {
        EE_TRY(check_time(child, &time));
    }
    return child->usage.status || child->breach ? fail_ended(child) : EE_OK;
}

void ee_child_take_output(ee_child *child, ee_buffer *out) {
    pthread_mutex_lock(&child->lock);
    if (out) {
        ee_monitor_drain(child);
        ee_buffer_add(out, child->error_text.data, child->error_text.size);
    }
    if (child->error_text.size) {
        ee_buffer_resize(&child->error_text, 0);
    }
    pthread_mutex_unlock(&child->lock);
}

ee_child_usage ee_child_usage_of(ee_child *child) {
    pthread_mutex_lock(&child->lock);
    ee_monitor_measure(child);
    const ee_child_usage usage = child->usage;
    pthread_mutex_unlock(&child->lock);
    return usage;
}

const json_t *ee_child_limits(const ee_child *child) {
    return child->account;
}

int ee_child_pid(const ee_child *child) {
    return child->command;
}
