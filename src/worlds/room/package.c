#include "worlds/room/package.h"

#include "base/files.h"

#include <dirent.h>
#include <fnmatch.h>

void ee_package_files_free(ee_package_files *files) {
    ee_buffer_free(&files->sdf);
    ee_buffer_free(&files->manifest);
    ee_buffer_free(&files->protocol);
}

static bool matches_any(const char *name, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD) != 0) {
        patterns++;
    }
    return *patterns;
}

static ee_status check_entry(const char *folder, const char *name) {
    static const char *const litter[] = {
        ".",          "..",          ".DS_Store",         "._*",      "Thumbs.db", "ehthumbs.db",
        ".directory", "desktop.ini", "*:Zone.Identifier", "__MACOSX", NULL};
    const ee_path path = ee_path_join(folder, name);
    struct stat facts;
    if (lstat(path.text, &facts) != 0) {
        return ee_fail_errno("read", path.text);
    }
    if (S_ISLNK(facts.st_mode)) {
        return ee_fail(EE_BAD_INPUT, "package_symlink_entry",
                       "%s is a symbolic link; put the file itself there", path.text);
    }
    if (strcmp(name, "world.sdf") != 0 && strcmp(name, "manifest.json") != 0 &&
        strcmp(name, "protocol.json") != 0 && !matches_any(name, litter)) {
        return ee_fail(EE_BAD_INPUT, "package_unknown_entry",
                       "%s does not belong in a room package, which holds only world.sdf, "
                       "manifest.json and protocol.json; move it out",
                       path.text);
    }
    return EE_OK;
}

static ee_status check_entries(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return ee_fail_errno("read the room package", folder);
    }
    ee_status status = EE_OK;
    for (const struct dirent *entry; status == EE_OK && (entry = readdir(listing));) {
        status = check_entry(folder, entry->d_name);
    }
    closedir(listing);
    return status;
}

static ee_status read_bounded(ee_buffer *out, const char *path, const char *too_large) {
    struct stat facts;
    if (stat(path, &facts) == 0 && facts.st_size > EE_ROOM_FILE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, too_large, "%s is past the limit of 1 MiB", path);
    }
    return ee_file_read(out, path, EE_ROOM_FILE_LIMIT);
}

ee_status ee_package_read_sdf(ee_package_files *out, const char *path) {
    return read_bounded(&out->sdf, path, "sdf_too_large");
}

static ee_status refuse_missing(const char *folder, const char *name) {
    return ee_fail(EE_BAD_INPUT, "package_missing_file",
                   "%s has no %s, so it is no room package; `echoexam room pack` makes one", folder,
                   name);
}

ee_status ee_package_read_unpacked(ee_package_files *out, const char *folder) {
    const ee_path sdf = ee_path_join(folder, "world.sdf");
    const ee_path manifest = ee_path_join(folder, "manifest.json");
    const ee_path protocol = ee_path_join(folder, "protocol.json");
    if (ee_path_exists(folder) && !ee_path_exists(sdf.text)) {
        return refuse_missing(folder, "world.sdf");
    }
    EE_TRY(check_entries(folder));
    EE_TRY(ee_package_read_sdf(out, sdf.text));
    if (ee_path_exists(manifest.text)) {
        EE_TRY(read_bounded(&out->manifest, manifest.text, "manifest_too_large"));
    }
    out->has_protocol = ee_path_exists(protocol.text);
    return out->has_protocol ? read_bounded(&out->protocol, protocol.text, "protocol_too_large")
                             : EE_OK;
}

ee_status ee_package_read(ee_package_files *out, const char *folder) {
    EE_TRY(ee_package_read_unpacked(out, folder));
    return out->manifest.data ? EE_OK : refuse_missing(folder, "manifest.json");
}

static ee_status write_member(const char *folder, const char *name, const ee_buffer *bytes) {
    return ee_file_write(ee_path_join(folder, name).text, bytes->data, bytes->size, 0);
}

ee_status ee_package_write(const char *folder, const ee_package_files *files) {
    EE_TRY(ee_folder_create(folder, 0777));
    EE_TRY(write_member(folder, "world.sdf", &files->sdf));
    EE_TRY(write_member(folder, "manifest.json", &files->manifest));
    return files->has_protocol ? write_member(folder, "protocol.json", &files->protocol) : EE_OK;
}

