#include "base/files.h"
#include "base/json.h"
#include "base/text.h"

#include <stdlib.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
static const char SPACE[] = " \t\r\n";

static size_t line_at(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++) {
        line += *text == '\n';
    }
    return line;
}

/* Jansson allows 2,048 levels, which is more stack than our recursive readers may assume. */
static ee_status check_depth(const char *text, size_t size, const char *name) {
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < size; i++) {
        const char c = text[i];
        if (quoted) {
            i += c == '\\';
            quoted = c != '"';
            continue;
        }
        quoted = c == '"';
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (depth > EE_JSON_DEPTH_LIMIT) {
            return ee_fail(EE_BAD_INPUT, "json_too_deep", "%s line %zu: nested past %d levels",
                           name, line_at(text, text + i), EE_JSON_DEPTH_LIMIT);
        }
    }
    return EE_OK;
}

const char *ee_json_cure(const json_error_t *error, const char *text, size_t size) {
    const size_t end = (size_t)error->position < size ? (size_t)error->position : size;
    const char *culprit = end ? &text[end - 1] : "";
    const char *before = culprit;
    while (end && before > text && strchr(SPACE, *--before)) {
    }
    switch (json_error_code(error)) {
    case json_error_duplicate_key:
        return "keep one of the two";
    case json_error_numeric_overflow:
        return "that number is too large; write a seed past 2^63 as a string of digits";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "remove the \\u0000";
    case json_error_premature_end_of_input:
        return "the text is empty or cut short";
    default:
        break;
    }
    if (json_error_code(error) == json_error_invalid_utf8 || memchr(text, '\0', size)) {
        return "save the file as UTF-8";
    }
    if (*culprit == '/' || *culprit == '#') {
        return "JSON has no comments, so remove it or put it in a \"note\" key";
    }
    if ((*culprit == '}' || *culprit == ']') && *before == ',') {
        return "remove the trailing comma before it";
    }
    if (*culprit == '`') {
        return "remove the Markdown fence around the text";
    }
    if (*culprit == '\'' || (unsigned char)*culprit >= 0x80) {
        return "use plain double quotes and plain spaces";
    }
    if (strstr(error->text, "invalid escape")) {
        return "write a backslash as \\\\, and a path with /";
    }
    if (*culprit == '_' || (strstr(error->text, "invalid token") && strchr("+.0", *culprit))) {
        return "write numbers as 0.5, 8 or 1000, with no + or spare 0 in front and no separator";
    }
    return "check the commas, brackets and double quotes there; true, false and null are lower "
           "case";
}

ee_status ee_json_parse(json_t **out, const char *text, size_t size, const char *name) {
    if (size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0) {
        text += 3;
        size -= 3;
    }
    *out = NULL;
    EE_TRY(check_depth(text, size, name));
    json_error_t error;
    *out = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (*out) {
        return EE_OK;
    }
    const bool duplicate = json_error_code(&error) == json_error_duplicate_key;
    return ee_fail(EE_BAD_INPUT, duplicate ? "json_duplicate_key" : "json_syntax",
                   "%s line %d, column %d: %s; %s", name, error.line, error.column, error.text,
                   ee_json_cure(&error, text, size));
}

ee_status ee_json_load(json_t **out, const char *path, size_t limit) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_file_read(&text, path, limit));
    return ee_json_parse(out, text.data, text.size, path);
}

/* Jansson keeps no positions, so the functions below walk the valid source again to find a line.
 * This one parses the value at *at and moves past it and the separator after it. */
