/* Any Gymnasium environment, in a sandbox of its own. See docs/guides/worlds.md. */
#ifndef EE_WORLDS_REMOTE_GYMNASIUM_H
#define EE_WORLDS_REMOTE_GYMNASIUM_H

#include "contract/world.h"

extern const ee_world_kind ee_gymnasium_world;

#endif
