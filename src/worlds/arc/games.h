/* Finds games in a folder laid out as the toolkit's environment_files: ID/VERSION/metadata.json. */
#ifndef EE_WORLDS_ARC_GAMES_H
#define EE_WORLDS_ARC_GAMES_H

#include "base/files.h"
#include "base/json.h"

/* Refuses (bad_game) all but ID or ID-VERSION, in letters, digits and underscores. */
ee_status ee_arc_game_check(const char *game);

/* A new sorted list of "ID-VERSION", for every game there, or for those that `game` names unless
 * it is NULL. Finding none is EE_LACKING (game_missing). */
ee_status ee_arc_games_list(json_t **out, const char *games, const char *game);

/* "GAMES/ID/VERSION", or "GAMES/ID" if `game` has no version. */
ee_path ee_arc_game_folder(const char *games, const char *game);

#endif
