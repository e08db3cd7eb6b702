/* Reading, checking and drawing the values of a space. */
#include "contract/space.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

typedef union element {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
} element;

static double from_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) {
        size = fraction ? NAN : INFINITY;
    }
    return bits >> 15 ? -size : size;
}

/* Rounds toward zero, by a search over the ordered bit patterns. */
static uint16_t to_half(double number) {
    uint16_t bits = 0;
    for (uint16_t bit = 1 << 14; bit; bit >>= 1) {
        bits |= from_half(bits | bit) <= fabs(number) ? bit : 0;
    }
    return number < 0 ? bits | 0x8000 : bits;
}

double ee_element_get(ee_dtype dtype, const void *value, size_t index) {
    element e;
    if (dtype == EE_INT64) {
        memcpy(&e, (const char *)value + 8 * index, 8);
        return (double)e.i64;
    }
    memcpy(&e, (const char *)value + index * ee_dtypes[dtype].size, ee_dtypes[dtype].size);
    switch (dtype) {
    case EE_INT8:
        return e.i8;
    case EE_INT16:
        return e.i16;
    case EE_UINT16:
        return e.u16;
    case EE_INT32:
        return e.i32;
    case EE_UINT32:
        return e.u32;
    case EE_UINT64:
        return (double)e.u64;
    case EE_FLOAT16:
        return from_half(e.u16);
    case EE_FLOAT32:
        return e.f32;
    case EE_FLOAT64:
        return e.f64;
    default:
        return e.u8;
    }
}

void ee_element_set(ee_dtype dtype, void *value, size_t index, double number) {
    element e;
    if (dtype == EE_FLOAT64) {
        e.f64 = number;
    } else if (dtype == EE_FLOAT32) {
        e.f32 = (float)number;
    } else if (dtype == EE_FLOAT16) {
        e.u16 = to_half(number);
    } else if (number >= 0x1p63) {
        const uint64_t large = number < 0x1p64 ? (uint64_t)number : UINT64_MAX;
        e.u64 = dtype == EE_INT64 ? INT64_MAX : large;
    } else {
        e.i64 =
            number > -0x1p63 ? (int64_t)number : INT64_MIN; /* narrower types take its low end */
    }
    memcpy((char *)value + index * ee_dtypes[dtype].size, &e, ee_dtypes[dtype].size);
}

bool ee_text_value_set(const ee_space *space, void *value, const char *text, size_t size) {
    const uint32_t length = (uint32_t)size;
    const size_t room = space->size - sizeof length;
    if (size > room) {
        return false;
    }
    memcpy(value, &length, sizeof length);
    memcpy((char *)value + sizeof length, text, size);
    memset((char *)value + sizeof length + size, 0, room - size);
    return true;
}

static size_t character_size(const char *text, size_t available) {
    size_t size = 1;
    while (size < available && (text[size] & 0xc0) == 0x80) {
        size++;
    }
    return size;
}

static const char *text_objection(const ee_space *space, const char *value) {
    uint32_t size;
    memcpy(&size, value, sizeof size);
    if (size > space->size - sizeof size) {
        return "the text is too long";
    }
    const char *text = value + sizeof size;
    size_t length = 0;
    for (size_t at = 0; at < size; length++) {
        const size_t width = character_size(text + at, size - at);
        if (space->charset && !memmem(space->charset, strlen(space->charset), text + at, width)) {
            return "a character is not in the space's set";
        }
        at += width;
    }
    if (length < space->min_length) {
        return "the text is too short";
    }
    return length > space->max_length ? "the text is too long" : NULL;
}

static const char *element_objection(const ee_space *space, const void *value, size_t index) {
    const double number = ee_element_get(space->dtype, value, index);
    const size_t bound = space->bounds > 1 ? index : 0;
    if (!isfinite(number)) {
        return "a number is NaN or infinite";
    }
    if (number < space->low[bound] || number > space->high[bound]) {
        return "a number lies outside the space's bounds";
    }
    return NULL;
}

const char *ee_space_objection(const ee_space *space, const void *value) {
    if (space->type == EE_SPACE_TEXT) {
        return text_objection(space, value);
    }
    for (size_t i = 0; i < space->child_count; i++) {
        const ee_space *child = space->children[i];
        const char *objection = ee_space_objection(child, (const char *)value + child->offset);
        if (objection) {
            return objection;
        }
    }
    const char *objection = NULL;
    for (size_t i = 0; i < space->elements && !objection; i++) {
        objection = element_objection(space, value, i);
    }
    return objection;
}

static void explain_element(ee_buffer *out, const ee_space *space, const void *value) {
    size_t index = 0;
    while (!element_objection(space, value, index)) {
        index++;
    }
    size_t stride = space->elements;
    for (size_t axis = 0; axis < space->rank; axis++) {
        stride /= space->shape[axis];
        ee_buffer_printf(out, "[%zu]", index / stride % space->shape[axis]);
    }
    const size_t bound = space->bounds > 1 ? index : 0;
    const double number = ee_element_get(space->dtype, value, index);
    ee_buffer_printf(out, " is %.9g; %.9g to %.9g is due", isnan(number) ? NAN : number,
                     space->low[bound], space->high[bound]);
    if (space->type == EE_SPACE_BOX && isfinite(number)) {
        ee_buffer_text(out, ". A world with \"illegal\": \"clip\" would clip it");
    }
}