static json_t *take_value(const char **at, const char *end) {
    json_error_t error;
    json_t *value =
        json_loadb(*at, (size_t)(end - *at), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    *at = value ? *at + error.position : end;
    *at += strspn(*at, " \t\r\n,:");
    return value;
}

/* Where the child `step` of the container at `at` starts, or NULL. */
static const char *find_child(const char *at, const char *end, const char *step) {
    const bool object = *at == '{';
    if (!object && (*at != '[' || step[0] != '[')) {
        return NULL;
    }
    at += 1 + strspn(at + 1, SPACE);
    for (unsigned long index = 0; at < end && *at != '}' && *at != ']'; index++) {
        json_auto_t *key = object ? take_value(&at, end) : NULL;
        if (object ? json_is_string(key) && strcmp(json_string_value(key), step) == 0
                   : index == strtoul(step + 1, NULL, 10)) {
            return at;
        }
        json_decref(take_value(&at, end));
    }
    return NULL;
}

ee_status ee_json_locate(ee_status status, const char *name, const char *text) {
    if (status == EE_OK) {
        return status;
    }
    EE_AUTO(ee_buffer_free) ee_buffer place = {0};
    const char *at = text ? text + strcspn(text, "{[") : NULL;
    const char *deepest = NULL;
    char *steps = ee_last_error()->place;
    char *rest = NULL;
    const char separator[] = {EE_PLACE_STEP, '\0'};
    for (const char *step = strtok_r(steps, separator, &rest); step;
         step = strtok_r(NULL, separator, &rest)) {
        const char *joint = step[0] == '[' ? "" : ".";
        ee_buffer_printf(&place, "%s%s", place.size ? joint : ", ", step);
        at = at ? find_child(at, at + strlen(at), step) : NULL;
        deepest = at ? at : deepest;
    }
    steps[0] = '\0';
    if (deepest) {
        ee_error_prefix("%s line %zu%s: ", name, line_at(text, deepest), ee_buffer_string(&place));
    } else {
        ee_error_prefix("%s%s: ", name, ee_buffer_string(&place));
    }
    return status;
}

const char *ee_json_text(const json_t *object, const char *key, const char *otherwise) {
    const json_t *value = json_object_get(object, key);
    return json_is_string(value) ? json_string_value(value) : otherwise;
}

int64_t ee_json_int(const json_t *object, const char *key, int64_t otherwise) {
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value)) {
        return json_integer_value(value);
    }
    /* People write 1e6 and 50.0. */
    const double real = json_real_value(value);
    const bool whole =
        json_is_real(value) && real > -9e15 && real < 9e15 && real == (double)(int64_t)real;
    return whole ? (int64_t)real : otherwise;
}

double ee_json_real(const json_t *object, const char *key, double otherwise) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

bool ee_json_bool(const json_t *object, const char *key, bool otherwise) {
    const json_t *value = json_object_get(object, key);
    return json_is_boolean(value) ? json_is_true(value) : otherwise;
}

uint64_t ee_json_seed(const json_t *object, const char *key, uint64_t otherwise) {
    const int64_t number = ee_json_int(object, key, -1);
    uint64_t seed = (uint64_t)number;
    return number >= 0 || ee_parse_u64(&seed, ee_json_text(object, key, "")) ? seed : otherwise;
}

bool ee_json_is(const json_t *object, const char *key, const char *text) {
    return strcmp(ee_json_text(object, key, ""), text) == 0;
}

bool ee_json_is_digest(const json_t *object, const char *key, const ee_digest *digest) {
    return ee_json_is(object, key, ee_digest_hex(digest).text);
}

bool ee_json_lists(const json_t *list, const char *text) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        if (item && strcmp(item, text) == 0) {
            return true;
        }
    }
    return false;
}

void ee_json_difference(ee_buffer *out, const json_t *a, const json_t *b) {
    if (json_is_array(a) && json_is_array(b)) {
        size_t i = 0;
        while (json_equal(json_array_get(a, i), json_array_get(b, i))) {
            i++;
        }
        ee_buffer_printf(out, "[%zu]", i);
        ee_json_difference(out, json_array_get(a, i), json_array_get(b, i));
        return;
    }
    for (int side = 0; side < 2 && json_is_object(a) && json_is_object(b); side++) {
        const char *key;
        json_t *value;
        json_object_foreach ((json_t *)(side ? b : a), key, value) {
            const json_t *other = json_object_get(side ? a : b, key);
            if (!json_equal(value, other)) {
                ee_buffer_printf(out, "%s%s", out->size ? "." : "", key);
                ee_json_difference(out, value, other);
                return;
            }
        }
    }
}
