#include "base/files.h"
#include "base/json.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    INLINE_WIDTH = 100
};

static int add_bytes(const char *bytes, size_t size, void *out) {
    ee_buffer_add(out, bytes, size);
    return 0;
}

/* Writes printable ASCII and line feeds as Jansson would, but by whole runs. False for any other.
 */
static bool write_plain(ee_buffer *out, const char *text, size_t size) {
    unsigned char odd = 0;
    for (size_t i = 0; i < size; i++) {
        odd |= ((signed char)text[i] < ' ') & (text[i] != '\n');
    }
    if (odd) {
        return false;
    }
    ee_buffer_text(out, "\"");
    while (*text) {
        const size_t run = strcspn(text, "\"\\\n");
        ee_buffer_add(out, text, run);
        text += run;
        if (*text) {
            ee_buffer_text(out, "\\");
            ee_buffer_add(out, *text == '\n' ? "n" : text, 1);
            text++;
        }
    }
    ee_buffer_text(out, "\"");
    return true;
}

static void write_scalar(ee_buffer *out, const json_t *value, int flags) {
    if (json_is_string(value) &&
        write_plain(out, json_string_value(value), json_string_length(value))) {
        return;
    }
    if (json_is_real(value)) {
        /* 1.0 must stay a float, since it may be an argument for Python. */
        const size_t start = out->size;
        ee_text_number(out, json_real_value(value));
        ee_buffer_text(out, strpbrk(ee_buffer_string(out) + start, ".e") ? "" : ".0");
    } else if (json_dump_callback(value, add_bytes, out,
                                  JSON_ENCODE_ANY |
                                      (flags & EE_JSON_ASCII ? JSON_ENSURE_ASCII : 0)) != 0) {
        out->failed = true;
    }
}

static int byte_order(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* An object's keys in the order in which they are written, for free(). */
static const char **list_keys(const json_t *object, int flags) {
    const char **keys = ee_alloc(json_object_size(object), sizeof(const char *));
    if (!keys) {
        return NULL;
    }
    size_t count = 0;
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)object, key, member) {
        keys[count++] = key;
    }
    if (flags & EE_JSON_SORTED) {
        qsort(keys, count, sizeof(const char *), byte_order);
    }
    return keys;
}

static void write_value(ee_buffer *out, const json_t *value, int flags, int depth);

/* Writes on one line if `depth` is negative. */
static void write_container(ee_buffer *out, const json_t *value, int flags, int depth) {
    const bool object = json_is_object(value);
    const size_t count = object ? json_object_size(value) : json_array_size(value);
    const char *space = flags & EE_JSON_PRETTY ? " " : "";
    EE_AUTO_FREE const char **keys = list_keys(value, flags);
    if (!keys) {
        out->failed = true;
        return;
    }
    ee_buffer_text(out, object ? "{" : "[");
    for (size_t i = 0; i < count; i++) {
        ee_buffer_text(out, i ? "," : "");
        if (depth >= 0) {
            ee_buffer_printf(out, "\n%*s", 2 * depth + 2, "");
        } else if (i) {
            ee_buffer_text(out, space);
        }
        if (object) {
            json_auto_t *key = json_string_nocheck(keys[i]);
            write_scalar(out, key, flags);
            ee_buffer_printf(out, ":%s", space);
        }
        write_value(out, object ? json_object_get(value, keys[i]) : json_array_get(value, i), flags,
                    depth >= 0 ? depth + 1 : depth);
    }
    if (depth >= 0 && count) {
        ee_buffer_printf(out, "\n%*s", 2 * depth, "");
    }
    ee_buffer_text(out, object ? "}" : "]");
}

static void write_value(ee_buffer *out, const json_t *value, int flags, int depth) {
    if (!json_is_object(value) && !json_is_array(value)) {
        write_scalar(out, value, flags);
        return;
    }
    const size_t start = out->size;
    if (depth != 0) {
        write_container(out, value, flags, -1);
    }
    if (depth == 0 || (depth > 0 && out->size - start > INLINE_WIDTH)) {
        ee_buffer_resize(out, start);
        write_container(out, value, flags, depth);
    }
}

void ee_json_write(ee_buffer *out, const json_t *value, int flags) {
    write_value(out, value, flags, flags & EE_JSON_PRETTY ? 0 : -1);
    ee_buffer_text(out, flags & EE_JSON_PRETTY ? "\n" : "");
}

ee_status ee_json_save(const char *path, const json_t *value, int write_flags) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, value, EE_JSON_PRETTY);
    EE_TRY(ee_buffer_status(&text));
    return ee_file_write(path, text.data, text.size, write_flags);
}

ee_status ee_json_digest(ee_digest *out, const json_t *value, int flags) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, value, flags);
    *out = ee_sha256(text.data, text.size);
    return ee_buffer_status(&text);
}

json_t *ee_json_number(double value) {
    if (!isfinite(value)) {
        return json_null();
    }
    /* A whole number reads back as an integer, and json_equal tells the two types apart. */
    const bool whole = fabs(value) < 1e15 && value == (double)(int64_t)value;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *ee_json_u64(uint64_t value) {
    return json_sprintf("%" PRIu64, value);
}

json_t *ee_json_hex(const ee_digest *digest) {
    return json_string(ee_digest_hex(digest).text);
}

json_t *ee_json_printable(const char *text) {
    EE_AUTO(ee_buffer_free) ee_buffer safe = {0};
    ee_text_printable(&safe, text, strlen(text), true);
    return safe.failed ? NULL : json_string(ee_buffer_string(&safe));
}

ee_status ee_json_set(json_t *object, const char *key, json_t *value) {
    return json_object_set_new(object, key, value) == 0 ? EE_OK : ee_fail_memory();
}

ee_status ee_json_push(json_t *array, json_t *value) {
    return json_array_append_new(array, value) == 0 ? EE_OK : ee_fail_memory();
}

ee_status ee_json_merge(json_t *object, json_t *value) {
    return json_object_update_new(object, value) == 0 ? EE_OK : ee_fail_memory();
}

void ee_json_append(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}
