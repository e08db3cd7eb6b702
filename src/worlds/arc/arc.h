/* {"arc": GAME, "games": FOLDER}: an ARC-AGI-3 game, run by the official toolkit in a sandbox of
 * its own. See docs/arc.md. */
#ifndef EE_WORLDS_ARC_ARC_H
#define EE_WORLDS_ARC_ARC_H

#include "contract/world.h"

extern const ee_world_kind ee_arc_game_world;

#endif
