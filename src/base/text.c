#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

ee_phrase ee_phrase_of(const char *format, ...) {
    ee_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

void ee_text_u64(ee_buffer *out, uint64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    ee_buffer_add(out, digits + first, sizeof digits - first);
}

void ee_text_number(ee_buffer *out, double value) {
    if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        ee_buffer_text(out, value < 0 ? "-" : "");
        ee_text_u64(out, (uint64_t)fabs(value));
        return;
    }
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            break;
        }
    }
    /* A host program may have chosen a locale with a decimal comma. */
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    ee_buffer_text(out, text);
}

bool ee_parse_u64(uint64_t *out, const char *text) {
    uint64_t value = 0;
    for (const char *digit = text; *digit; digit++) {
        if (*digit < '0' || *digit > '9' || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (uint64_t)(*digit - '0'), &value)) {
            return false;
        }
    }
    *out = value;
    return *text != '\0';
}

/* The length of the printable UTF-8 character at `bytes`, or 0. */
static size_t printable_length(const unsigned char *bytes, size_t size) {
    if (bytes[0] < 0x80) {
        return bytes[0] >= 0x20 && bytes[0] != 0x7f;
    }
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};
    const size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || length > size) {
        return 0;
    }
    uint32_t point = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        point = point << 6 | (bytes[i] & 0x3f);
    }
    const bool surrogate = point >= 0xd800 && point <= 0xdfff;
    const bool reorders =
        (point >= 0x202a && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return point >= lowest[length] && point <= 0x10ffff && !surrogate && !reorders ? length : 0;
}

void ee_text_printable(ee_buffer *out, const char *bytes, size_t size, bool lines) {
    for (size_t at = 0; at < size;) {
        const size_t length = lines && bytes[at] == '\n'
                                  ? 1
                                  : printable_length((const unsigned char *)bytes + at, size - at);
        if (length) {
            ee_buffer_add(out, bytes + at, length);
            at += length;
        } else {
            ee_buffer_printf(out, "\\x%02x", (unsigned char)bytes[at++]);
        }
    }
}

enum {
    COMPARED_LENGTH = 64,
    SHORTEST_PART = 4
};

/* Levenshtein's distance, blind to case, over the first bytes of each word. */
static size_t edit_distance(const char *a, const char *b) {
    const size_t a_length = strnlen(a, COMPARED_LENGTH);
    const size_t b_length = strnlen(b, COMPARED_LENGTH);
    size_t row[COMPARED_LENGTH + 1];
    for (size_t j = 0; j <= COMPARED_LENGTH; j++) {
        row[j] = j;
    }
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t changed =
                diagonal + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            const size_t shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < shifted ? changed : shifted;
        }
    }
    return row[b_length];
}

static bool holds_whole(const char *text, const char *part) {
    return strlen(part) >= SHORTEST_PART && strcasestr(text, part);
}

void ee_nearest_offer(ee_nearest *nearest, const char *candidate) {
    size_t distance = edit_distance(nearest->word, candidate);
    /* "DoorKey" is nearer to "MiniGrid-DoorKey-5x5-v0" than to "room". */
    if (distance > 2 &&
        (holds_whole(candidate, nearest->word) || holds_whole(nearest->word, candidate))) {
        distance = 2 + distance / 16;
    }
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

void ee_error_unknown(const char *what, const ee_nearest *nearest) {
    char code[48];
    snprintf(code, sizeof code, "unknown_%s", what);
    ee_error_set(code, "unknown %s \"%.200s\"", what, nearest->word);
    if (!nearest->best) {
        ee_error_append("; there is none to choose from here");
    } else if (nearest->distance == 0) {
        ee_error_append("; case matters, so write \"%s\"", nearest->best);
    } else {
        ee_error_append("; the nearest valid %s is \"%s\"", what, nearest->best);
    }
}
