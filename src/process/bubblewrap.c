/* Starts a sandbox, and tells its own failure from that of the command in it. */
#include "base/clock.h"
#include "base/text.h"
#include "process/cgroup.h"
#include "process/cure.h"
#include "process/filter.h"
#include "process/fork_server.h"
#include "process/monitor.h"
#include "process/plan.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SETUP_SECONDS = 300,
    LAUNCHER_MIB = 32 /* what bubblewrap itself may charge to a cgroup */
};

typedef struct launch {
    ee_plan plan;
    ee_path bubblewrap;
    ee_path cgroup_members;
    /* bubblewrap reports the sandbox's first process on `status`. Once all is mounted, that process
     * reads one byte from `gate`. */
    int status[2], gate[2], filter;
} launch;

static void free_launch(launch *self) {
    ee_plan_free(&self->plan);
    for (int end = 0; end < 2; end++) {
        ee_close(&self->status[end]);
        ee_close(&self->gate[end]);
    }
    ee_close(&self->filter);
}

static int open_file(const json_t *file) {
    const json_t *bytes = json_object_get(file, "bytes");
    if (!bytes) {
        return open(ee_json_text(file, "path", ""), O_RDONLY | O_NONBLOCK);
    }
    const int memory = memfd_create("file", 0);
    const size_t size = json_string_length(bytes);
    return pwrite(memory, json_string_value(bytes), size, 0) == (ssize_t)size ? memory : -1;
}

/* The files are opened here, where they cannot use up the parent's descriptors. */
static void execute(const void *context, pid_t parent) {
    const launch *self = context;
    const ee_plan *plan = &self->plan;
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    int descriptor = EE_PLAN_FIRST_FILE;
    const char *inside;
    json_t *file;
    json_object_foreach (plan->whole.files, inside, file) {
        if (open_file(file) != descriptor++) {
            ee_launch_fail("open", ee_json_text(file, "path", inside));
        }
    }
    if (self->cgroup_members.text[0] && !ee_kernel_write(self->cgroup_members.text, "0")) {
        ee_launch_fail("join", self->cgroup_members.text);
    }
    const int program = open(self->bubblewrap.text, O_PATH | O_CLOEXEC);
    umask(022);
    /* An agent and its world take turns on a core. With their libraries at the same addresses,
     * each finds the processor's predictions still warm, which saves a tenth of a step. */
    if (plan->whole.serves_forks) {
        personality(ADDR_NO_RANDOMIZE);
    }
    ee_identity_assume(&plan->identity, plan->stages, plan->stage_count);
    if (plan->whole.fork && setns(EE_PLAN_SERVER, CLONE_NEWUSER) != 0) {
        ee_launch_fail("enter", "the fork server's user namespace");
    }
    close(EE_PLAN_SERVER);
    ee_launch_follow(parent);
    fexecve(program, plan->arguments, (char *[]){NULL});
    ee_launch_fail("run", self->bubblewrap.text);
}

static ee_status fail_setup(ee_child *child) {
    ee_monitor_wait(child, 1);
    ee_monitor_end(child);
    const char *said = ee_buffer_string(&child->error_text);
    EE_AUTO(ee_buffer_free) ee_buffer words = {0};
    ee_text_printable(&words, said, strcspn(said, "\n"), false);
    return ee_fail(
        EE_LACKING, "sandbox_unavailable", "bubblewrap could not make the sandbox (%s); %s",
        words.size ? words.data : "it gave no reason", ee_sandbox_cure(said, ee_machine_here()));
}

static ee_status await(ee_child *child, int descriptor, short events, double deadline) {
    struct pollfd wanted = {.fd = descriptor, .events = events};
    while (poll(&wanted, 1, EE_TICK_MILLISECONDS) <= 0) {
        if (child->stop && *child->stop) {
            return ee_fail(EE_INTERRUPTED, "interrupted", "stopped while making a sandbox");
        }
        if (ee_seconds() > deadline) {
            return fail_setup(child);
        }
    }
    return EE_OK;
}

