/* {"corridor": LENGTH}: a game of one level in the form of ARC-AGI-3, won by that many steps to the
 * right. It is a fixture for testing players, and no measure of skill. */
#ifndef EE_WORLDS_CORRIDOR_CORRIDOR_H
#define EE_WORLDS_CORRIDOR_CORRIDOR_H

#include "contract/world.h"

extern const ee_world_kind ee_corridor_world;

#endif
