/* The commands on room packages. */
#include "cli/cli.h"

#include "base/files.h"
#include "base/text.h"
#include "report/gif.h"
#include "worlds/room/engines.h"
#include "worlds/room/import.h"
#include "worlds/room/pack.h"
#include "worlds/room/picture.h"

#include <ctype.h>
#include <fnmatch.h>

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ee_cli_is_room(const char *path) {
    const bool only_a_protocol =
        ee_folder_has(path, "protocol.json") && !ee_folder_has(path, "world.sdf");
    return (is_folder(path) && !only_a_protocol) || strcmp(file_name(path), "manifest.json") == 0 ||
           fnmatch("*.sdf", path, FNM_CASEFOLD) == 0 || fnmatch("*.world", path, FNM_CASEFOLD) == 0;
}

/* One of a package's files stands for its folder. */
static ee_path package_folder(const char *path) {
    const ee_path parent = ee_path_parent(path);
    const bool member =
        strcmp(file_name(path), "manifest.json") == 0 || strcmp(file_name(path), "world.sdf") == 0;
    return member && ee_folder_has(parent.text, "manifest.json") ? parent : ee_path_of("%s", path);
}

static ee_status load(ee_package *out, ee_package_files *files, const char *path) {
    const ee_path folder = package_folder(path);
    if (is_folder(folder.text) || !ee_path_exists(folder.text)) {
        EE_TRY(ee_package_read(files, folder.text));
        return ee_package_check(out, files, folder.text);
    }
    EE_TRY(ee_package_read_sdf(files, path));
    EE_TRY(ee_sdf_read(&out->room, files->sdf.data, files->sdf.size, path));
    return ee_fail(EE_BAD_INPUT, "package_missing_file",
                   "%s fits the profile, but has no manifest; make a package of it with `echoexam "
                   "room pack`",
                   path);
}

static ee_status describe(ee_call *call, const ee_package *package, const char *folder) {
    const ee_room *room = &package->room;
    const ee_room_route *route = &package->route;
    ee_buffer *text = &call->text;
    call->document = ee_package_json(package);
    EE_TRY(ee_json_set(call->document, "kind", json_string("room")));
    EE_TRY(ee_json_set(call->document, "valid", json_true()));
    ee_buffer_printf(text, "%s is a valid room package.\n", folder);
    static const char *const hashes[] = {"sdf_sha256", "manifest_sha256", "package_sha256",
                                         "fingerprint_sha256"};
    for (size_t i = 0; i < EE_COUNT(hashes); i++) {
        ee_buffer_printf(text, "  %-19s %s\n", hashes[i],
                         ee_json_text(call->document, hashes[i], ""));
    }
    ee_buffer_printf(text, "  %-19s %zu: the floor, the station and %zu barrier(s)\n", "models",
                     room->count, ee_room_count(room, EE_ROLE_BARRIER));
    for (size_t i = 0; i < room->count; i++) {
        ee_buffer_printf(text, "    %-17s ", ee_role_names[room->models[i].role]);
        ee_text_printable(text, room->models[i].name, strlen(room->models[i].name), false);
        ee_buffer_text(text, "\n");
    }
    static const char line[] = "  %-19s %d, %d, %d mm, attached to %d cells\n";
    ee_buffer_printf(text, line, "spawn", room->spawn.at[0], room->spawn.at[1], room->spawn.at[2],
                     route->spawn_cells);
    ee_buffer_printf(text, line, "approach point", route->approach.at[0], route->approach.at[1],
                     route->approach.at[2], route->approach_cells);
    return EE_OK;
}

/* It is only an opinion: no backend is given the package's own bytes. */
static ee_status add_opinion(ee_call *call, const ee_buffer *sdf) {
    const ee_host host = {.base = "/"};
    EE_AUTO(ee_buffer_free) ee_buffer said = {0};
    bool valid = false;
    const ee_status status = ee_sdformat_check(&valid, &said, sdf, &host);
    const bool missing = ee_cause_of(status) == EE_CAUSE_BACKEND_MISSING;
    const char *state = valid ? "valid" : "invalid";
    if (status != EE_OK) {
        state = missing ? "not_installed" : "not_run";
    }
    const char *detail = status == EE_OK ? ee_buffer_string(&said) : ee_last_error_message();
    const bool plain = strcmp(detail, "Valid.") == 0 || missing;
    ee_buffer_printf(&call->text, "  %-19s %s%s%s\n", "libsdformat", state, plain ? "" : ": ",
                     plain ? "" : detail);
    return ee_json_set(call->document, "libsdformat",
                       json_pack("{ssso}", "state", state, "detail", ee_json_printable(detail)));
}

