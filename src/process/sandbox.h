/* The one sandbox: bubblewrap, seccomp and limits. There is no fallback.
 *
 * Inside are /usr, the loader's and Debian's links in /etc, a one-line /etc/passwd, its own /proc,
 * a few devices, and what is added below. All is read-only but /tmp, the scratch folder. There is
 * a loopback network of its own and no other. The command is process 1, and its environment is
 * HOME=/tmp, LANG=C.UTF-8, PATH=/usr/local/bin:/usr/bin:/bin and PWD.
 *
 *     EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {.host = host, .limits = ee_default_limits};
 *     EE_TRY(ee_sandbox_copy(&sandbox, program, "/work/program"));
 *     EE_TRY(ee_sandbox_start(&child, &sandbox, (const char *[]){"/work/program", NULL}));
 *
 * Whatever would show one of the host's private paths is EE_BAD_INPUT (private_path_shown). */
#ifndef EE_PROCESS_SANDBOX_H
#define EE_PROCESS_SANDBOX_H

#include "process/child.h"
#include "process/limits.h"

/* The working folder, which always exists. A user's files are copied here. */
#define EE_SANDBOX_FOLDER "/work"

enum {
    EE_SANDBOX_COPY_FILES = 1500,
    EE_SANDBOX_COPY_MIB = 2048,
    EE_SANDBOX_LARGE_MIB = 64 /* no result stores a larger file */
};

/* The fork that takes the command's place. See process/fork_server.h. */
typedef struct ee_fork_request {
    int channel, user_namespace; /* the server's */
    char host;                   /* the first letter of the script that it runs */
} ee_fork_request;

/* A description, from which any number of children can be started. */
typedef struct ee_sandbox {
    const ee_host *host; /* outlives the children */
    ee_limits limits;
    bool gpu; /* adds the device nodes and the driver; address space is then not limited */
    const char *bubblewrap; /* its name or path; NULL for the usual one */
    int stack_signal;       /* or 0: sent at a time-out, for the command to print where it hangs */
    const char *port;       /* or NULL: one on its loopback, for ee_child_take_listener */
    const ee_fork_request *fork; /* or NULL */
    /* For a fork server, which runs no outside code. It sees the machine's processes, may enter the
     * namespaces below its own, and has no limits. */
    bool serves_forks;

    /* The functions below fill these. */
    json_t *mounts, *links, *files, *variables;
    uint64_t copied_bytes;
} ee_sandbox;

void ee_sandbox_free(ee_sandbox *sandbox);

/* Whether memory_mib also bounds each process's address space, which is exact. Libraries reserve
 * far more than they use, so that is only for a limit below the default. */
static inline bool ee_sandbox_bounds_address_space(const ee_sandbox *sandbox) {
    return !sandbox->gpu && (sandbox->limits.memory_mib < ee_default_limits.memory_mib ||
                             sandbox->host->format == EE_FORMAT_1);
}

/* Mounts a file or folder at its own absolute path, with every link on the way to it. The child
 * can read that path in /proc/self/mountinfo. */
ee_status ee_sandbox_mount(ee_sandbox *sandbox, const char *path);

/* Whether a mount of something else already shows the resolved path. */
bool ee_sandbox_covers(const ee_sandbox *sandbox, const char *path);

/* Copies a file or folder to the absolute path `inside`, which leaves no trace of where it came
 * from. Each child has its own copy in memory, so past the bounds above it is inputs_too_large.
 * A large file of data is mounted there instead, if the child could read it so. */
ee_status ee_sandbox_copy(ee_sandbox *sandbox, const char *path, const char *inside);

/* Makes a file of these bytes at the absolute path `inside`. */
ee_status ee_sandbox_write(ee_sandbox *sandbox, const char *inside, const void *bytes, size_t size);

/* Shows a path that a protocol declares: an absolute one is mounted, with what its links lead to,
 * and one that is relative to the host's base is copied to its place below EE_SANDBOX_FOLDER. */
ee_status ee_sandbox_declare(ee_sandbox *sandbox, const char *path);

/* Where a declared path appears inside. */
ee_path ee_sandbox_path(const char *path);

/* Adds or replaces a variable of the environment. */
ee_status ee_sandbox_set(ee_sandbox *sandbox, const char *name, const char *value);

/* Returns once the sandbox stands. If it cannot be made, that is EE_LACKING (sandbox_unavailable)
 * with the cure. The command names paths inside; one that cannot be run ends with status 127 or
 * 126. The description may be freed at once. */
ee_status ee_sandbox_start(ee_child **out, const ee_sandbox *sandbox, const char *const *command);

#endif
