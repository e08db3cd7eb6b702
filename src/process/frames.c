#include "process/frames.h"

#include <jansson.h>

static size_t padded(size_t size) {
    return (size + EE_FRAME_ALIGNMENT - 1) / EE_FRAME_ALIGNMENT * EE_FRAME_ALIGNMENT;
}

void *ee_frame_add_column(ee_buffer *out, size_t size) {
    char *column = ee_buffer_reserve(out, padded(size));
    if (column) {
        memset(column + size, 0, padded(size) - size);
        ee_buffer_resize(out, out->size + padded(size));
    }
    return column;
}

const char *ee_frame_take_column(ee_frame_body *columns, size_t size) {
    if (size > columns->size || padded(size) > columns->size) {
        return NULL;
    }
    const char *column = columns->bytes;
    columns->bytes += padded(size);
    columns->size -= padded(size);
    return column;
}

/* The values of one batch, and where within each the present part lies. */
typedef struct part {
    char *const *values;
    size_t count, offset;
    const char **faults;
} part;

static part part_of(part whole, const ee_space *child) {
    whole.offset += child->offset;
    return whole;
}

static uint32_t text_size(const char *value) {
    uint32_t size;
    memcpy(&size, value, sizeof size);
    return size;
}

static void write_texts(ee_buffer *out, part batch) {
    uint64_t size = batch.count;
    for (size_t i = 0; i < batch.count; i++) {
        size += text_size(batch.values[i] + batch.offset);
    }
    char *at = ee_frame_add_column(out, sizeof size + size);
    if (!at) {
        return;
    }
    at = mempcpy(at, &size, sizeof size);
    for (size_t i = 0; i < batch.count; i++) {
        const char *value = batch.values[i] + batch.offset;
        at = mempcpy(at, value + sizeof(uint32_t), text_size(value));
        *at++ = '\0';
    }
}

static void write_part(ee_buffer *out, const ee_space *space, part batch) {
    for (size_t i = 0; i < space->child_count; i++) {
        write_part(out, space->children[i], part_of(batch, space->children[i]));
    }
    if (space->type == EE_SPACE_TEXT) {
        write_texts(out, batch);
    } else if (!space->child_count) {
        const size_t size = space->size;
        char *column = ee_frame_add_column(out, batch.count * size);
        for (size_t i = 0; column && i < batch.count; i++) {
            memcpy(column + i * size, batch.values[i] + batch.offset, size);
        }
    }
}

void ee_frame_write_values(ee_buffer *out, const ee_space *space, const void *const *values,
                           size_t count) {
    write_part(out, space, (part){(char *const *)values, count});
}

static const char *read_text(char *value, const ee_space *space, const char *text, size_t size) {
    if (!ee_text_value_set(space, value, text, size)) {
        return "the text is too long";
    }
    json_auto_t *checked = json_stringn(text, size);
    return checked ? NULL : "the text is not UTF-8";
}

static bool read_texts(part batch, const ee_space *space, ee_frame_body *columns) {
    uint64_t size = 0;
    if (columns->size < sizeof size) {
        return false;
    }
    memcpy(&size, columns->bytes, sizeof size);
    const char *column =
        size <= columns->size ? ee_frame_take_column(columns, sizeof size + size) : NULL;
    if (!column) {
        return false;
    }
    const char *at = column + sizeof size;
    const char *end = at + size;
    for (size_t i = 0; i < batch.count; i++) {
        const size_t length = strnlen(at, (size_t)(end - at));
        if (at + length == end) {
            return false;
        }
        const char *fault = read_text(batch.values[i] + batch.offset, space, at, length);
        batch.faults[i] = batch.faults[i] ? batch.faults[i] : fault;
        at += length + 1;
    }
    return at == end;
}

static bool read_part(part batch, const ee_space *space, ee_frame_body *columns) {
    for (size_t i = 0; i < space->child_count; i++) {
        if (!read_part(part_of(batch, space->children[i]), space->children[i], columns)) {
            return false;
        }
    }
    if (space->child_count) {
        return true;
    }
    if (space->type == EE_SPACE_TEXT) {
        return read_texts(batch, space, columns);
    }
    const size_t size = space->size;
    const char *column = ee_frame_take_column(columns, batch.count * size);
    for (size_t i = 0; column && i < batch.count; i++) {
        memcpy(batch.values[i] + batch.offset, column + i * size, size);
    }
    return column != NULL;
}

bool ee_frame_read_values(void *const *values, const char **faults, size_t count,
                          const ee_space *space, ee_frame_body columns) {
    for (size_t i = 0; i < count; i++) {
        faults[i] = NULL;
    }
    return read_part((part){(char *const *)values, count, 0, faults}, space, &columns) &&
           !columns.size;
}
