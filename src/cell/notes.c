#include "cell/notes.h"

#include "cell/lane.h"

enum {
    FORMAT = 1,
    SIZE_LIMIT = 1 << 20
};

ee_path ee_notes_name(size_t cell, size_t episode) {
    return ee_path_of("study/notes/%zu-%zu.json", cell, episode);
}

ee_status ee_stamped_save(const char *path, json_t *document, const ee_digest *lock,
                          int json_flags) {
    EE_TRY(ee_json_set(document, "format", json_integer(FORMAT)));
    EE_TRY(ee_json_set(document, "lock_sha256", ee_json_hex(lock)));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, document, json_flags);
    EE_TRY(ee_buffer_status(&text));
    EE_TRY(ee_folder_ensure(ee_path_parent(path).text));
    return ee_file_write(path, text.data, text.size, EE_WRITE_REPLACE | EE_WRITE_SYNC);
}

ee_status ee_stamped_load(json_t **out, const char *folder, const char *name,
                          const ee_digest *lock) {
    const ee_path path = ee_path_join(folder, name);
    if (!ee_path_exists(path.text)) {
        return ee_fail(EE_BAD_EVIDENCE, "study_incomplete", "%s is missing from the result", name);
    }
    EE_TRY(ee_json_load(out, path.text, SIZE_LIMIT));
    if (ee_json_int(*out, "format", 0) != FORMAT) {
        return ee_fail(EE_BAD_EVIDENCE, "study_format",
                       "%s is not of format %d; audit it with the release that wrote it", name,
                       FORMAT);
    }
    if (strcmp(ee_json_text(*out, "lock_sha256", ""), ee_digest_hex(lock).text) != 0) {
        return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                       "%s was made under another lock than this result's", name);
    }
    json_object_del(*out, "lock_sha256");
    return EE_OK;
}

static ee_status save_lane(const ee_loop *loop, uint32_t lane, const ee_digest *lock) {
    json_auto_t *world = NULL;
    json_auto_t *agent = NULL;
    if (loop->world->methods->note) {
        EE_TRY(loop->world->methods->note(loop->world, loop->lanes[lane].state, &world));
    }
    if (loop->agent && loop->agent->methods->note) {
        EE_TRY(loop->agent->methods->note(loop->agent, lane, &agent));
    }
    if (!world && !agent) {
        return EE_OK;
    }
    json_auto_t *notes = json_pack("{sO*sO*}", "world", world, "agent", agent);
    const ee_path name = ee_notes_name(loop->cell.index, loop->played.items[lane].index);
    return ee_stamped_save(ee_path_join(loop->venue->folder, name.text).text, notes, lock, 0);
}

ee_status ee_notes_save(const ee_loop *loop, size_t count, const ee_digest *lock) {
    for (uint32_t lane = 0; loop->venue->protocol->study && lane < count; lane++) {
        EE_TRY(save_lane(loop, lane, lock));
    }
    return EE_OK;
}
