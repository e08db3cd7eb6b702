/* Which files a declared path stands for. The lock and the sandbox both ask here. */
#ifndef EE_PROCESS_DECLARED_H
#define EE_PROCESS_DECLARED_H

#include "base/files.h"
#include "contract/facts.h"

/* Refuses `path`, which resolves to `real`, if it would show one of the host's private paths. */
ee_status ee_declared_check(const ee_host *host, const char *path, const char *real);

/* Whether a part of the path has a name under which people keep keys, such as .env or .git. */
bool ee_declared_is_secret(const char *path);

typedef struct ee_declared_walk {
    const ee_host *host;
    bool copied;    /* so secrets and litter are left out, which a mount cannot do */
    ee_visit *file; /* for each regular file, with the facts of what a link leads to; or NULL */
    ee_visit *link; /* for each link that is followed; or NULL */
    void *context;
} ee_declared_walk;

/* Walks a folder as ee_tree_walk does, but follows links. It warns of those that it does not
 * follow, and refuses a socket, a pipe and a link to what is private. */
ee_status ee_declared_walk_folder(const ee_declared_walk *walk, const char *folder);

#endif
