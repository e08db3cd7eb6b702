#include "process/plan.h"

#include "process/cure.h"
#include "process/gpu.h"
#include "process/programs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define LISTENER "/.listener"
#define LIMITER "/usr/bin/prlimit"

enum {
    LATER_THREADS = 8192
};

/* Debian's NumPy reaches its BLAS through /etc/alternatives. */
static const char *const SYSTEM[] = {
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"};

static const char VARIABLES[] =
    "--setenv HOME /tmp --setenv LANG C.UTF-8 --setenv PATH /usr/local/bin:/usr/bin:/bin";

/* getpass.getuser needs an entry, and PyTorch calls it. */
static const char PASSWD[] = "sandbox:x:1000:1000::/tmp:/bin/sh\n";

/* A shared mapping of /dev/zero escapes the limit on address space. /dev/full reads the same and
 * cannot be mapped. */
static const char FIXED[] =
    "bwrap --unshare-user --unshare-ipc --unshare-net --unshare-uts --unshare-cgroup "
    "--cap-drop ALL --uid 1000 --gid 1000 --hostname sandbox "
    "--die-with-parent --new-session --clearenv --proc /proc --dev-bind /dev/null /dev/null "
    "--dev-bind /dev/full /dev/full --dev-bind /dev/random /dev/random "
    "--dev-bind /dev/urandom /dev/urandom --symlink /proc/self/fd /dev/fd "
    "--symlink fd/0 /dev/stdin --symlink fd/1 /dev/stdout --symlink fd/2 /dev/stderr "
    "--dir " EE_SANDBOX_FOLDER " --chdir " EE_SANDBOX_FOLDER;

static void add_word(ee_plan *plan, const char *word) {
    ee_buffer_add(&plan->words, word, strlen(word) + 1);
}

static void add_option(ee_plan *plan, const char *option, const char *first, const char *second) {
    add_word(plan, option);
    add_word(plan, first);
    add_word(plan, second);
}

/* Spaces part the words, so this is only for text of our own. */
EE_PRINTF(2, 3) static void add_words(ee_plan *plan, const char *format, ...) {
    char text[sizeof FIXED + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *rest = NULL;
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        add_word(plan, word);
    }
}

static bool is_system(const char *path) {
    for (size_t i = 0; i < EE_COUNT(SYSTEM); i++) {
        if (ee_path_within(path, SYSTEM[i])) {
            return true;
        }
    }
    return false;
}

/* A cluster may hold us to less than was asked for, and no child can go past that. */
static uint64_t within_our_own(int resource, uint64_t wanted, uint64_t unit) {
    struct rlimit own;
    return getrlimit(resource, &own) == 0 && own.rlim_max / unit < wanted ? own.rlim_max / unit
                                                                          : wanted;
}

static void lower_limits(ee_limits *limits) {
    limits->memory_mib = within_our_own(RLIMIT_AS, limits->memory_mib, 1 << 20);
    limits->cpu_seconds = within_our_own(RLIMIT_CPU, limits->cpu_seconds, 1);
}

static ee_status complete_description(ee_sandbox *whole, const ee_sandbox *sandbox) {
    *whole = *sandbox;
    lower_limits(&whole->limits);
    json_t **members[] = {&whole->mounts, &whole->links, &whole->files, &whole->variables};
    bool copied = true;
    for (size_t i = 0; i < EE_COUNT(members); i++) {
        *members[i] = *members[i] ? json_copy(*members[i]) : json_object();
        copied = copied && *members[i];
    }
    if (!copied) {
        return ee_fail_memory();
    }
    for (size_t i = 0; i < EE_COUNT(SYSTEM); i++) {
        if (access(SYSTEM[i], F_OK) == 0) {
            EE_TRY(ee_sandbox_mount(whole, SYSTEM[i]));
        }
    }
    if (!ee_sandbox_covers(whole, "/etc/passwd")) {
        EE_TRY(ee_sandbox_write(whole, "/etc/passwd", PASSWD, strlen(PASSWD)));
    }
    if (whole->port) {
        EE_TRY(ee_sandbox_program(whole, LISTENER, &ee_listener_program));
    }
    return whole->gpu ? ee_gpu_add_driver(whole) : EE_OK;
}

static ee_status add_devices(ee_plan *plan) {
    const ee_sandbox *whole = &plan->whole;
    add_words(plan, "--dev-bind /dev/%s /dev/zero", whole->gpu ? "zero" : "full");
    /* Semaphores between processes live in /dev/shm. There they count as scratch. */
    add_words(plan, whole->limits.processes > 1 || whole->gpu ? "--symlink /tmp /dev/shm"
                                                              : "--dir /dev/shm");
    json_auto_t *devices = NULL;
    if (whole->gpu) {
        EE_TRY(ee_gpu_devices(&devices));
    }
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const char *device = json_string_value(json_array_get(devices, i));
        add_option(plan, "--dev-bind", device, device);
        ee_identity_allow(&plan->identity, device);
    }
    return EE_OK;
}

static void add_mount(ee_plan *plan, const char *source, const char *inside, bool folder) {
    if (plan->identity.stages && !is_system(source)) {
        ee_stage *stage = &plan->stages[plan->stage_count];
        *stage = ee_stage_of(plan->stage_count++, source, folder);
        source = stage->path;
    }
    add_option(plan, "--ro-bind", source, inside);
}

/* These then need no copy. The caller's description keeps their paths alive. */
static void mount_large_files(ee_plan *plan) {
    const char *inside;
    json_t *file;
    void *next;
    json_object_foreach_safe (plan->whole.files, next, inside, file) {
        const bool readable =
            !plan->identity.drops || (plan->identity.stages && ee_json_bool(file, "public", false));
        if (ee_json_bool(file, "large", false) && readable) {
            add_mount(plan, ee_json_text(file, "path", ""), inside, false);
            json_object_del(plan->whole.files, inside);
        }
    }
}

