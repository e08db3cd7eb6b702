/* Where a run with "stop_early" ends. The run and the audit find it in the same way. */
#ifndef EE_RESULT_STOP_H
#define EE_RESULT_STOP_H

#include "cell/runtime.h"

/* Sees to it that the block has been played. */
typedef ee_status ee_block_supply(void *context, size_t block);

/* Reads the traces block by block, and cuts the protocol's `blocks` at the first after which every
 * deciding claim holds. `supply` may be NULL. Without "stop_early" it does nothing. */
ee_status ee_stop_find(ee_protocol *protocol, const ee_runtime *runtime, ee_block_supply *supply,
                       void *context);

#endif
