/* Spaces, arrays and batches of values as the wire spells them. See docs/reference/wire.md. */
#ifndef EE_PROCESS_VALUES_H
#define EE_PROCESS_VALUES_H

#include "base/json.h"
#include "contract/space.h"

/* Adds {"dtype":"uint8","shape":[64,64],"base64":"..."}. */
void ee_array_write(ee_buffer *out, ee_dtype dtype, size_t rank, const size_t *shape,
                    const void *elements);

/* Adds only its first two members, with no braces. */
void ee_array_write_form(ee_buffer *out, ee_dtype dtype, size_t rank, const size_t *shape);

/* Adds UTF-8 as a JSON string. */
void ee_string_write(ee_buffer *out, const char *text, size_t size);

/* Reads an array: an object of exactly this type and shape, or nested lists of this shape whose
 * numbers the type can hold. Returns NULL, or a static phrase that says what is wrong. */
const char *ee_array_read(void *elements, ee_dtype dtype, size_t rank, const size_t *shape,
                          const json_t *array);

/* Adds `count` values of a space as one batch: a list for Discrete and Text, one array with a
 * first axis of `count` for the other arrays, and an object or a list of batches for Dict and
 * Tuple. `scratch` is working room that the caller keeps between calls. */
void ee_values_write(ee_buffer *out, const ee_space *space, const void *const *values, size_t count,
                     ee_buffer *scratch);

/* The reverse. It checks form and type, not bounds. faults[i] is set to NULL, or to a phrase that
 * says why values[i] could not be read. It may be the sender's own, which lasts as `batch` does. */
ee_status ee_values_read(void *const *values, const char **faults, size_t count,
                         const ee_space *space, const json_t *batch, ee_buffer *scratch);

void ee_space_write(ee_buffer *out, const ee_space *space);

/* Refuses, as EE_BAD_INPUT, bad_space and space_too_large. */
ee_status ee_space_read(ee_space **out, const json_t *description);

#endif
