/* From a file or a bundled name to a checked protocol. */
#include "load/load.h"
#include "base/embedded.h"
#include "base/text.h"
#include "claims/parse.h"
#include "load/imports.h"
#include "load/rewrite.h"
#include "protocol/parse.h"
#include "protocol/study.h"

bool ee_protocol_bundled(ee_path *name, const char **text, size_t index) {
    static const char folder[] = "protocols/";
    for (const ee_embedded_file *file = ee_embedded_files; file->name; file++) {
        if (!ee_starts_with(file->name, folder)) {
            continue;
        }
        const char *stem = file->name + strlen(folder);
        const char *ending = strrchr(stem, '.');
        if (!strchr(stem, '/') && ending && strcmp(ending, ".json") == 0 && index-- == 0) {
            *name = ee_path_of("%.*s", (int)(ending - stem), stem);
            *text = file->text;
            return true;
        }
    }
    return false;
}

ee_status ee_overrides_list(json_t **out, const char *const *words) {
    *out = json_array();
    for (; words && *words; words++) {
        ee_json_append(out, json_string(*words));
    }
    return *out ? EE_OK : ee_fail(EE_BAD_INPUT, "usage", "--set takes UTF-8 text");
}

static ee_status refuse_missing(const char *wanted) {
    ee_path name;
    ee_path best = {""};
    const char *text;
    ee_nearest nearest = {.word = wanted};
    for (size_t i = 0; ee_protocol_bundled(&name, &text, i); i++) {
        const size_t before = nearest.best ? nearest.distance : SIZE_MAX;
        ee_nearest_offer(&nearest, name.text);
        best = nearest.distance < before ? name : best;
    }
    return ee_fail(EE_BAD_INPUT, "protocol_missing",
                   "\"%s\" is neither a file nor a bundled protocol; check the path, or see "
                   "`echoexam list` (the nearest bundled one is \"%s\")",
                   wanted, best.text);
}

/* A stored protocol has no base, and has been through all that reads a file. */
static ee_status expand(json_t *document, const char *base) {
    if (!base[0]) {
        return ee_world_list_expand(document);
    }
    EE_TRY(ee_imports_name_worlds(document, base));
    EE_TRY(ee_world_list_expand(document));
    EE_TRY(ee_suites_expand(document, base));
    return ee_imports_count_runs(document, base);
}

static ee_status build(ee_protocol *protocol, const ee_protocol_source *source) {
    protocol->overrides = source->overrides ? json_deep_copy(source->overrides) : json_array();
    protocol->inputs = json_array();
    protocol->format = source->format;
    if (!json_is_object(protocol->document)) {
        return ee_fail(EE_BAD_INPUT, "wrong_type", "a protocol is an object in { }");
    }
    for (size_t i = 0; i < json_array_size(protocol->overrides); i++) {
        EE_TRY(ee_protocol_override(protocol->document,
                                    json_string_value(json_array_get(protocol->overrides, i))));
    }
    EE_TRY(expand(protocol->document, protocol->base.text));
    /* The limits apply to the stored form too, or a run could write what no audit reads. */
    EE_AUTO(ee_buffer_free) ee_buffer stored = {0};
    ee_json_write(&stored, protocol->document, EE_JSON_PRETTY);
    EE_TRY(ee_buffer_status(&stored));
    if (stored.size > EE_PROTOCOL_SIZE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "file_too_large", "indented, it is past the limit of %d bytes",
                       EE_PROTOCOL_SIZE_LIMIT);
    }
    json_auto_t *read_back = NULL;
    EE_TRY(ee_json_parse(&read_back, stored.data, stored.size, "with --set"));
    protocol->digest = ee_sha256(stored.data, stored.size);
    EE_TRY(ee_parameters_fill(&protocol->resolved, read_back));
    EE_TRY(ee_parse_protocol(protocol, source->studies));
    EE_TRY(ee_at("claims", ee_claims_parse(protocol)));
    EE_TRY(ee_imports_check(protocol));
    const ee_study *study = protocol->study;
    return study ? study->check(protocol) : EE_OK;
}

static ee_status read_in(ee_protocol **out, const char *text, size_t size,
                         const ee_protocol_source *source, const char *base) {
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_NEW(protocol, 1);
    if (base) {
        EE_TRY(ee_path_absolute(&protocol->base, base));
    }
    EE_TRY(ee_json_parse(&protocol->document, text, size, source->name));
    const bool overridden = json_array_size(source->overrides) > 0;
    EE_TRY(ee_json_locate(build(protocol, source),
                          ee_path_of("%s%s", source->name, overridden ? " (with --set)" : "").text,
                          source->document ? NULL : text));
    *out = protocol;
    protocol = NULL;
    return EE_OK;
}

ee_status ee_protocol_read(ee_protocol **out, const char *text, size_t size,
                           const ee_protocol_source *source) {
    return read_in(out, text, size, source, NULL);
}

ee_status ee_protocol_load(ee_protocol **out, const ee_protocol_source *source) {
    if (source->document) {
        ee_protocol_source unnamed = *source;
        unnamed.name = "the protocol";
        return read_in(out, source->document, strlen(source->document), &unnamed, source->name);
    }
    ee_path name;
    const char *text;
    for (size_t i = 0; ee_protocol_bundled(&name, &text, i); i++) {
        if (strcmp(name.text, source->name) == 0) {
            return read_in(out, text, strlen(text), source, ".");
        }
    }
    if (!ee_path_exists(source->name)) {
        return refuse_missing(source->name);
    }
    const ee_path inside = ee_path_join(source->name, "protocol.json");
    if (ee_path_exists(inside.text)) {
        return ee_fail(EE_BAD_INPUT, "file_not_regular", "%s is a folder; name the file %s",
                       source->name, inside.text);
    }
    EE_AUTO(ee_buffer_free) ee_buffer file = {0};
    EE_TRY(ee_file_read(&file, source->name, EE_PROTOCOL_SIZE_LIMIT));
    EE_TRY(read_in(out, file.data, file.size, source, ee_path_parent(source->name).text));
    return ee_path_absolute(&(*out)->file, source->name);
}
