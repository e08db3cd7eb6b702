/* The World interface, spoken over the wire to a child. docs/reference/wire.md gives the messages.
 *
 * A kind starts its child in whatever way it needs, and this does the rest: it learns the spaces,
 * queues resets and steps until `settle`, and keeps the metrics. A failure of the child is
 * EE_LACKING under a code world_X, for each child_X of process/child.h. */
#ifndef EE_WORLDS_REMOTE_PROXY_H
#define EE_WORLDS_REMOTE_PROXY_H

#include "contract/world.h"
#include "process/child.h"
#include "process/limits.h"

typedef struct ee_world_proxy_setup {
    const json_t *opening; /* an object, whose members go into the "open" message */
    size_t metric_count;   /* the child reports success, and then so many */
    ee_limits limits;      /* only the two time-outs are read */

    /* For the lock, unless it is NULL. `opened` is the answer to "open". */
    ee_status (*environment)(json_t **out, const json_t *entry, const ee_host *host,
                             const json_t *opened);
    const json_t *entry;
    const ee_host *host;
} ee_world_proxy_setup;

/* Takes over the child, even when it fails. One that cannot make its world is EE_BAD_INPUT. */
ee_status ee_world_proxy_open(ee_world **out, ee_child *child, const ee_world_proxy_setup *setup);

#endif
