/* The thread behind each child. The kernel's parent-death signal follows the thread that forked,
 * so that thread must last exactly as long as the child. */
#include "process/monitor.h"

#include "base/clock.h"
#include "process/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STANDARD = 3,
    CALL_CLOSE_RANGE = 436, /* which the headers of kernels before 5.9 lack */
    CHUNK = 1 << 16
};

typedef struct start {
    ee_child *child;
    const ee_launch *launch;
    int standard[STANDARD];
} start;

static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0) {
        _exit(125);
    }
}

void ee_launch_fail(const char *what, const char *path) {
    const int error = errno;
    const char digits[] = {(char)('0' + error / 100 % 10), (char)('0' + error / 10 % 10),
                           (char)('0' + error % 10), '\0'};
    const char *const parts[] = {
        "cannot ", what, " ", path, ": errno ", digits + (error < 100) + (error < 10), "\n"};
    for (size_t i = 0; i < EE_COUNT(parts); i++) {
        say(parts[i]);
    }
    _exit(125);
}

void ee_launch_follow(pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) {
        ee_launch_fail("follow", "the parent");
    }
}

static void close_from(int first) {
    if (syscall(CALL_CLOSE_RANGE, first, ~0U, 0) != 0) {
        struct rlimit files = {0};
        getrlimit(RLIMIT_NOFILE, &files);
        for (rlim_t descriptor = (rlim_t)first; descriptor < files.rlim_cur; descriptor++) {
            close((int)descriptor);
        }
    }
}

static void become_child(const start *from, pid_t parent) {
    /* In a session of its own, a Ctrl-C that is meant for us cannot pass for the child's crash. */
    setsid();
    ee_guard_add(&from->child->guard, -getpid());
    int lifted[STANDARD + EE_LAUNCH_EXTRA_LIMIT];
    const int count = STANDARD + (int)from->launch->extra_count;
    for (int i = 0; i < count; i++) {
        const int given = i < STANDARD ? from->standard[i] : from->launch->extra[i - STANDARD];
        lifted[i] = fcntl(given, F_DUPFD, count);
    }
    for (int i = 0; i < count; i++) {
        if (dup2(lifted[i], i) < 0) {
            _exit(125);
        }
    }
    close_from(count);
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    from->launch->execute(from->launch->context, parent);
    _exit(125);
}

/* Killing a sandbox's first process ends all of them before bubblewrap can reap it and exit. */
static void kill_child(const ee_child *child) {
    if (!child->usage.ended) {
        kill(child->command == child->pid ? -child->pid : child->command, SIGKILL);
        if (child->command == child->pid) {
            kill(child->pid, SIGKILL); /* it may not have its own group yet */
        }
    }
}

static void note_breach(ee_child *child, ee_breach breach) {
    if (breach && !child->breach) {
        child->breach = breach;
        kill_child(child);
    }
}

void ee_monitor_drain(ee_child *child) {
    ee_buffer *text = &child->error_text;
    char chunk[CHUNK];
    const ssize_t size = read(child->errors, chunk, sizeof chunk);
    if (size <= 0 || child->breach == EE_BREACH_OUTPUT) {
        return;
    }
    if (!child->sandboxed && text->size > (size_t)2 * CHUNK) {
        memmove(text->data, text->data + text->size - CHUNK, CHUNK);
        ee_buffer_resize(text, CHUNK);
    }
    ee_buffer_add(text, chunk, (size_t)size);
    if (child->sandboxed && text->size > child->limits.output_kib * 1024) {
        note_breach(child, EE_BREACH_OUTPUT);
    }
}

