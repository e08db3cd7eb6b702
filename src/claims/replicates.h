/* Replicates with the same bytes and arguments are copies of one training run. */
#ifndef EE_CLAIMS_REPLICATES_H
#define EE_CLAIMS_REPLICATES_H

#include "protocol/protocol.h"

/* Gives, by world and then by player, a hash of what plays there, whatever its files are called.
 * `files` are the lock's. The caller frees *out. */
ee_status ee_replicates_identify(uint64_t **out, const ee_protocol *protocol, const json_t *files);

/* Warns of each arm that has copies. */
ee_status ee_replicates_warn(ee_warnings *warnings, const ee_protocol *protocol,
                             const uint64_t *identities);

#endif