ee_status ee_package_make(ee_package_files *out, const ee_room *room, const ee_digest *protocol) {
    ee_buffer_resize(&out->sdf, 0);
    ee_sdf_write(&out->sdf, room);
    EE_TRY(ee_buffer_status(&out->sdf));
    return ee_manifest_write(&out->manifest, room, &out->sdf, protocol);
}

static ee_status check_hashes(const ee_package *package, const ee_package_files *files,
                              const json_t *manifest) {
    const ee_hex sdf = ee_digest_hex(&package->sdf);
    if (!ee_json_is(json_object_get(manifest, "sdf"), "sha256", sdf.text)) {
        return ee_at("sdf", ee_fail(EE_BAD_INPUT, "sdf_hash_mismatch",
                                    "world.sdf has the hash %s. If you changed it, or its line "
                                    "ends were converted, run `echoexam room pack` on the folder",
                                    sdf.text));
    }
    const ee_digest digest = ee_sha256(ee_buffer_string(&files->protocol), files->protocol.size);
    const ee_hex protocol = ee_digest_hex(&digest);
    if (files->has_protocol && !ee_json_is(manifest, "protocol_sha256", protocol.text)) {
        return ee_fail(EE_BAD_INPUT, "protocol_hash_mismatch",
                       "\"protocol_sha256\" is not %s, the hash of protocol.json. If you changed "
                       "it, run `echoexam room pack` on the folder",
                       protocol.text);
    }
    return EE_OK;
}

ee_status ee_package_check(ee_package *out, const ee_package_files *files, const char *folder) {
    const char *sdf = ee_buffer_string(&files->sdf);
    const char *text = ee_buffer_string(&files->manifest);
    const ee_path name = ee_path_join(folder, "manifest.json");
    out->sdf = ee_sha256(sdf, files->sdf.size);
    out->manifest = ee_sha256(text, files->manifest.size);

    json_auto_t *manifest = NULL;
    EE_TRY(ee_manifest_read(&manifest, text, files->manifest.size, name.text));
    EE_TRY(ee_json_locate(check_hashes(out, files, manifest), name.text, text));
    EE_TRY(ee_sdf_read(&out->room, sdf, files->sdf.size, ee_path_join(folder, "world.sdf").text));
    EE_TRY(ee_json_locate(ee_manifest_apply(&out->room, manifest), name.text, text));
    const ee_status status = ee_room_check_geometry(&out->route, &out->room);
    if (status != EE_OK) {
        ee_error_prefix("%s: ", folder);
        return status;
    }

    json_auto_t *hashes = json_pack("{soso}", "manifest_sha256", ee_json_hex(&out->manifest),
                                    "sdf_sha256", ee_json_hex(&out->sdf));
    EE_TRY(ee_json_digest(&out->package, hashes, EE_JSON_SORTED));
    return ee_room_fingerprint(&out->fingerprint, &out->room);
}

ee_status ee_package_load(ee_package *out, const char *folder) {
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    EE_TRY(ee_package_read(&files, folder));
    return ee_package_check(out, &files, folder);
}

json_t *ee_package_json(const ee_package *package) {
    const ee_room *room = &package->room;
    json_auto_t *roles = json_object();
    json_auto_t *counts = json_object();
    for (size_t i = 0; i < room->count; i++) {
        const ee_role role = room->models[i].role;
        if (ee_json_set(roles, room->models[i].name, json_string(ee_role_names[role])) ||
            ee_json_set(counts, ee_role_names[role],
                        json_integer((json_int_t)ee_room_count(room, role)))) {
            return NULL;
        }
    }
    return json_pack("{sosososo sisOsO soso s{sisi}}", "sdf_sha256", ee_json_hex(&package->sdf),
                     "manifest_sha256", ee_json_hex(&package->manifest), "package_sha256",
                     ee_json_hex(&package->package), "fingerprint_sha256",
                     ee_json_hex(&package->fingerprint), "models", (int)room->count, "role_counts",
                     counts, "roles", roles, "spawn_mm", ee_point_json(room->spawn), "approach_mm",
                     ee_point_json(package->route.approach), "attached_cells", "spawn",
                     package->route.spawn_cells, "approach", package->route.approach_cells);
}
