/* Numbers as text, suggestions for mistyped names, and text that must stay text. */
#ifndef EE_BASE_TEXT_H
#define EE_BASE_TEXT_H

#include "base/buffer.h"

/* A short text by value, so ee_phrase_of(...).text serves as an argument. A longer one is cut. */
typedef struct ee_phrase {
    char text[2048];
} ee_phrase;

EE_PRINTF(1, 2) ee_phrase ee_phrase_of(const char *format, ...);

void ee_text_u64(ee_buffer *out, uint64_t value);

/* The fewest of 15 to 17 digits that read back as the same double; whole numbers without a
 * point. Callers deal with NaN and the infinities. */
void ee_text_number(ee_buffer *out, double value);

static inline bool ee_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *ee_plural(double count) {
    return count == 1 ? "" : "s";
}

/* Decimal digits only, up to 2^64 - 1. */
bool ee_parse_u64(uint64_t *out, const char *text);

/* Adds `size` bytes with control characters and invalid UTF-8 written as \xNN, so that they are
 * safe on a terminal and valid in JSON. Line feeds are kept only if `lines` is set. */
void ee_text_printable(ee_buffer *out, const char *bytes, size_t size, bool lines);

/* Finds the valid name nearest to a mistyped one: set `word`, then offer every candidate. */
typedef struct ee_nearest {
    const char *word;
    const char *best; /* NULL until a candidate was offered */
    size_t distance;
} ee_nearest;

void ee_nearest_offer(ee_nearest *nearest, const char *candidate);

/* Records `unknown WHAT "word"; the nearest valid WHAT is "best"` under the code unknown_WHAT. */
void ee_error_unknown(const char *what, const ee_nearest *nearest);
static inline ee_status ee_fail_unknown(const char *what, const ee_nearest *nearest) {
    ee_error_unknown(what, nearest);
    return EE_BAD_INPUT;
}

#endif
