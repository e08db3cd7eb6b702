#include "process/cgroup.h"

#include "base/text.h"
#include "process/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static bool hands_down_controllers(const char *folder) {
    char controllers[256];
    ee_kernel_text(controllers, sizeof controllers, AT_FDCWD,
                   ee_path_join(folder, "cgroup.subtree_control").text);
    return strstr(controllers, "memory") && strstr(controllers, "pids");
}

static bool belongs_to(const char *path, uid_t user) {
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_uid == user && (facts.st_mode & S_IWUSR);
}

/* A cgroup that holds a process cannot hand down controllers, so ours go beside our own. Root owns
 * every cgroup, which does not make one ours to use. */
ee_path ee_cgroup_delegated(const char *membership, const char *mount, uid_t user) {
    const ee_path none = {""};
    if (user == 0 || strncmp(membership, "0::/", 4) != 0 || strchr("\n", membership[4])) {
        return none;
    }
    const char *own = membership + 3;
    const ee_path parent =
        ee_path_parent(ee_path_of("%s%.*s", mount, (int)strcspn(own, "\n"), own).text);
    const bool delegated = belongs_to(parent.text, user) &&
                           belongs_to(ee_path_join(parent.text, "cgroup.procs").text, user) &&
                           hands_down_controllers(parent.text);
    return delegated ? parent : none;
}

ee_status ee_cgroup_find(ee_path *out) {
    const char *named = getenv("ECHOEXAM_CGROUP");
    if (!named) {
        char membership[PATH_MAX];
        ee_kernel_text(membership, sizeof membership, AT_FDCWD, "/proc/self/cgroup");
        *out = ee_cgroup_delegated(membership, "/sys/fs/cgroup", geteuid());
        if (out->text[0] && access(out->text, W_OK) != 0) {
            out->text[0] = '\0'; /* a container's read-only view */
        }
        return EE_OK;
    }
    *out = ee_path_of("%s", named);
    if (named[0] && !hands_down_controllers(named)) {
        return ee_fail(EE_LACKING, "cgroup_unusable",
                       "ECHOEXAM_CGROUP names %s, whose cgroup.subtree_control lacks memory or "
                       "pids; enable both, or set the variable to nothing",
                       named);
    }
    return EE_OK;
}

static bool set_number(const ee_path *cgroup, const char *name, uint64_t value) {
    return ee_kernel_write(ee_path_join(cgroup->text, name).text,
                           ee_phrase_of("%" PRIu64, value).text);
}

ee_status ee_cgroup_create(ee_path *out, const char *parent, uint64_t memory_bytes,
                           uint64_t tasks) {
    ee_path made = ee_path_join(parent, "echoexam-XXXXXX");
    if (mkdtemp(made.text)) {
        *out = made;
        /* Only a kernel that accounts for swap has this file. */
        set_number(out, "memory.swap.max", 0);
        if (set_number(out, "memory.max", memory_bytes) && set_number(out, "pids.max", tasks)) {
            return EE_OK;
        }
    }
    return ee_fail(EE_LACKING, "cgroup_unusable",
                   "cannot make a cgroup in %s: %s; set ECHOEXAM_CGROUP to nothing to do without",
                   parent, strerror(errno));
}

bool ee_cgroup_ran_out_of_memory(const ee_path *cgroup) {
    return cgroup->text[0] &&
           ee_kernel_number(AT_FDCWD, ee_path_join(cgroup->text, "memory.events").text,
                            "\noom_kill ") > 0;
}

void ee_cgroup_remove(ee_path *cgroup) {
    if (cgroup->text[0]) {
        rmdir(cgroup->text);
    }
    cgroup->text[0] = '\0';
}
