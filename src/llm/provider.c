#include "llm/provider.h"

#include "base/files.h"

#include <stdlib.h>

enum {
    FILE_LIMIT = 1 << 20
};

extern const ee_provider_kind ee_script_provider, ee_llama_provider;
static const ee_provider_kind *const KINDS[] = {&ee_script_provider, &ee_llama_provider};
static const ee_field FIELDS[] = {{"format", EE_FIELD_INT, true, 1, 1}, {0}};

static ee_status check_file(const ee_provider_kind *kind, const json_t *file) {
    const ee_field *tables[EE_COUNT(KINDS) + 2] = {FIELDS};
    for (size_t i = 0; i < EE_COUNT(KINDS); i++) {
        tables[i + 1] = KINDS[i]->fields;
    }
    EE_TRY(ee_fields_check_keys(file, tables));
    if (ee_fields_check_keys(file, (const ee_field *[]){FIELDS, kind->fields, NULL}) != EE_OK) {
        const ee_error stray = *ee_last_error();
        return ee_at(stray.place, ee_fail(EE_BAD_INPUT, "conflicting_keys",
                                          "it has no use beside \"%s\"; remove one", kind->key));
    }
    EE_TRY(ee_fields_check(file, FIELDS, kind->fields));
    return kind->check(file);
}

static ee_status open_file(ee_provider **out, json_t *file, const char *path, const char *text,
                           const _Atomic bool *stop) {
    const ee_provider_kind *const *kind = KINDS;
    while ((*kind)->key && !json_object_get(file, (*kind)->key)) {
        kind++;
    }
    EE_TRY(ee_json_locate(check_file(*kind, file), path, text));
    *out = ee_alloc(1, (*kind)->size);
    if (!*out) {
        return EE_LACKING;
    }
    **out = (ee_provider){*kind, json_incref(file), .stop = stop};
    EE_TRY((*kind)->open(*out, path));
    return (*out)->identity ? EE_OK : ee_fail_memory();
}

ee_status ee_provider_open(ee_provider **out, const char *path, const _Atomic bool *stop) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    json_auto_t *file = NULL;
    EE_TRY(ee_file_read(&text, path, FILE_LIMIT));
    EE_TRY(ee_json_parse(&file, text.data, text.size, path));
    return open_file(out, file, path, text.data, stop);
}

ee_status ee_provider_open_script(ee_provider **out, const json_t *script) {
    json_auto_t *file = json_pack("{si so*}", "format", 1, "script", json_deep_copy(script));
    return open_file(out, file, "the model", NULL, NULL);
}

void ee_provider_close(ee_provider **provider) {
    if (*provider) {
        if ((*provider)->kind->close) {
            (*provider)->kind->close(*provider);
        }
        json_decref((*provider)->identity);
        json_decref((*provider)->file);
        free(*provider);
    }
    *provider = NULL;
}
