#include "evidence/records.h"

#include "base/litter.h"
#include "base/text.h"

enum {
    FORMAT = 1,
    LOCKED_SIZE_LIMIT = 1 << 20,
    CHAINED_SIZE_LIMIT = 64 << 20
};

ee_path ee_record_name(const char *kind, size_t number) {
    return ee_path_of("study/%s-%zu.json", kind, number);
}

ee_path ee_notes_name(size_t cell, size_t episode) {
    return ee_path_of("study/notes/%zu-%zu.json", cell, episode);
}

ee_status ee_record_save(const char *folder, const char *name, json_t *document,
                         const ee_digest *lock, int json_flags) {
    EE_TRY(ee_json_set(document, "format", json_integer(FORMAT)));
    if (lock) {
        EE_TRY(ee_json_set(document, "lock_sha256", ee_json_hex(lock)));
    }
    const ee_path path = ee_path_join(folder, name);
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, document, json_flags);
    EE_TRY(ee_buffer_status(&text));
    return ee_file_write(path.text, text.data, text.size,
                         EE_WRITE_PARENTS | EE_WRITE_REPLACE | EE_WRITE_SYNC);
}

ee_status ee_record_load(json_t **out, const char *folder, const char *name,
                         const ee_digest *lock) {
    const ee_path path = ee_path_join(folder, name);
    if (!ee_path_exists(path.text)) {
        return ee_fail(EE_BAD_EVIDENCE, "study_incomplete", "%s is missing from the result", name);
    }
    const ee_status status =
        ee_json_load(out, path.text, lock ? LOCKED_SIZE_LIMIT : CHAINED_SIZE_LIMIT);
    EE_TRY(status == EE_BAD_INPUT ? EE_BAD_EVIDENCE : status);
    if (ee_json_int(*out, "format", 0) != FORMAT) {
        return ee_fail(EE_BAD_EVIDENCE, "study_format",
                       "%s is not of format %d; audit it with the release that wrote it", name,
                       FORMAT);
    }
    if (lock && !ee_json_is_digest(*out, "lock_sha256", lock)) {
        return ee_fail(EE_BAD_EVIDENCE, "lock_mismatch",
                       "%s was made under another lock than this result's", name);
    }
    json_object_del(*out, "lock_sha256");
    return EE_OK;
}

ee_status ee_record_chain_add(ee_record_chain *chain, const char *kind, size_t number,
                              json_t *members) {
    json_auto_t *document = json_pack("{si so}", "format", FORMAT, "previous_sha256",
                                      chain->count ? ee_json_hex(&chain->last) : json_null());
    EE_TRY(ee_json_merge(document, members));
    EE_TRY(ee_json_digest(&chain->last, document, EE_JSON_PRETTY));
    chain->count++;
    const ee_path name = ee_record_name(kind, number);
    const ee_path path = ee_path_join(chain->folder, name.text);
    ee_digest found = {{0}};
    if (ee_path_exists(path.text)) {
        EE_TRY(ee_file_digest(&found, NULL, path.text));
    } else if (chain->writes) {
        return ee_record_save(chain->folder, name.text, document, NULL, EE_JSON_PRETTY);
    }
    if (ee_digest_equal(&found, &chain->last)) {
        return EE_OK;
    }
    json_auto_t *stored = NULL;
    EE_TRY(ee_record_load(&stored, chain->folder, name.text, NULL));
    EE_AUTO(ee_buffer_free) ee_buffer place = {0};
    ee_json_difference(&place, document, stored);
    return ee_fail(EE_BAD_EVIDENCE, ee_phrase_of("%s_mismatch", kind).text,
                   "%s differs in %s from what the protocol, the receipts and the traces give",
                   name.text, place.size ? place.data : "its spacing or order");
}

static ee_status count_file(void *count, const char *name, const struct stat *facts) {
    (void)facts;
    *(size_t *)count += !ee_litter_length(name);
    return EE_OK;
}

ee_status ee_record_chain_end(const ee_record_chain *chain) {
    size_t count = 0;
    EE_TRY(ee_tree_walk(ee_path_join(chain->folder, "study").text, count_file, &count));
    if (count != chain->count) {
        return ee_fail(EE_BAD_EVIDENCE, "file_unexpected",
                       "study/ holds %zu files, where this study writes %zu", count, chain->count);
    }
    return EE_OK;
}
