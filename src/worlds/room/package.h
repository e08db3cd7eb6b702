/* Room packages: a folder with world.sdf, manifest.json and perhaps protocol.json. */
#ifndef EE_WORLDS_ROOM_PACKAGE_H
#define EE_WORLDS_ROOM_PACKAGE_H

#include "worlds/room/sdf.h"

/* The bytes of a package, which are read once, then hashed and parsed. Starts zeroed. */
typedef struct ee_package_files {
    ee_buffer sdf, manifest, protocol;
    bool has_protocol;
} ee_package_files;

void ee_package_files_free(ee_package_files *files);

/* Refuses links (package_symlink_entry), other files than the three and what file managers leave
 * (package_unknown_entry), and a file past the limit (sdf_too_large and the like). */
ee_status ee_package_read(ee_package_files *out, const char *folder);
/* The same, but the folder may lack a manifest. */
ee_status ee_package_read_unpacked(ee_package_files *out, const char *folder);
/* Reads only an SDF file, of any name. */
ee_status ee_package_read_sdf(ee_package_files *out, const char *path);
/* The folder must be new. */
ee_status ee_package_write(const char *folder, const ee_package_files *files);

/* The files of a room. `protocol` is the digest that the manifest names, or NULL for none. */
ee_status ee_package_make(ee_package_files *out, const ee_room *room, const ee_digest *protocol);

typedef struct ee_package {
    ee_room room;
    ee_room_route route;
    ee_digest sdf, manifest, package, fingerprint;
} ee_package;

/* Checks everything: the manifest, the hashes, the profile, the roles and the geometry. `folder`
 * only names the files in an error. */
ee_status ee_package_check(ee_package *out, const ee_package_files *files, const char *folder);
/* Reads and checks. */
ee_status ee_package_load(ee_package *out, const char *folder);

/* The hashes, counts, roles, spawn and route, as `validate` prints them. NULL if memory ran out. */
json_t *ee_package_json(const ee_package *package);

/* Parses a manifest and checks its form (manifest_schema), but not against any SDF. */
ee_status ee_manifest_read(json_t **out, const char *text, size_t size, const char *name);
/* Gives the room the roles and the spawn of a manifest that was read. Errors have a place. */
ee_status ee_manifest_apply(ee_room *room, const json_t *manifest);
/* Replaces `out` with the manifest of a room whose SDF has these bytes. */
ee_status ee_manifest_write(ee_buffer *out, const ee_room *room, const ee_buffer *sdf,
                            const ee_digest *protocol);

#endif
