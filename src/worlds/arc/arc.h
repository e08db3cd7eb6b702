/* {"arc": GAME, "games": FOLDER}: an ARC-AGI-3 game, run by the official toolkit in a sandbox of
 * its own. See docs/experiments/arc.md. */
#ifndef EE_WORLDS_ARC_ARC_H
#define EE_WORLDS_ARC_ARC_H

#include "contract/world.h"

extern const ee_world_kind ee_arc_game_world;

/* Whether the entry's "info" lists the key. */
bool ee_arc_tells(const json_t *entry, const char *key);

#endif
