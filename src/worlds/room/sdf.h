/* Rooms as SDF, in the profile sim3-boxes-v1 (docs/experiments/rooms.md), and the worlds that
 * backends load. */
#ifndef EE_WORLDS_ROOM_SDF_H
#define EE_WORLDS_ROOM_SDF_H

#include "worlds/room/room.h"

enum {
    EE_ROOM_FILE_LIMIT = 1 << 20
};

/* Reads the models; roles and the spawn are the manifest's. Anything outside the profile is refused
 * with an sdf_* code, `name`, the line and the element. */
ee_status ee_sdf_read(ee_room *out, const char *text, size_t size, const char *name);

/* The room as a package holds it. */
void ee_sdf_write(ee_buffer *out, const ee_room *room);

/* The effective world: the room and the rig, released at the spawn. Model i is called "m<i>", so
 * nothing that a user typed reaches a backend. It is one line that needs no escape in JSON. */
void ee_effective_sdf(ee_buffer *out, const ee_room *room);
void ee_effective_mjcf(ee_buffer *out, const ee_room *room);

#endif
