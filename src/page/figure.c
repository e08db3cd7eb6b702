/* Numbers as a reader sees them. */
#include "page/page.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_DECIMALS = 3
};

/* With a real minus sign, and commas between thousands. */
static ee_figure_text signed_and_grouped(bool negative, const char *digits) {
    ee_figure_text out;
    const size_t whole = strspn(digits, "0123456789");
    char *end = stpcpy(out.text, negative ? "−" : "");
    for (size_t i = 0; i < whole; i++) {
        if (i && (whole - i) % 3 == 0) {
            *end++ = ',';
        }
        *end++ = digits[i];
    }
    stpcpy(end, digits + whole);
    return out;
}

ee_figure_text ee_figure(double value) {
    const double size = fabs(value);
    if (isnan(value)) {
        return (ee_figure_text){"–"};
    }
    char digits[24] = "∞";
    if (isfinite(size)) {
        snprintf(digits, sizeof digits, size >= 1000 && size < 1e15 ? "%.0f" : "%.4g", size);
    }
    return signed_and_grouped(value < 0, digits);
}

static int exact_decimals(double value) {
    int decimals = 0;
    for (; decimals < MOST_DECIMALS && fabs(value - round(value)) > 1e-9; value *= 10) {
        decimals++;
    }
    return decimals;
}

void ee_digits_take(ee_digits *digits, const ee_estimate *row, size_t count) {
    double size = 0;
    for (const ee_estimate *own = row; own < row + count; own++) {
        const int exact = (int)fmax(exact_decimals(own->value),
                                    fmax(exact_decimals(own->low), exact_decimals(own->high)));
        digits->exact = exact > digits->exact ? exact : digits->exact;
        size = fmax(size, fabs(own->value));
    }
    if (size > 0) {
        digits->smallest = digits->largest ? fmin(digits->smallest, size) : size;
        digits->largest = fmax(digits->largest, size);
    }
}

/* The largest row gets four digits and the smallest three, unless fewer are exact. */
static int decimals_of(const ee_digits *digits) {
    int decimals = 0;
    for (double power = 1; decimals < digits->exact &&
                           (digits->largest * power < 1000 || digits->smallest * power < 100);
         power *= 10) {
        decimals++;
    }
    return decimals;
}

ee_figure_text ee_figure_with(const ee_digits *digits, double value) {
    int decimals = decimals_of(digits);
    const double size = fabs(value);
    if (!(size < 1e15) || (digits->largest > 0 && digits->largest < 0.01)) {
        return ee_figure(value);
    }
    /* What is nearly 0 or 1 must not pass for it, and gets just the decimals that show this. */
    for (double gap = fmin(size, 1 - size);
         decimals >= MOST_DECIMALS && gap > 1e-9 && gap <= 0.0005; gap *= 10) {
        decimals++;
    }
    char text[24];
    snprintf(text, sizeof text, "%.*f", decimals, size);
    return signed_and_grouped(value < 0 && strpbrk(text, "123456789"), text);
}

ee_phrase ee_interval_with(const ee_digits *digits, const ee_estimate *estimate) {
    if (isnan(estimate->low) || isnan(estimate->high)) {
        return (ee_phrase){""};
    }
    return ee_phrase_of("(%s to %s)", ee_figure_with(digits, estimate->low).text,
                        ee_figure_with(digits, estimate->high).text);
}
