#include "studies/dream/records.h"

#include "base/litter.h"

enum {
    FORMAT = 1,
    SIZE_LIMIT = 64 << 20
};

static const char *const KINDS[] = {"selection", "version", "archive"};

ee_path ee_dream_record_name(ee_dream_record kind, size_t number) {
    return ee_path_of("study/%s-%zu.json", KINDS[kind], number);
}

ee_status ee_dream_record_load(json_t **out, const char *folder, ee_dream_record kind,
                               size_t number) {
    const ee_path name = ee_dream_record_name(kind, number);
    const ee_path path = ee_path_join(folder, name.text);
    if (!ee_path_exists(path.text)) {
        return ee_fail(EE_BAD_EVIDENCE, "study_incomplete", "%s is missing from the result",
                       name.text);
    }
    const ee_status status = ee_json_load(out, path.text, SIZE_LIMIT);
    EE_TRY(status == EE_BAD_INPUT ? EE_BAD_EVIDENCE : status);
    if (ee_json_int(*out, "format", 0) != FORMAT) {
        return ee_fail(EE_BAD_EVIDENCE, "study_format",
                       "%s is not of format %d; use the release that wrote it", name.text, FORMAT);
    }
    return EE_OK;
}

static ee_status compare(const ee_dream_records *records, ee_dream_record kind, size_t number,
                         const json_t *document) {
    const ee_path name = ee_dream_record_name(kind, number);
    const ee_path path = ee_path_join(records->folder, name.text);
    ee_digest found = {{0}};
    EE_TRY(ee_path_exists(path.text) ? ee_file_digest(&found, NULL, path.text) : EE_OK);
    if (ee_digest_equal(&found, &records->last)) {
        return EE_OK;
    }
    json_auto_t *stored = NULL;
    EE_TRY(ee_dream_record_load(&stored, records->folder, kind, number));
    EE_AUTO(ee_buffer_free) ee_buffer place = {0};
    ee_json_difference(&place, document, stored);
    return ee_fail(EE_BAD_EVIDENCE, ee_path_of("%s_mismatch", KINDS[kind]).text,
                   "%s differs in %s from what the protocol, the receipts and the traces give",
                   name.text, place.size ? place.data : "its spacing or order");
}

ee_status ee_dream_records_keep(ee_dream_records *records, ee_dream_record kind, size_t number,
                                json_t *members) {
    json_auto_t *document = json_pack("{si so}", "format", FORMAT, "previous_sha256",
                                      records->count ? ee_json_hex(&records->last) : json_null());
    if (json_object_update_new(document, members) != 0) {
        return ee_fail_memory();
    }
    EE_TRY(ee_json_digest(&records->last, document, EE_JSON_PRETTY));
    records->count++;
    const ee_path path = ee_path_join(records->folder, ee_dream_record_name(kind, number).text);
    if (!records->writes || ee_path_exists(path.text)) {
        return compare(records, kind, number, document);
    }
    EE_TRY(ee_folder_ensure(ee_path_parent(path.text).text));
    return ee_json_save(path.text, document, EE_WRITE_SYNC);
}

static ee_status count_file(void *count, const char *name, const struct stat *facts) {
    (void)facts;
    *(size_t *)count += !ee_litter_length(name);
    return EE_OK;
}

ee_status ee_dream_records_check_count(const ee_dream_records *records) {
    size_t count = 0;
    EE_TRY(ee_tree_walk(ee_path_join(records->folder, "study").text, count_file, &count));
    if (count != records->count) {
        return ee_fail(EE_BAD_EVIDENCE, "file_unexpected",
                       "study/ holds %zu files, where this campaign writes %zu", count,
                       records->count);
    }
    return EE_OK;
}
