#ifndef EE_WORLDS_ARC_PAGE_H
#define EE_WORLDS_ARC_PAGE_H

#include "contract/world.h"

/* Each game's levels against actions, for report.html. */
extern const ee_world_view ee_arc_page;

#endif
