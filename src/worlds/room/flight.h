/* The world "room": a body with thrust must find the charging station. See
 * docs/experiments/rooms.md. */
#ifndef EE_WORLDS_ROOM_FLIGHT_H
#define EE_WORLDS_ROOM_FLIGHT_H

#include "contract/world.h"

extern const ee_world_kind ee_room_world;

#endif
