#include "protocol/imported.h"

#include <stdlib.h>

typedef struct ee_read_scores {
    struct ee_read_scores *next;
    const json_t *entry;
    ee_sheet sheet;
} ee_read_scores;

size_t ee_imported_count(const ee_protocol *protocol) {
    size_t count = 0;
    for (size_t i = 0; i < protocol->player_count; i++) {
        count += ee_is_imported(&protocol->players[i]);
    }
    return count;
}

static bool agree_in(const json_t *a, const json_t *b, const char *key) {
    const json_t *ours = json_object_get(a, key);
    return ours ? json_equal(ours, json_object_get(b, key)) : !json_object_get(b, key);
}

ee_status ee_score_files_get(const ee_sheet **out, ee_score_files *files, const json_t *entry) {
    ee_read_scores *file = files->read;
    size_t held = 0;
    for (; file; file = file->next) {
        if (agree_in(file->entry, entry, "scores") && agree_in(file->entry, entry, "columns")) {
            *out = &file->sheet;
            return EE_OK;
        }
        held += file->sheet.text.size + file->sheet.storage.size;
    }
    if (held > (size_t)8 * EE_SHEET_SIZE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "file_too_large",
                       "the files of scores would take over 512 MiB; keep a row for each run");
    }
    const json_t *columns = json_object_get(entry, "columns");
    EE_TRY(ee_at("columns", ee_fields_check(columns, ee_score_column_fields, NULL)));
    EE_NEW(file, 1);
    *file = (ee_read_scores){files->read, entry};
    files->read = file;
    *out = &file->sheet;
    return ee_score_file_read(
        &file->sheet, ee_path_join(files->base, ee_json_text(entry, "scores", "")).text, columns);
}

void ee_score_files_free(ee_score_files *files) {
    while (files->read) {
        ee_read_scores *file = files->read;
        files->read = file->next;
        ee_sheet_free(&file->sheet);
        free(file);
    }
}

static const char *name_in_file(const ee_player *player) {
    return ee_json_text(player->entry, "arm", player->name);
}

static ee_status check_arm(ee_score_files *files, const ee_protocol *protocol, const ee_arm *arm,
                           const json_t *worlds) {
    const ee_player *first = &protocol->players[arm->first_player];
    const json_t *written = json_object_get(json_object_get(protocol->resolved, "arms"), arm->name);
    if (json_is_array(json_object_get(written, "replicates"))) {
        return ee_at("replicates", ee_fail(EE_BAD_INPUT, "wrong_type",
                                           "the file names the runs; give their number, or "
                                           "leave this out"));
    }
    const ee_sheet *sheet;
    ee_score_shape shape;
    EE_TRY(ee_score_files_get(&sheet, files, first->entry));
    EE_TRY(ee_score_file_shape(&shape, sheet, name_in_file(first), worlds));
    if (shape.runs != arm->player_count) {
        return ee_fail(EE_BAD_INPUT, "run_missing",
                       "%s has %zu run(s) of %s in each world, where the protocol has %zu",
                       sheet->name.text, shape.runs, arm->name, arm->player_count);
    }
    if (protocol->blocks > 1 && shape.blocks != protocol->blocks) {
        return ee_fail(EE_BAD_INPUT, "run_missing",
                       "%s does not have the protocol's %zu blocks in each run; use one block, "
                       "with more episodes",
                       sheet->name.text, protocol->blocks);
    }
    return EE_OK;
}

ee_status ee_imported_check(ee_score_files *files, const ee_protocol *protocol) {
    json_auto_t *worlds = json_object();
    for (size_t i = 0; i < protocol->world_count; i++) {
        EE_TRY(ee_json_set(worlds, protocol->worlds[i].name, json_null()));
    }
    const ee_arm *checked = NULL;
    for (size_t i = 0; i < protocol->player_count; i++) {
        const ee_arm *arm = &protocol->arms[protocol->players[i].arm];
        if (ee_is_imported(&protocol->players[i]) && arm != checked) {
            EE_TRY(ee_at("arms", ee_at(arm->name, check_arm(files, protocol, arm, worlds))));
            checked = arm;
        }
    }
    return EE_OK;
}

ee_status ee_imported_rows(ee_score_rows *out, ee_score_files *files, const ee_protocol *protocol,
                           const ee_cell *cell) {
    const ee_sheet *sheet;
    EE_TRY(ee_score_files_get(&sheet, files, cell->player->entry));
    *out = (ee_score_rows){sheet->rows, sheet->count};
    *out = ee_score_rows_named(sheet, *out, EE_SCORE_ARM, name_in_file(cell->player));
    *out = ee_score_rows_named(sheet, *out, EE_SCORE_WORLD, cell->world->name);
    *out = ee_score_rows_at(*out, EE_SCORE_REPLICATE, cell->player->replicate);
    if (protocol->blocks > 1) {
        *out = ee_score_rows_at(*out, EE_SCORE_BLOCK, cell->block);
    }
    return EE_OK;
}
