/* A cgroup (version 2) for one sandbox, where the user has been delegated one. */
#ifndef EE_PROCESS_CGROUP_H
#define EE_PROCESS_CGROUP_H

#include "base/files.h"

/* The folder below which to make them: $ECHOEXAM_CGROUP, or else, for a plain user, the parent of
 * our own cgroup if it is the user's and hands down the memory and pids controllers. It is empty if
 * there is none. A named one that does not serve is EE_LACKING (cgroup_unusable). */
ee_status ee_cgroup_find(ee_path *out);

/* The automatic half: `membership` is the text of /proc/self/cgroup, `mount` the hierarchy. */
ee_path ee_cgroup_delegated(const char *membership, const char *mount, uid_t user);

ee_status ee_cgroup_create(ee_path *out, const char *parent, uint64_t memory_bytes, uint64_t tasks);
bool ee_cgroup_ran_out_of_memory(const ee_path *cgroup);
/* An empty path is fine. */
void ee_cgroup_remove(ee_path *cgroup);

#endif
