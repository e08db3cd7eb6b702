/* Jansson reads a string at about 10 ns a byte, which would be most of the cost of an image. So
 * long plain strings are lifted out of a line before it is parsed, and put back afterwards. */
#include "process/wire.h"

#include <stdlib.h>

enum {
    LONG_STRING = 256
};

/* Printable ASCII means the same inside and outside JSON. The loop has no exit, so it vectorises.
 */
static bool is_plain(const char *text, size_t size) {
    unsigned char odd = 0;
    for (size_t i = 0; i < size; i++) {
        odd |= (unsigned char)(text[i] - ' ') > '~' - ' ';
    }
    return !odd;
}

/* With no backslash in the line, every quote opens or closes a string, and no string of the line's
 * own can start with U+0001. That marks a lifted one, and its offset follows. */
static void lift_strings(ee_buffer *out, const char *line, size_t size) {
    const char *end = line + size;
    const char *copied = line;
    for (const char *at = line; (at = memchr(at, '"', (size_t)(end - at)));) {
        const char *text = at + 1;
        const char *quote = memchr(text, '"', (size_t)(end - text));
        if (!quote) {
            break;
        }
        at = quote + 1;
        const bool is_value = at < end && (*at == ',' || *at == '}' || *at == ']');
        if (is_value && quote - text >= LONG_STRING && is_plain(text, (size_t)(quote - text))) {
            ee_buffer_add(out, copied, (size_t)(text - copied));
            ee_buffer_printf(out, "\\u0001%td %td", text - line, quote - text);
            copied = quote;
        }
    }
    ee_buffer_add(out, copied, (size_t)(end - copied));
}

static ee_status restore_strings(json_t *value, const char *line) {
    const char *mark = json_string_value(value);
    if (mark && mark[0] == '\1') {
        char *rest = NULL;
        const char *text = line + strtoull(mark + 1, &rest, 10);
        return json_string_setn_nocheck(value, text, strtoull(rest, NULL, 10)) ? ee_fail_memory()
                                                                               : EE_OK;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        EE_TRY(restore_strings(json_array_get(value, i), line));
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        EE_TRY(restore_strings(json_object_iter_value(at), line));
    }
    return EE_OK;
}

ee_status ee_wire_parse(json_t **out, const char *line, size_t size, ee_buffer *scratch) {
    if (size < LONG_STRING || memchr(line, '\\', size)) {
        return ee_json_parse(out, line, size, "the wire");
    }
    if (scratch->size) {
        ee_buffer_resize(scratch, 0);
    }
    lift_strings(scratch, line, size);
    EE_TRY(ee_buffer_status(scratch));
    json_auto_t *value = NULL;
    EE_TRY(ee_json_parse(&value, scratch->data, scratch->size, "the wire"));
    EE_TRY(restore_strings(value, line));
    *out = json_incref(value);
    return EE_OK;
}
