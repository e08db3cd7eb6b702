/* An arm's "checkpoint": a path with {world} and {replicate} in it. */
#ifndef EE_PROTOCOL_CHECKPOINT_H
#define EE_PROTOCOL_CHECKPOINT_H

#include "protocol/protocol.h"

/* Checks the key, if the player's entry has it, and fills in `checkpoint` and `per_world`. */
ee_status ee_checkpoint_parse(ee_player *player, const ee_protocol *protocol);

/* A new list of the paths that it may stand for in that world; the first that exists is meant. For
 * "ale_py:ALE/Pong-v5", {world} is that, "ALE/Pong-v5", or "ALE-Pong-v5" as rl-zoo writes it. */
ee_status ee_checkpoint_paths(json_t **out, const ee_player *player, const ee_named_world *world);

#endif
