/* Makes a room package from a user's SDF file. */
#ifndef EE_WORLDS_ROOM_PACK_H
#define EE_WORLDS_ROOM_PACK_H

#include "worlds/room/package.h"

/* What is NULL is taken from the package's old manifest. Failing that, the floor and the station
 * are the models that are called so, and the spawn is missing. */
typedef struct ee_packing {
    const char *floor, *station; /* names of models; all others are barriers */
    const char *spawn;           /* "X,Y" in metres */
} ee_packing;

/* Replaces the manifest in `files` and checks the package. An SDF outside the profile is
 * replaced too, and the object `account` then says how; see ee_sdf_import. `name` is the SDF's, for
 * errors. */
ee_status ee_package_pack(ee_package *out, ee_package_files *files, json_t *account,
                          const ee_packing *packing, const char *name);

#endif