void ee_monitor_measure(ee_child *child) {
    if (!child->usage.ended) {
        const ee_path status = ee_path_of("/proc/%d/status", child->command);
        const uint64_t peak = ee_kernel_number(AT_FDCWD, status.text, "\nVmHWM:");
        child->usage.peak_kib = peak ? peak : child->usage.peak_kib;
    }
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* The kernel holds the limit on a count of ticks, which on a busy machine runs well ahead of the
 * time that wait4 reports. That count is the process's profiling clock, whose id is made so. */
static void note_ticks(ee_child *child) {
    struct timespec ticks;
    if (child->sandboxed &&
        clock_gettime((clockid_t)(~(unsigned)child->command << 3), &ticks) == 0) {
        child->ticked_seconds = (double)ticks.tv_sec + (double)ticks.tv_nsec / 1e9;
    }
}

static bool reap(ee_child *child) {
    siginfo_t ended = {0};
    if (waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0) {
        if (!ended.si_pid) {
            return false;
        }
        kill(-child->pid, SIGKILL); /* the group's number is ours until its leader is reaped */
    }
    ee_guard_close(&child->guard);
    int status = 0;
    struct rusage used = {0};
    wait4(child->pid, &status, 0, &used);
    ee_child_usage *usage = &child->usage;
    usage->ended = true;
    usage->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    child->signalled = WIFSIGNALED(status);
    usage->cpu_seconds = seconds_of(used.ru_utime) + seconds_of(used.ru_stime);
    ee_monitor_drain(child);
    if (child->sandboxed && usage->status == 128 + SIGKILL) {
        const double near_limit = 0.8 * (double)child->limits.cpu_seconds;
        const bool spent = usage->cpu_seconds > near_limit || child->ticked_seconds > near_limit;
        if (ee_cgroup_ran_out_of_memory(&child->cgroup)) {
            note_breach(child, EE_BREACH_MEMORY);
        } else if (spent && !child->killed) {
            note_breach(child, EE_BREACH_CPU);
        }
    }
    return true;
}

static void watch_until_ended(ee_child *child) {
    struct pollfd errors = {.fd = child->errors, .events = POLLIN};
    long pause = 20000;
    double next_check = 0;
    for (bool ended = false; !ended;) {
        poll(&errors, 1, EE_TICK_MILLISECONDS);
        if (errors.revents && !(errors.revents & POLLIN)) {
            /* The pipe closes a moment before the process can be reaped. */
            nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
            pause = pause < EE_TICK_MILLISECONDS * 500000L ? 2 * pause : pause;
        }
        pthread_mutex_lock(&child->lock);
        if (errors.revents & POLLIN) {
            ee_monitor_drain(child);
        }
        if (ee_seconds() >= next_check) {
            next_check = ee_seconds() + EE_TICK_MILLISECONDS / 2e3;
            note_ticks(child);
            note_breach(child, ee_watch_check(&child->watch, &child->limits));
        }
        if (child->watch.most_threads > 1) {
            ee_monitor_spread(child);
        }
        ended = reap(child);
        pthread_mutex_unlock(&child->lock);
    }
    pthread_cond_broadcast(&child->changed);
}

static void *monitor(void *argument) {
    const start *from = argument;
    ee_child *child = from->child;
    const pid_t parent = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
        become_child(from, parent);
    }
    const int error = errno;
    pthread_mutex_lock(&child->lock);
    child->pid = child->command = pid;
    child->usage = (ee_child_usage){.ended = pid < 0, .status = pid < 0 ? error : 0};
    pthread_cond_broadcast(&child->changed);
    pthread_mutex_unlock(&child->lock);
    if (pid > 0) {
        watch_until_ended(child);
    }
    return NULL;
}

/* Unlike a pipe, a socket can be written without SIGPIPE and can wait with a time-out. */
static bool open_channel(int *ours, int *theirs) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        return false;
    }
    *ours = pair[0];
    *theirs = pair[1];
    const struct timeval tick = {.tv_usec = EE_TICK_MILLISECONDS * 1000L};
    return setsockopt(*ours, SOL_SOCKET, SO_RCVTIMEO, &tick, sizeof tick) == 0 &&
           setsockopt(*ours, SOL_SOCKET, SO_SNDTIMEO, &tick, sizeof tick) == 0;
}

static bool open_errors(int *ours, int *theirs) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    *ours = ends[0];
    *theirs = ends[1];
    fchmod(*theirs, 0622); /* so that /dev/stderr opens after a change of user */
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

static int start_thread(start *from) {
    ee_child *child = from->child;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&child->monitor, NULL, monitor, from);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        return error;
    }
    child->monitored = true;
    pthread_mutex_lock(&child->lock);
    while (!child->pid) {
        pthread_cond_wait(&child->changed, &child->lock);
    }
    const int failure = child->pid < 0 ? child->usage.status : 0;
    pthread_mutex_unlock(&child->lock);
    return failure;
}

ee_status ee_monitor_start(ee_child *child, const ee_launch *launch) {
    start from = {child, launch, {-1, -1, -1}};
    const bool open = open_channel(&child->input, &from.standard[0]) &&
                      open_channel(&child->output, &from.standard[1]) &&
                      open_errors(&child->errors, &from.standard[2]);
    const int error = open ? start_thread(&from) : errno;
    for (int i = 0; i < STANDARD; i++) {
        ee_close(&from.standard[i]);
    }
    if (error) {
        return ee_fail(EE_LACKING, "process_unavailable",
                       "cannot start a process: %s; use fewer --jobs", strerror(error));
    }
    return EE_OK;
}

bool ee_monitor_wait(ee_child *child, double seconds) {
    const double end = ee_seconds() + seconds;
    const struct timespec until = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
    pthread_mutex_lock(&child->lock);
    while (!child->usage.ended &&
           pthread_cond_timedwait(&child->changed, &child->lock, &until) == 0) {
    }
    const bool ended = child->usage.ended;
    pthread_mutex_unlock(&child->lock);
    return ended;
}

void ee_monitor_end(ee_child *child) {
    if (child->monitored) {
        pthread_mutex_lock(&child->lock);
        ee_monitor_measure(child);
        child->killed = !child->usage.ended;
        kill_child(child);
        pthread_mutex_unlock(&child->lock);
        pthread_join(child->monitor, NULL);
        child->monitored = false;
    }
}