static void explain_part(ee_buffer *out, const ee_space *space, const char *value) {
    for (size_t i = 0; i < space->child_count; i++) {
        const ee_space *child = space->children[i];
        if (!ee_space_objection(child, value + child->offset)) {
            continue;
        }
        if (child->name) {
            ee_buffer_text(out, "['");
            ee_text_printable(out, child->name, strlen(child->name), false);
            ee_buffer_text(out, "']");
        } else {
            ee_buffer_printf(out, "[%zu]", i);
        }
        explain_part(out, child, value + child->offset);
        return;
    }
    if (space->type != EE_SPACE_TEXT) {
        explain_element(out, space, value);
        return;
    }
    const char *text = value + sizeof(uint32_t);
    const size_t room = space->size - sizeof(uint32_t);
    ee_buffer_text(out, " is \"");
    ee_text_printable(out, text, strnlen(text, room < 100 ? room : 100), false);
    ee_buffer_printf(out, "\"; %zu to %zu characters are due", space->min_length,
                     space->max_length);
    if (space->charset) {
        ee_buffer_text(out, ", from ");
        ee_text_printable(out, space->charset, strnlen(space->charset, 100), false);
    }
}

void ee_space_explain(ee_buffer *out, const ee_space *space, const void *value, const char *name) {
    const char *objection = ee_space_objection(space, value);
    if (objection) {
        ee_buffer_printf(out, "%s: %s", objection, name);
        explain_part(out, space, value);
    }
}

bool ee_value_is_well_formed(const ee_space *space, const void *value) {
    if (space->type == EE_SPACE_TEXT) {
        uint32_t size;
        memcpy(&size, value, sizeof size);
        return size <= space->size - sizeof size;
    }
    bool formed = true;
    for (size_t i = 0; formed && i < space->child_count; i++) {
        const ee_space *child = space->children[i];
        formed = ee_value_is_well_formed(child, (const char *)value + child->offset);
    }
    for (size_t i = 0; formed && i < space->elements; i++) {
        formed = isfinite(ee_element_get(space->dtype, value, i));
    }
    return formed;
}

void ee_space_clip(const ee_space *space, void *value) {
    for (size_t i = 0; i < space->child_count; i++) {
        ee_space_clip(space->children[i], (char *)value + space->children[i]->offset);
    }
    for (size_t i = 0; space->type == EE_SPACE_BOX && i < space->elements; i++) {
        const double number = ee_element_get(space->dtype, value, i);
        const size_t bound = space->bounds > 1 ? i : 0;
        const double clipped = fmin(fmax(number, space->low[bound]), space->high[bound]);
        if (isfinite(number) && clipped != number) {
            ee_element_set(space->dtype, value, i, clipped);
        }
    }
}

bool ee_space_has_box(const ee_space *space) {
    bool found = space->type == EE_SPACE_BOX;
    for (size_t i = 0; !found && i < space->child_count; i++) {
        found = ee_space_has_box(space->children[i]);
    }
    return found;
}

static void sample_text(const ee_space *space, char *value, ee_mt19937 *generator) {
    const char *charset = space->charset ? space->charset : "abcdefghijklmnopqrstuvwxyz ";
    const size_t charset_size = strlen(charset);
    const size_t length =
        space->min_length + ee_mt19937_below(generator, space->max_length - space->min_length + 1);
    uint32_t size = 0;
    memset(value, 0, space->size);
    for (size_t done = 0; done < length && charset_size;) {
        const size_t at = ee_mt19937_below(generator, charset_size);
        if ((charset[at] & 0xc0) != 0x80) {
            const size_t width = character_size(charset + at, charset_size - at);
            memcpy(value + sizeof size + size, charset + at, width);
            size += (uint32_t)width;
            done++;
        }
    }
    memcpy(value, &size, sizeof size);
}

static double sample_number(ee_dtype dtype, double low, double high, ee_mt19937 *generator) {
    if (isinf(low)) {
        low = isinf(high) ? -1 : high - 2;
    }
    high = isinf(high) ? low + 2 : high;
    if (dtype < EE_FLOAT16 && high - low < 0x1p53) {
        return low + (double)ee_mt19937_below(generator, (uint64_t)(high - low) + 1);
    }
    const double share = ee_mt19937_uniform(generator);
    return fmin(fmax(low * (1 - share) + high * share, low), high);
}

void ee_space_sample(const ee_space *space, void *value, ee_mt19937 *generator) {
    if (space->type == EE_SPACE_TEXT) {
        sample_text(space, value, generator);
    }
    for (size_t i = 0; i < space->child_count; i++) {
        ee_space_sample(space->children[i], (char *)value + space->children[i]->offset, generator);
    }
    for (size_t i = 0; i < space->elements; i++) {
        const size_t bound = space->bounds > 1 ? i : 0;
        ee_element_set(
            space->dtype, value, i,
            sample_number(space->dtype, space->low[bound], space->high[bound], generator));
    }
}