static ee_status read_first_pid(ee_child *child, int status, double deadline) {
    static const char label[] = "\"child-pid\":";
    char text[1024] = "";
    for (size_t size = 0; !strchr(text, '\n');) {
        EE_TRY(await(child, status, POLLIN, deadline));
        const ssize_t more = read(status, text + size, sizeof text - 1 - size);
        if (more <= 0) {
            return fail_setup(child);
        }
        size += (size_t)more;
    }
    const char *found = strstr(text, label);
    const long pid = found ? strtol(found + strlen(label), NULL, 10) : 0;
    if (pid <= 1) {
        return fail_setup(child);
    }
    pthread_mutex_lock(&child->lock);
    child->command = (pid_t)pid;
    ee_guard_add(&child->guard, child->command);
    pthread_mutex_unlock(&child->lock);
    return EE_OK;
}

static ee_status await_sandbox(ee_child *child, launch *self) {
    const double deadline = ee_seconds() + SETUP_SECONDS;
    ee_close(&self->status[1]);
    EE_TRY(read_first_pid(child, self->status[0], deadline));
    /* Past the gate, that process leaves bubblewrap's group. So the guard learns of it first. */
    if (write(self->gate[1], "", 1) != 1) {
        return ee_fail_errno("write", "a pipe");
    }
    ee_close(&self->gate[0]);
    /* bubblewrap writes there again at the end, and would die of a closed pipe. */
    child->launcher_status = self->status[0];
    self->status[0] = -1;
    /* The gate loses its last reader either way, but only a finished sandbox takes the byte. */
    EE_TRY(await(child, self->gate[1], 0, deadline));
    int unread = 1;
    return ioctl(self->gate[1], FIONREAD, &unread) == 0 && !unread ? EE_OK : fail_setup(child);
}

static ee_status start_watch(ee_child *child, const launch *self, bool *watched) {
    const ee_sandbox *sandbox = &self->plan.whole;
    pthread_mutex_lock(&child->lock);
    *watched = ee_watch_open(&child->watch, child->command) ||
               ee_identity_watch(&self->plan.identity, &child->watch, child->command);
    pthread_mutex_unlock(&child->lock);
    if (!*watched && (sandbox->limits.processes > 1 || !ee_sandbox_bounds_address_space(sandbox))) {
        return ee_fail(EE_LACKING, "sandbox_unavailable",
                       "this user may not look into the sandbox through /proc, to watch its memory "
                       "and processes; allow that, or set limits.processes to 1 and "
                       "limits.memory_mib to less than %" PRIu64 ", which the kernel holds alone",
                       ee_default_limits.memory_mib);
    }
    return EE_OK;
}

static const char *memory_bound(const ee_sandbox *sandbox) {
    if (!ee_sandbox_bounds_address_space(sandbox)) {
        return "resident";
    }
    return sandbox->limits.processes > 1 ? "address space and resident" : "address space";
}

static ee_status give_account(ee_child *child, const launch *self, bool watched) {
    const ee_sandbox *sandbox = &self->plan.whole;
    const char *memory = memory_bound(sandbox);
    child->account = ee_limits_json(&sandbox->limits);
    json_auto_t *more =
        json_pack("{sssssosbsbss}", "sandbox", "bubblewrap and seccomp", "memory_bound", memory,
                  "scratch_files", watched ? json_integer(EE_SCRATCH_FILE_LIMIT) : json_null(),
                  "cgroup", child->cgroup.text[0] != '\0', "gpu", sandbox->gpu, "host_user",
                  self->plan.identity.drops ? "nobody" : "the caller");
    return json_object_update(child->account, more) == 0 ? EE_OK : ee_fail_memory();
}

