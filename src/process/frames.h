/* The binary form of the wire: a header, then columns of values. See docs/reference/wire.md. */
#ifndef EE_PROCESS_FRAMES_H
#define EE_PROCESS_FRAMES_H

#include "contract/space.h"

enum {
    EE_FRAME_VERSION = 2, /* no JSON line starts with this byte */
    EE_FRAME_ALIGNMENT = 16
};

typedef struct ee_frame_header {
    uint32_t version;
    uint32_t sequence; /* the low half of "seq" or "ack" */
    uint32_t count;    /* of values in each column */
    uint32_t size;     /* of the columns that follow */
} ee_frame_header;

/* The part of a frame that is yet to be read. */
typedef struct ee_frame_body {
    const char *bytes;
    size_t size;
} ee_frame_body;

/* Adds a padded column of so many bytes for the caller to fill. NULL if there is no memory. */
void *ee_frame_add_column(ee_buffer *out, size_t size);

/* Passes over a padded column of so many bytes, and returns it. NULL if it is not all there. */
const char *ee_frame_take_column(ee_frame_body *columns, size_t size);

/* Adds `count` values of a space, with a column for each part that has no parts. */
void ee_frame_write_values(ee_buffer *out, const ee_space *space, const void *const *values,
                           size_t count);

/* The reverse. False unless they are all that is left. It sets faults as ee_values_read does. */
bool ee_frame_read_values(void *const *values, const char **faults, size_t count,
                          const ee_space *space, ee_frame_body columns);

#endif
