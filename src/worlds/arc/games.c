#include "worlds/arc/games.h"

#include <glob.h>

enum {
    LONGEST_GAME = 64
};

static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

ee_status ee_arc_game_check(const char *game) {
    const size_t id = strspn(game, word);
    const size_t version = game[id] == '-' ? strspn(game + id + 1, word) : 0;
    if (id == 0 || game[version ? id + 1 + version : id] || strlen(game) > LONGEST_GAME) {
        return ee_fail(
            EE_BAD_INPUT, "bad_game",
            "\"%s\" names no game; write an id such as \"ls20\", or one with its version "
            "such as \"bp35-0a0ad940\"",
            game);
    }
    return EE_OK;
}

ee_path ee_arc_game_folder(const char *games, const char *game) {
    const int id = (int)strcspn(game, "-");
    return game[id] ? ee_path_of("%s/%.*s/%s", games, id, game, game + id + 1)
                    : ee_path_of("%s/%s", games, game);
}

/* The folder's own name may hold characters that a pattern would read. */
static void add_escaped(ee_buffer *pattern, const char *path) {
    for (; *path; path++) {
        ee_buffer_printf(pattern, strchr("\\*?[", *path) ? "\\%c" : "%c", *path);
    }
}

static ee_status add_game(json_t *list, const char *metadata) {
    const ee_path version = ee_path_parent(metadata);
    const ee_path id = ee_path_parent(version.text);
    const ee_path game =
        ee_path_of("%s-%s", strrchr(id.text, '/') + 1, strrchr(version.text, '/') + 1);
    EE_TRY(ee_arc_game_check(game.text));
    return ee_json_push(list, json_string(game.text));
}

ee_status ee_arc_games_list(json_t **out, const char *games, const char *game) {
    EE_AUTO(ee_buffer_free) ee_buffer pattern = {0};
    add_escaped(&pattern, game ? ee_arc_game_folder(games, game).text : games);
    if (!game || !strchr(game, '-')) {
        ee_buffer_text(&pattern, game ? "/*" : "/*/*");
    }
    ee_buffer_text(&pattern, "/metadata.json");
    EE_TRY(ee_buffer_status(&pattern));
    EE_AUTO(globfree) glob_t found = {0};
    if (glob(pattern.data, 0, NULL, &found) != 0) {
        return ee_fail(EE_LACKING, "game_missing",
                       "there is no game%s%s in %s; \"games\" must name the folder that holds "
                       "ID/VERSION/metadata.json, which the toolkit calls environment_files. "
                       "Nothing is downloaded",
                       game ? " " : "", game ? game : "", games);
    }
    json_auto_t *list = json_array();
    for (size_t i = 0; i < found.gl_pathc; i++) {
        EE_TRY(add_game(list, found.gl_pathv[i]));
    }
    *out = json_incref(list);
    return EE_OK;
}