static ee_status add_mounts(ee_plan *plan) {
    const ee_sandbox *whole = &plan->whole;
    const char *path;
    json_t *value;
    bool any_own = false;
    json_object_foreach (whole->mounts, path, value) {
        any_own = any_own || !is_system(path);
    }
    json_object_foreach (whole->files, path, value) {
        any_own = any_own || ee_json_bool(value, "large", false);
    }
    ee_identity_open(&plan->identity, any_own);
    EE_NEW(plan->stages, json_object_size(whole->mounts) + json_object_size(whole->files));
    json_object_foreach (whole->mounts, path, value) {
        if (!ee_sandbox_covers(whole, path)) {
            add_mount(plan, path, path, json_is_true(value));
        }
    }
    mount_large_files(plan);
    json_object_foreach (whole->links, path, value) {
        if (!ee_sandbox_covers(whole, path)) {
            add_option(plan, "--symlink", json_string_value(value), path);
        }
    }
    return EE_OK;
}

/* No hash covers a file's mode, and archives lose it, so every file may be run. */
static void add_files(ee_plan *plan) {
    int descriptor = EE_PLAN_FIRST_FILE;
    const char *inside;
    json_t *file;
    json_object_foreach (plan->whole.files, inside, file) {
        add_words(plan, "--perms 0555 --file %d", descriptor++);
        add_word(plan, inside);
    }
}

/* Where the kernel counts all of the user's threads, the watch holds the limit. The kernel's count
 * then only stops a flood, with room for those that the machine has and may yet start. */
static uint64_t kernel_tasks(const ee_limits *limits) {
    if (ee_kernel_counts_threads_apart()) {
        return ee_limits_tasks(limits);
    }
    return ee_limits_tasks(limits) + ee_kernel_number(AT_FDCWD, "/proc/loadavg", "/") +
           LATER_THREADS;
}

/* Set outside, the limit on threads would count those of all sandboxes together. Process 1 ignores
 * the signal of a soft limit, so each is hard too. */
static ee_status add_limiter(ee_plan *plan) {
    if (access(LIMITER, X_OK) != 0) {
        return ee_fail(EE_LACKING, "sandbox_unavailable",
                       "there is no " LIMITER "; install util-linux");
    }
    const ee_limits *limits = &plan->whole.limits;
    const uint64_t holders = plan->whole.fork != NULL;
    add_words(plan, LIMITER " --core=0 --nofile=%" PRIu64 " --cpu=%" PRIu64 " --nproc=%" PRIu64,
              within_our_own(RLIMIT_NOFILE, 1024, 1), limits->cpu_seconds,
              within_our_own(RLIMIT_NPROC, kernel_tasks(limits) + holders, 1));
    if (ee_sandbox_bounds_address_space(&plan->whole)) {
        add_words(plan, "--as=%" PRIu64, limits->memory_mib << 20);
    }
    add_word(plan, "--");
    return EE_OK;
}

/* These come after the limits, since LD_PRELOAD would otherwise run code ahead of them. */
static void add_variables(ee_plan *plan, const char *program) {
    if (!json_object_size(plan->whole.variables)) {
        return;
    }
    add_words(plan, "/usr/bin/env --");
    const char *name;
    json_t *value;
    json_object_foreach (plan->whole.variables, name, value) {
        ee_buffer_printf(&plan->words, "%s=", name);
        add_word(plan, json_string_value(value));
    }
    if (strchr(program, '=')) {
        add_words(plan, LIMITER " --core=0 --"); /* env would take it for one more variable */
    }
}

static ee_status list_arguments(ee_plan *plan) {
    EE_TRY(ee_buffer_status(&plan->words));
    size_t count = 0;
    for (size_t i = 0; i < plan->words.size; i++) {
        count += !plan->words.data[i];
    }
    EE_NEW(plan->arguments, count + 1);
    char *word = plan->words.data;
    for (size_t i = 0; i < count; i++, word += strlen(word) + 1) {
        plan->arguments[i] = word;
    }
    return EE_OK;
}

ee_status ee_plan_make(ee_plan *plan, const ee_sandbox *sandbox, const char *const *command) {
    EE_TRY(complete_description(&plan->whole, sandbox));
    add_words(plan, "%s", FIXED);
    if (!sandbox->serves_forks) {
        add_words(plan, "--unshare-pid --as-pid-1 --disable-userns");
    }
    add_words(plan, "--json-status-fd %d --block-fd %d --seccomp %d", EE_PLAN_STATUS, EE_PLAN_GATE,
              EE_PLAN_FILTER);
    add_words(plan, "--size %" PRIu64 " --tmpfs /tmp", sandbox->limits.scratch_mib << 20);
    EE_TRY(add_devices(plan));
    EE_TRY(add_mounts(plan));
    add_files(plan);
    add_words(plan, "--remount-ro /");
    add_words(plan, "%s", VARIABLES);
    add_word(plan, "--");
    if (!sandbox->serves_forks) {
        EE_TRY(add_limiter(plan));
    }
    if (sandbox->port) {
        add_words(plan, LISTENER " %s", sandbox->port);
    }
    add_variables(plan, command[0]);
    for (size_t i = 0; command[i]; i++) {
        add_word(plan, command[i]);
    }
    return list_arguments(plan);
}

void ee_plan_free(ee_plan *plan) {
    ee_sandbox_free(&plan->whole);
    ee_identity_close(&plan->identity);
    ee_buffer_free(&plan->words);
    free(plan->arguments);
    free(plan->stages);
}
