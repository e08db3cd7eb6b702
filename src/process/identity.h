/* Whom a sandbox runs as on the host.
 *
 * Root ignores the limit on processes, so root's sandboxes run as nobody, who cannot enter a folder
 * such as /root. Before the change of user, each mount is therefore staged under a path that anyone
 * can enter, in a private mount namespace, with root's files mapped to nobody. */
#ifndef EE_PROCESS_IDENTITY_H
#define EE_PROCESS_IDENTITY_H

#include "base/files.h"
#include "process/watch.h"

#include <sys/types.h>

enum {
    EE_IDENTITY_GROUP_LIMIT = 8
};

typedef struct ee_identity {
    bool drops;                            /* we are root on the host */
    bool stages;                           /* and may mount, which root in a container may not */
    int mapping;                           /* a user namespace in which root is nobody, or -1 */
    gid_t groups[EE_IDENTITY_GROUP_LIMIT]; /* that nobody is given */
    size_t group_count;
} ee_identity;

enum {
    EE_IDENTITY_DESCRIPTOR = 6 /* in the fork: the mapping, or any file if there is none */
};

/* `mounts` says whether there is anything to stage. */
void ee_identity_open(ee_identity *identity, bool mounts);
void ee_identity_close(ee_identity *identity);

/* Gives nobody the group that opens a device, as `render` does /dev/kfd, unless it is root's. */
void ee_identity_allow(ee_identity *identity, const char *device);

/* ee_watch_open, as the sandbox's user. Root in a container lacks SYS_PTRACE, and may not look into
 * a sandbox that its owner may. */
bool ee_identity_watch(const ee_identity *identity, ee_watch *watch, int pid);

typedef struct ee_stage {
    const char *source;
    char path[24]; /* where bubblewrap finds it */
    bool folder;
    int descriptor;
    bool mapped;
} ee_stage;

ee_stage ee_stage_of(size_t index, const char *source, bool folder);

/* Between fork and exec: stages the mounts and changes user, or exits. */
void ee_identity_assume(const ee_identity *identity, ee_stage *stages, size_t count);

#endif
