/* The rows of a file of scores that stand for a protocol's cells. */
#ifndef EE_PROTOCOL_IMPORTED_H
#define EE_PROTOCOL_IMPORTED_H

#include "agents/scores/scores.h"
#include "evidence/score_file.h"
#include "protocol/protocol.h"

static inline bool ee_is_imported(const ee_player *player) {
    return player->kind == &ee_scores_agent;
}

static inline bool ee_arm_is_imported(const ee_protocol *protocol, const ee_arm *arm) {
    return arm && ee_is_imported(&protocol->players[arm->first_player]);
}

/* How many of the players are imported. */
size_t ee_imported_count(const ee_protocol *protocol);

static inline bool ee_plays_any(const ee_protocol *protocol) {
    return ee_imported_count(protocol) < protocol->player_count;
}

/* Reads each file once. Starts zeroed but for `base`, the folder that they lie in. */
typedef struct ee_score_files {
    const char *base;
    struct ee_read_scores *read;
} ee_score_files;

/* The file that an arm's entry names. The entry outlives `files`, which own the sheet. */
ee_status ee_score_files_get(const ee_sheet **out, ee_score_files *files, const json_t *entry);
void ee_score_files_free(ee_score_files *files);

/* Refuses files that lack a run or a block of the protocol, or have more. */
ee_status ee_imported_check(ee_score_files *files, const ee_protocol *protocol);
/* The rows of an imported cell, once that check has passed. */
ee_status ee_imported_rows(ee_score_rows *out, ee_score_files *files, const ee_protocol *protocol,
                           const ee_cell *cell);

#endif
