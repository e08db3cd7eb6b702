/* Growable bytes or text. */
#ifndef EE_BASE_BUFFER_H
#define EE_BASE_BUFFER_H

#include "base/status.h"

#include <string.h>

/* Starts zeroed. Once anything was added, a zero byte follows the data, so it is also a string.
 * A failed allocation sticks: add freely, then ask ee_buffer_status once. */
typedef struct ee_buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} ee_buffer;

void ee_buffer_free(ee_buffer *buffer);

/* Makes room for `more` bytes past the size, and returns where they go, or NULL. */
char *ee_buffer_reserve(ee_buffer *buffer, size_t more);

/* Sets the size: to cut the data, or to take in bytes written into reserved room. */
void ee_buffer_resize(ee_buffer *buffer, size_t size);

EE_PRINTF(2, 3) void ee_buffer_printf(ee_buffer *buffer, const char *format, ...);

static inline void ee_buffer_add(ee_buffer *buffer, const void *bytes, size_t size) {
    char *end = buffer->capacity - buffer->size > size ? buffer->data + buffer->size
                                                       : ee_buffer_reserve(buffer, size);
    if (end && size) {
        memcpy(end, bytes, size);
        end[size] = '\0';
        buffer->size += size;
    }
}

static inline void ee_buffer_text(ee_buffer *buffer, const char *text) {
    ee_buffer_add(buffer, text, strlen(text));
}

static inline const char *ee_buffer_string(const ee_buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

static inline ee_status ee_buffer_status(const ee_buffer *buffer) {
    return buffer->failed ? ee_fail_memory() : EE_OK;
}

#endif