static ee_status make_cgroup(ee_child *child, launch *self) {
    const ee_sandbox *sandbox = &self->plan.whole;
    ee_path parent;
    EE_TRY(ee_cgroup_find(&parent));
    if (parent.text[0]) {
        const ee_limits *limits = &sandbox->limits;
        const uint64_t mib = limits->memory_mib + limits->scratch_mib + LAUNCHER_MIB;
        EE_TRY(ee_cgroup_create(&child->cgroup, parent.text, (mib << 20) + sandbox->copied_bytes,
                                ee_limits_tasks(limits) + 1 + (sandbox->fork != NULL)));
        self->cgroup_members = ee_path_join(child->cgroup.text, "cgroup.procs");
    }
    return EE_OK;
}

/* The wheel of `make wheel` has its own, since most clusters' is too old or missing. But only the
 * system's gets security fixes, and AppArmor grants user namespaces by a program's path. */
static ee_path usual_bubblewrap(const ee_host *host) {
#ifdef EE_CARRIED_BUBBLEWRAP
    Dl_info module;
    if (!ee_system_bubblewrap_serves(host) && !ee_machine_here().apparmor_restricts &&
        dladdr(&ee_default_limits, &module) && module.dli_fname[0] == '/') {
        return ee_path_join(ee_path_parent(module.dli_fname).text, EE_CARRIED_BUBBLEWRAP);
    }
#endif
    (void)host;
    return ee_path_of("bwrap");
}

static ee_status prepare(launch *self, const ee_sandbox *sandbox, const char *const *command) {
    const ee_path usual = usual_bubblewrap(sandbox->host);
    const char *name = sandbox->bubblewrap ? sandbox->bubblewrap : usual.text;
    if (!ee_program_find(&self->bubblewrap, name)) {
        return ee_fail(
            EE_LACKING, "sandbox_unavailable",
            "there is no %s on PATH; install bubblewrap 0.8 or later, from your system's "
            "packages or from conda-forge",
            name);
    }
    EE_TRY(ee_plan_make(&self->plan, sandbox, command));
    EE_TRY(ee_filter_open(&self->filter, sandbox));
    if (pipe2(self->status, O_CLOEXEC) != 0 || pipe2(self->gate, O_CLOEXEC) != 0) {
        return ee_fail_errno("open", "a pipe");
    }
    return EE_OK;
}

ee_status ee_sandbox_start(ee_child **out, const ee_sandbox *sandbox, const char *const *command) {
    EE_AUTO(free_launch)
    launch self = {.plan = EE_PLAN_EMPTY, .status = {-1, -1}, .gate = {-1, -1}, .filter = -1};
    EE_TRY(prepare(&self, sandbox, command));
    EE_AUTO(ee_child_close) ee_child *child = ee_child_new(sandbox->host->stop);
    if (!child) {
        return EE_LACKING;
    }
    child->sandboxed = true;
    child->bounds_address_space = ee_sandbox_bounds_address_space(&self.plan.whole);
    child->limits = self.plan.whole.limits;
    child->stack_signal = sandbox->stack_signal;
    EE_TRY(make_cgroup(child, &self));
    const int mapping = self.plan.identity.mapping;
    const ee_launch how = {.extra = {self.status[1], self.gate[0], self.filter,
                                     mapping < 0 ? self.filter : mapping,
                                     sandbox->fork ? sandbox->fork->user_namespace : self.filter},
                           .extra_count = 5,
                           .execute = execute,
                           .context = &self};
    EE_TRY(ee_guard_start(&child->guard, self.gate[1]));
    EE_TRY(ee_monitor_start(child, &how));
    EE_TRY(await_sandbox(child, &self));
    if (sandbox->port) {
        EE_TRY(ee_child_receive_control(child, &child->listener, sizeof(int), SETUP_SECONDS));
    }
    if (sandbox->fork) {
        EE_TRY(ee_fork_enter(child, sandbox->fork, self.filter));
    }
    bool watched = false;
    if (!sandbox->serves_forks) {
        EE_TRY(start_watch(child, &self, &watched));
    }
    EE_TRY(give_account(child, &self, watched));
    *out = child;
    child = NULL;
    return EE_OK;
}
