/* A world that is only a name in a file of scores. */
#ifndef EE_WORLDS_IMPORTED_IMPORTED_H
#define EE_WORLDS_IMPORTED_IMPORTED_H

#include "contract/world.h"

extern const ee_world_kind ee_imported_world;

#endif
