#include "process/identity.h"

#include "process/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STAGING "/tmp"

/* The kernel's mount interface, which C libraries before glibc 2.36 do not declare. */
enum {
    NOBODY = 65534,
    TREE_CLONE = 1,
    TREE_RECURSIVE = 0x8000,
    FROM_DESCRIPTOR = 4,
    ATTRIBUTE_IDMAP = 0x100000,
    CALL_OPEN_TREE = 428,
    CALL_MOVE_MOUNT = 429,
    CALL_MOUNT_SETATTR = 442
};

typedef struct mount_attributes {
    uint64_t set, clear, propagation, user_namespace;
} mount_attributes;

/* Root in a rootless container stands for a plain user, who is held to limits like any other. */
static bool is_host_root(void) {
    if (geteuid() != 0) {
        return false;
    }
    char map[64];
    ee_kernel_text(map, sizeof map, AT_FDCWD, "/proc/self/uid_map");
    const char *inside = map + strspn(map, " ");
    return inside[0] != '0' || inside[1 + strspn(inside + 1, " ")] == '0';
}

static bool may_mount(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {0};
    return syscall(SYS_capget, &header, sets) == 0 && (sets[0].effective >> CAP_SYS_ADMIN & 1);
}

static void hold_namespace(int report, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        unshare(CLONE_NEWUSER) == 0 && write(report, "", 1) == 1) {
        for (;;) {
            pause();
        }
    }
    _exit(write(report, "!", 1) == 1 ? 1 : 2);
}

/* Only a process can make a user namespace, and only one outside it can map it. */
static int open_mapping(void) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return -1;
    }
    const pid_t parent = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
        hold_namespace(ends[1], parent);
    }
    close(ends[1]);
    char failed = 1;
    int mapping = -1;
    if (pid > 0 && TEMP_FAILURE_RETRY(read(ends[0], &failed, 1)) == 1 && !failed &&
        ee_kernel_write(ee_path_of("/proc/%d/uid_map", pid).text, "0 65534 1") &&
        ee_kernel_write(ee_path_of("/proc/%d/gid_map", pid).text, "0 65534 1")) {
        mapping = open(ee_path_of("/proc/%d/ns/user", pid).text, O_RDONLY | O_CLOEXEC);
    }
    close(ends[0]);
    if (pid > 0) {
        kill(pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    }
    return mapping;
}

void ee_identity_open(ee_identity *identity, bool mounts) {
    identity->drops = is_host_root();
    identity->stages = identity->drops && mounts && may_mount();
    identity->mapping = identity->stages ? open_mapping() : -1;
}

void ee_identity_close(ee_identity *identity) {
    ee_close(&identity->mapping);
}

void ee_identity_allow(ee_identity *identity, const char *device) {
    struct stat facts;
    if (stat(device, &facts) != 0 || facts.st_gid == 0) {
        return;
    }
    size_t place = 0;
    while (place < identity->group_count && identity->groups[place] != facts.st_gid) {
        place++;
    }
    if (place == identity->group_count && place < EE_IDENTITY_GROUP_LIMIT) {
        identity->groups[identity->group_count++] = facts.st_gid;
    }
}

typedef struct look {
    ee_watch *watch;
    int pid;
    bool opened;
} look;

/* Unlike the C library's function, the system call changes the user of this thread alone. */
static void *look_as_nobody(void *argument) {
    look *self = argument;
    self->opened =
        syscall(SYS_setresuid, -1, NOBODY, -1) == 0 && ee_watch_open(self->watch, self->pid);
    return NULL;
}

bool ee_identity_watch(const ee_identity *identity, ee_watch *watch, int pid) {
    look self = {watch, pid, false};
    pthread_t thread;
    if (identity->drops && pthread_create(&thread, NULL, look_as_nobody, &self) == 0) {
        pthread_join(thread, NULL);
    }
    return self.opened;
}

ee_stage ee_stage_of(size_t index, const char *source, bool folder) {
    ee_stage stage = {.source = source, .folder = folder};
    snprintf(stage.path, sizeof stage.path, STAGING "/%u", (unsigned)index);
    return stage;
}

/* Some file systems, such as NFS and overlayfs, cannot map. Their files show as they are. */
static void take_source(ee_stage *stage, int mapping) {
    mount_attributes attributes = {.set = ATTRIBUTE_IDMAP, .user_namespace = (uint64_t)mapping};
    stage->descriptor = mapping < 0 ? -1
                                    : (int)syscall(CALL_OPEN_TREE, AT_FDCWD, stage->source,
                                                   TREE_CLONE | TREE_RECURSIVE | O_CLOEXEC);
    stage->mapped = stage->descriptor >= 0 &&
                    syscall(CALL_MOUNT_SETATTR, stage->descriptor, "",
                            AT_EMPTY_PATH | TREE_RECURSIVE, &attributes, sizeof attributes) == 0;
    if (!stage->mapped) {
        ee_close(&stage->descriptor);
        stage->descriptor = open(stage->source, O_PATH | O_CLOEXEC);
    }
    if (stage->descriptor < 0) {
        ee_launch_fail("open", stage->source);
    }
}

static bool attach(const ee_stage *stage) {
    if (stage->mapped) {
        return syscall(CALL_MOVE_MOUNT, stage->descriptor, "", AT_FDCWD, stage->path,
                       FROM_DESCRIPTOR) == 0;
    }
    /* A fixed number needs no formatting, which is not safe in a fork. */
    return dup3(stage->descriptor, EE_IDENTITY_DESCRIPTOR, O_CLOEXEC) >= 0 &&
           mount("/proc/self/fd/6", stage->path, NULL, MS_BIND | MS_REC, NULL) == 0;
}

static void stage_mounts(int mapping, ee_stage *stages, size_t count) {
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) {
        ee_launch_fail("make", "a mount namespace");
    }
    /* The sources come first, since the staging folder may hide some. */
    for (size_t i = 0; i < count; i++) {
        take_source(&stages[i], mapping);
    }
    if (mount("tmpfs", STAGING, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") != 0) {
        ee_launch_fail("mount", STAGING);
    }
    for (size_t i = 0; i < count; i++) {
        const ee_stage *stage = &stages[i];
        const int made = stage->folder ? mkdir(stage->path, 0755)
                                       : open(stage->path, O_CREAT | O_WRONLY | O_CLOEXEC, 0644);
        if (made < 0 || !attach(stage)) {
            ee_launch_fail("stage", stage->source);
        }
    }
}

void ee_identity_assume(const ee_identity *identity, ee_stage *stages, size_t count) {
    if (identity->stages) {
        stage_mounts(identity->mapping < 0 ? -1 : EE_IDENTITY_DESCRIPTOR, stages, count);
    }
    close(EE_IDENTITY_DESCRIPTOR);
    if (identity->drops && (syscall(SYS_setgroups, identity->group_count, identity->groups) != 0 ||
                            syscall(SYS_setresgid, NOBODY, NOBODY, NOBODY) ||
                            syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY))) {
        ee_launch_fail("become", "the user nobody");
    }
}
