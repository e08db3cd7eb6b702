/* Reading and writing JSON, on Jansson. Hold values in json_auto_t. */
#ifndef EE_BASE_JSON_H
#define EE_BASE_JSON_H

#include "base/digest.h"

#include <jansson.h>

enum {
    EE_JSON_DEPTH_LIMIT = 32
};

/* Parses a document as a user saved it: a byte order mark is passed over. Duplicate keys
 * (json_duplicate_key), nesting past the limit (json_too_deep) and bad syntax (json_syntax) are
 * refused with `name`, the line and the cure. */
ee_status ee_json_parse(json_t **out, const char *text, size_t size, const char *name);
ee_status ee_json_load(json_t **out, const char *path, size_t limit);
/* What to do about the syntax error that Jansson found in `text`. */
const char *ee_json_cure(const json_error_t *error, const char *text, size_t size);

/* Yields `status`. If it is a failure, moves the error's place (see ee_at) into its message, as
 * "NAME line 12, arms.mine: ...". `text` is the document's source, or NULL for no line. */
ee_status ee_json_locate(ee_status status, const char *name, const char *text);

enum {
    EE_JSON_PRETTY = 1, /* indented, with a final line feed; otherwise no spacing at all */
    EE_JSON_SORTED = 2, /* keys in byte order; otherwise as they were inserted */
    EE_JSON_ASCII = 4   /* all other characters as \uNNNN */
};

/* Writes reals in their shortest form, where Jansson would give 0.1 seventeen digits. */
void ee_json_write(ee_buffer *out, const json_t *value, int flags);
/* Writes a pretty document atomically, with EE_WRITE_* flags. A NULL value is out_of_memory, so
 * the result of json_pack can be passed unchecked. */
ee_status ee_json_save(const char *path, const json_t *value, int write_flags);
/* SHA-256 of the document as ee_json_write gives it. */
ee_status ee_json_digest(ee_digest *out, const json_t *value, int flags);

/* New values. Jansson has no NaN or infinity, so those become null; it stops at int64, so a
 * 64-bit number becomes a string. */
json_t *ee_json_number(double value);
json_t *ee_json_u64(uint64_t value);
json_t *ee_json_hex(const ee_digest *digest);
/* Any bytes as a string, escaped by ee_text_printable with lines kept. */
json_t *ee_json_printable(const char *text);

/* These take over `value`, and fail if it is NULL. */
ee_status ee_json_set(json_t *object, const char *key, json_t *value);
ee_status ee_json_push(json_t *array, json_t *value);
/* Sets each member of `value`. */
ee_status ee_json_merge(json_t *object, json_t *value);
static inline ee_status ee_json_give(json_t **out, json_t *value) {
    *out = value;
    return value ? EE_OK : ee_fail_memory();
}
/* For a function that gives a new value or NULL: after a failure *array is NULL, and stays so. */
void ee_json_append(json_t **array, json_t *value);

/* The member, or `otherwise` if it or the object is missing or of another type. */
const char *ee_json_text(const json_t *object, const char *key, const char *otherwise);
int64_t ee_json_int(const json_t *object, const char *key, int64_t otherwise);
double ee_json_real(const json_t *object, const char *key, double otherwise);
bool ee_json_bool(const json_t *object, const char *key, bool otherwise);
/* Reads an integer or a string of digits. */
uint64_t ee_json_seed(const json_t *object, const char *key, uint64_t otherwise);

/* Whether the member is that text, or that digest in hex; and whether the list has that text. */
bool ee_json_is(const json_t *object, const char *key, const char *text);
bool ee_json_is_digest(const json_t *object, const char *key, const ee_digest *digest);
bool ee_json_lists(const json_t *list, const char *text);

/* The place of the first difference, such as "claims[0].holds", added to `out`. */
void ee_json_difference(ee_buffer *out, const json_t *a, const json_t *b);

#endif
