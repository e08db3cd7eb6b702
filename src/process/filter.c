#include "process/filter.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *const DENIED[] = {
    /* Memory that outlasts its mapping, and so escapes the limit on address space. */
    "memfd_secret", "msgget", "semget", "mq_open", "io_uring_setup", "vmsplice",
    /* Other namespaces and mounts. */
    "umount2", "pivot_root", "chroot", "fsopen", "fspick", "fsmount", "open_tree", "move_mount",
    "open_by_handle_at",
    /* What no namespace divides, and parts of the kernel that no agent needs. */
    "add_key", "request_key", "keyctl", "syslog", "bpf", "perf_event_open", "userfaultfd", "ptrace",
    "process_vm_readv", "process_vm_writev", "pidfd_getfd", "fanotify_init"};

static const char *const ENTERING[] = {"unshare", "setns", "mount"};

static int deny(scmp_filter_ctx filter, const char *name, unsigned error,
                const struct scmp_arg_cmp *condition) {
    const int call = seccomp_syscall_resolve_name(name);
    if (call == __NR_SCMP_ERROR) {
        return 0; /* newer than this libseccomp */
    }
    return seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(error), call, condition != NULL,
                                  condition);
}

/* A network namespace does not hold every family: vsock reaches the machine's hypervisor. */
static int deny_socket_families(scmp_filter_ctx filter) {
    int failed = deny(filter, "socket", EAFNOSUPPORT, &SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
    for (unsigned family = AF_INET + 1; family < AF_NETLINK; family++) {
        if (family != AF_INET6) {
            failed |= deny(filter, "socket", EAFNOSUPPORT, &SCMP_A0(SCMP_CMP_EQ, family));
        }
    }
    return failed;
}

static int add_rules(scmp_filter_ctx filter, const ee_sandbox *sandbox) {
    /* The flags of clone3 lie behind a pointer. ENOSYS makes the C library use clone. */
    int failed = deny(filter, "clone3", ENOSYS, NULL) | deny_socket_families(filter);
    for (size_t i = 0; i < EE_COUNT(DENIED); i++) {
        failed |= deny(filter, DENIED[i], EPERM, NULL);
    }
    for (size_t i = 0; i < EE_COUNT(ENTERING) && !sandbox->serves_forks; i++) {
        failed |= deny(filter, ENTERING[i], EPERM, NULL);
    }
    if (sandbox->limits.processes <= 1) {
        failed |= deny(filter, "fork", EPERM, NULL) | deny(filter, "vfork", EPERM, NULL) |
                  deny(filter, "clone", EPERM, &SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0));
    }
    if (!sandbox->gpu) {
        const unsigned shared = MAP_SHARED | MAP_ANONYMOUS;
        failed |= deny(filter, "memfd_create", EPERM, NULL) | deny(filter, "shmget", EPERM, NULL) |
                  deny(filter, "mmap", EPERM, &SCMP_A3(SCMP_CMP_MASKED_EQ, shared, shared));
    }
    return failed;
}

ee_status ee_filter_open(int *out, const ee_sandbox *sandbox) {
    *out = memfd_create("filter", MFD_CLOEXEC);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    const bool made = *out >= 0 && filter && add_rules(filter, sandbox) == 0 &&
                      seccomp_export_bpf(filter, *out) == 0 && lseek(*out, 0, SEEK_SET) == 0;
    const int error = errno;
    seccomp_release(filter);
    if (!made) {
        return ee_fail(EE_LACKING, "sandbox_unavailable",
                       "cannot build the seccomp filter: %s; it needs libseccomp 2.5 and a kernel "
                       "with seccomp",
                       strerror(error));
    }
    return EE_OK;
}
