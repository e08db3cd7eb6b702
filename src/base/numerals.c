#include "base/numerals.h"

#include "base/status.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LENGTH_LIMIT = 100
};

static const char DIGITS[] = "0123456789";
static const char MINUS_SIGN[] = "\xe2\x88\x92";

/* The size of a separator that exactly three digits follow, or 0. */
static size_t separator_size(const char *text, char mark) {
    const char *const separators[] = {mark == '.' ? "," : ".", " ",           "'", "\xc2\xa0",
                                      "\xe2\x80\xaf",          "\xe2\x80\x99"};
    for (size_t i = 0; i < EE_COUNT(separators); i++) {
        const size_t size = strlen(separators[i]);
        if (strncmp(text, separators[i], size) == 0 && strspn(text + size, DIGITS) == 3) {
            return size;
        }
    }
    return 0;
}

double ee_numeral_read(const char *text, char mark) {
    char plain[LENGTH_LIMIT + 1];
    char *to = plain;
    if (strlen(text) > LENGTH_LIMIT) {
        return NAN;
    }
    if (ee_starts_with(text, MINUS_SIGN)) {
        *to++ = '-';
        text += strlen(MINUS_SIGN);
    } else if (*text == '-' || *text == '+') {
        *to++ = *text++;
    }
    const size_t first = strspn(text, DIGITS);
    const bool groups = first >= 1 && first <= 3 && *text != '0';
    to = mempcpy(to, text, first);
    for (text += first; groups && separator_size(text, mark); text += 3) {
        text += separator_size(text, mark);
        to = mempcpy(to, text, 3);
    }
    if (*text == mark) {
        *to++ = '.';
        text++;
    }
    if (text[strspn(text, "0123456789eE+-")]) {
        return NAN;
    }
    stpcpy(to, text);
    char *end;
    const double value = strtod(plain, &end);
    return end > plain && !*end && isfinite(value) ? value : NAN;
}

bool ee_numeral_is_blank(const char *text) {
    static const char *const words[] = {"", "-", "nan", "na", "n/a", "#n/a", "null", "none"};
    for (size_t i = 0; i < EE_COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            return true;
        }
    }
    return false;
}
