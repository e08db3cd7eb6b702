#include "agents/board/stored.h"
#include "agents/explorer/files.h"
#include "base/files.h"
#include "base/text.h"

enum {
    FILE_LIMIT = 256 << 20,
    LINE_LIMIT = 4096
};

static const ee_field row_fields[] = {
    {"a", EE_FIELD_TEXT, true, .choices = ee_act_names},
    {"h", EE_FIELD_INT, true, 0, 255},
    {"i", EE_FIELD_INT, true, 0, 255},
    {"o", EE_FIELD_TEXT, true, .choices = ee_outcome_names},
    {"prev", EE_FIELD_TEXT, true},
    {"s", EE_FIELD_INT, true, 0, 255},
    {"sha", EE_FIELD_TEXT, true},
    {0},
};

ee_status ee_roles_replay(ee_roles *roles, const json_t *row) {
    EE_TRY(ee_stored_check(row, row_fields));
    EE_TRY(ee_stored_check_digest(row, "prev", &roles->head, "memory_chain_broken"));
    const ee_attempt attempt = {.subject = (uint8_t)ee_json_int(row, "i", 0),
                                .signature = (uint8_t)ee_json_int(row, "s", 0),
                                .act = (uint8_t)ee_field_choice(row, "a", ee_act_names, 0),
                                .hand = (uint8_t)ee_json_int(row, "h", 0),
                                .outcome = (uint8_t)ee_field_choice(row, "o", ee_outcome_names, 0)};
    EE_TRY(ee_roles_learn(roles, attempt));
    return ee_stored_check_digest(row, "sha", &roles->head, "memory_chain_broken");
}

static ee_status read_line(ee_roles *roles, const char *line, size_t size) {
    if (size > LINE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "memory_too_large",
                       "a row takes at most %d bytes; is this a JSONL memory?", LINE_LIMIT);
    }
    json_error_t error;
    json_auto_t *row = json_loadb(line, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (!row) {
        const bool duplicate = json_error_code(&error) == json_error_duplicate_key;
        return ee_fail(EE_BAD_INPUT, duplicate ? "json_duplicate_key" : "json_syntax",
                       "%s, where one whole row should stand; %s", error.text,
                       ee_json_cure(&error, line, size));
    }
    return ee_roles_replay(roles, row);
}

static bool is_blank(const char *line, size_t size) {
    while (size && (*line == ' ' || *line == '\t' || *line == '\r')) {
        line++;
        size--;
    }
    return size == 0;
}

ee_status ee_jsonl_read(ee_roles *roles, const char *text, size_t size, const char *name) {
    size_t at = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (size_t number = 1; at < size; number++) {
        const char *line = text + at;
        const char *end = memchr(line, '\n', size - at);
        const size_t length = end ? (size_t)(end - line) : size - at;
        const ee_status status = is_blank(line, length) ? EE_OK : read_line(roles, line, length);
        if (status != EE_OK) {
            return ee_json_locate(status, ee_phrase_of("%s line %zu", name, number).text, NULL);
        }
        at += length + 1;
    }
    return EE_OK;
}

static ee_status read_file(ee_roles *roles, const char *path) {
    if (ee_path_has_extension(path, "json")) {
        return ee_fail(EE_BAD_INPUT, "memory_kind",
                       "%s is not a role memory, whose name ends in .jsonl or .wsp; .json files "
                       "are the relational agent's",
                       path);
    }
    EE_AUTO(ee_buffer_free) ee_buffer file = {0};
    EE_TRY(ee_file_read(&file, path, FILE_LIMIT));
    if (ee_path_has_extension(path, "wsp")) {
        return ee_wsp_read(roles, file.data, file.size, path);
    }
    return ee_jsonl_read(roles, file.data, file.size, path);
}

ee_status ee_roles_open(ee_memory **out, const char *path) {
    EE_AUTO(ee_roles_free) ee_roles *roles = NULL;
    EE_TRY(ee_roles_create(&roles));
    if (path) {
        EE_TRY(read_file(roles, path));
    }
    *out = &roles->base;
    roles = NULL;
    return EE_OK;
}
