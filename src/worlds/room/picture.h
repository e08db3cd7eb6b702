/* Pictures of a room, and of a path through it. */
#ifndef EE_WORLDS_ROOM_PICTURE_H
#define EE_WORLDS_ROOM_PICTURE_H

#include "worlds/room/room.h"

/* The room from above, and below that from the south, with a line each metre. The caller frees the
 * RGB pixels, which have few enough colours for a GIF. */
ee_status ee_room_draw_rgb(uint8_t **pixels, size_t *width, size_t *height, const ee_room *room,
                           const ee_point *path, size_t length);

/* The room from above: # barrier, C station, . floor, S spawn, * path and @ its end. */
void ee_room_draw_text(ee_buffer *out, const ee_room *room, const ee_point *path, size_t length);

#endif
