/* MiniGrid in protocols: {"id": "MiniGrid-DoorKey-8x8-v0", "options": {"max_steps": 200}}. */
#ifndef EE_WORLDS_MINIGRID_KIND_H
#define EE_WORLDS_MINIGRID_KIND_H

#include "contract/world.h"

extern const ee_world_kind ee_minigrid_kind;

#endif