ee_status ee_cli_validate_room(ee_call *call) {
    ee_package package;
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    EE_TRY(load(&package, &files, call->operands[0]));
    EE_TRY(describe(call, &package, package_folder(call->operands[0]).text));
    return add_opinion(call, &files.sdf);
}

static ee_status generate(ee_call *call) {
    const char *split = ee_call_flag(call, "split") ? ee_call_text(call, "split") : "A";
    const char *folder = ee_call_text(call, "out");
    uint64_t seed = 0;
    EE_TRY(ee_call_number(&seed, call, "seed", 0, UINT64_MAX));
    ee_package package;
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    const int letter = strlen(split) == 1 ? toupper((unsigned char)split[0]) : '?';
    EE_TRY(ee_room_generate(&package.room, (char)letter, seed));
    EE_TRY(ee_package_make(&files, &package.room, NULL));
    EE_TRY(ee_package_check(&package, &files, folder));
    EE_TRY(ee_package_write(folder, &files));
    return describe(call, &package, folder);
}

static ee_status pack(ee_call *call) {
    const ee_path source = package_folder(call->operands[0]);
    const char *out = ee_call_text(call, "out");
    const bool in_folder = is_folder(source.text);
    const ee_packing packing = {ee_call_text(call, "floor"), ee_call_text(call, "station"),
                                ee_call_text(call, "spawn")};
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    EE_TRY((in_folder ? ee_package_read_unpacked : ee_package_read_sdf)(&files, source.text));
    if (!in_folder && !out) {
        return ee_fail(EE_BAD_INPUT, "usage", "name the new package's folder with --out DIR");
    }
    ee_package package;
    const ee_path name = in_folder ? ee_path_join(source.text, "world.sdf") : source;
    json_auto_t *account = json_object();
    EE_TRY(ee_package_pack(&package, &files, account, &packing, name.text));
    if (!out && json_object_size(account)) {
        return ee_fail(
            EE_BAD_INPUT, "usage",
            "%s is outside the profile and would be rewritten; name a new folder for the "
            "package with --out DIR",
            name.text);
    }
    ee_sdf_account_write(&call->text, account, "dropped", "Dropped ");
    ee_sdf_account_write(&call->text, account, "changed", "Changed ");
    if (out) {
        EE_TRY(ee_package_write(out, &files));
    } else {
        EE_TRY(ee_file_write(ee_path_join(source.text, "manifest.json").text, files.manifest.data,
                             files.manifest.size, EE_WRITE_REPLACE));
    }
    EE_TRY(describe(call, &package, out ? out : source.text));
    return ee_json_merge(call->document, json_incref(account));
}

static ee_status show(ee_call *call) {
    ee_package package;
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    EE_TRY(load(&package, &files, call->operands[0]));
    ee_room_draw_text(&call->text, &package.room, NULL, 0);
    call->document = ee_package_json(&package);
    EE_TRY(ee_json_set(call->document, "plan", json_string(ee_buffer_string(&call->text))));
    ee_buffer_text(&call->text, "S spawn, C charging station, # barrier; x runs right and y up\n");
    if (!ee_call_flag(call, "gif")) {
        return EE_OK;
    }
    EE_AUTO_FREE uint8_t *pixels = NULL;
    EE_AUTO(ee_gif_free) ee_gif gif = {0};
    size_t width;
    size_t height;
    EE_TRY(ee_room_draw_rgb(&pixels, &width, &height, &package.room, NULL, 0));
    EE_TRY(ee_gif_add(&gif, pixels, width, height));
    return ee_gif_save(&gif, ee_call_text(call, "gif"));
}

static const ee_option generate_options[] = {
    {"out", "DIR", "the new package's folder", .required = true},
    {"split", "A|B|C", "one wall (the default), two staggered walls, or a pocket"},
    {"seed", "N", "0 by default"},
    {0},
};
static const ee_option pack_options[] = {
    {"out", "DIR", "a new folder; without it, the folder's own manifest is written"},
    {"spawn", "X,Y", "where the body starts, in metres"},
    {"floor", "MODEL", "by default the model with \"floor\" or \"ground\" in its name"},
    {"station", "MODEL", "by default the model with \"station\" or \"charg\" in its name"},
    {0},
};
static const ee_option show_options[] = {{"gif", "FILE", "also write a picture, as a new GIF"},
                                         {0}};

const ee_command ee_room_generate_command = {
    "room generate",
    "",
    "write a generated room as a package",
    "room generate --split B --seed 4 --out my-room",
    generate_options,
    generate,
};
const ee_command ee_room_pack_command = {
    "room pack",
    "PATH",
    "make a package of a Gazebo world, or renew an edited one's manifest",
    "room pack office.sdf --spawn -3,0 --out office",
    pack_options,
    pack,
};
const ee_command ee_room_show_command = {
    "room show",  "DIR", "draw a room package", "room show my-room --gif my-room.gif",
    show_options, show,
};
