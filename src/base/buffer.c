#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void ee_buffer_free(ee_buffer *buffer) {
    free(buffer->data);
    *buffer = (ee_buffer){0};
}

char *ee_buffer_reserve(ee_buffer *buffer, size_t more) {
    if (buffer->capacity - buffer->size <= more) {
        const size_t needed = buffer->size + more + 1;
        const size_t capacity = needed > 2 * buffer->capacity ? needed + 63 : 2 * buffer->capacity;
        char *data = more < SIZE_MAX / 4 ? realloc(buffer->data, capacity) : NULL;
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        data[buffer->size] = '\0';
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

void ee_buffer_resize(ee_buffer *buffer, size_t size) {
    if (size < buffer->capacity) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void ee_buffer_printf(ee_buffer *buffer, const char *format, ...) {
    for (size_t room = 128;;) {
        char *end = ee_buffer_reserve(buffer, room);
        if (!end) {
            return;
        }
        va_list arguments;
        va_start(arguments, format);
        const size_t length = (size_t)vsnprintf(end, room + 1, format, arguments);
        va_end(arguments);
        if (length <= room) {
            buffer->size += length;
            return;
        }
        *end = '\0';
        room = length;
    }
}
