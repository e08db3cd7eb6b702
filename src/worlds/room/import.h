/* A world as Gazebo or its building editor saved it, made into a room. */
#ifndef EE_WORLDS_ROOM_IMPORT_H
#define EE_WORLDS_ROOM_IMPORT_H

#include "worlds/room/room.h"

/* Each collision box becomes a model, and a ground plane the floor. `account` is an object that
 * gets "dropped", "changed" and "refused": for each phrase, the lines to which it applies. Anything
 * under "refused" fails the call, as sdf_unsupported_element, once the whole file has been read. */
ee_status ee_sdf_import(ee_room *out, json_t *account, const char *text, size_t size,
                        const char *name);

/* Adds a line "FRONT PHRASE (lines 3, 8)" for each phrase of one part of an account. */
void ee_sdf_account_write(ee_buffer *out, const json_t *account, const char *part,
                          const char *front);

#endif
