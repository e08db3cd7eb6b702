/* Spaces to and from JSON. */
#include "base/text.h"
#include "process/values.h"

#include <math.h>
#include <stdlib.h>

static const char *const TYPES[] = {
    [EE_SPACE_DISCRETE] = "discrete",
    [EE_SPACE_BOX] = "box",
    [EE_SPACE_MULTI_DISCRETE] = "multi_discrete",
    [EE_SPACE_MULTI_BINARY] = "multi_binary",
    [EE_SPACE_TEXT] = "text",
    [EE_SPACE_DICT] = "dict",
    [EE_SPACE_TUPLE] = "tuple",
};

/* Bounds are doubles, which hold whole numbers up to here. */
static const double EXACT = 0x1p52;

static void write_bound(ee_buffer *out, const ee_space *space, const char *key,
                        const double *bound) {
    ee_buffer_printf(out, ",\"%s\":", key);
    if (space->bounds != 1) {
        ee_array_write(out, EE_FLOAT64, space->rank, space->shape, bound);
    } else if (isinf(*bound)) {
        ee_buffer_text(out, "null");
    } else {
        ee_text_number(out, *bound);
    }
}

static void write_children(ee_buffer *out, const ee_space *space) {
    const bool dict = space->type == EE_SPACE_DICT;
    ee_buffer_text(out, dict ? "\"spaces\":{" : "\"spaces\":[");
    for (size_t i = 0; i < space->child_count; i++) {
        const ee_space *child = space->children[i];
        ee_buffer_text(out, i ? "," : "");
        if (dict) {
            ee_string_write(out, child->name, strlen(child->name));
            ee_buffer_text(out, ":");
        }
        ee_space_write(out, child);
    }
    ee_buffer_text(out, dict ? "}" : "]");
}

void ee_space_write(ee_buffer *out, const ee_space *space) {
    ee_buffer_printf(out, "{\"type\":\"%s\",", TYPES[space->type]);
    if (space->type == EE_SPACE_DICT || space->type == EE_SPACE_TUPLE) {
        write_children(out, space);
    } else if (space->type == EE_SPACE_DISCRETE) {
        ee_buffer_printf(out, "\"n\":%.0f,\"start\":%.0f", *space->high - *space->low + 1,
                         *space->low);
    } else if (space->type == EE_SPACE_TEXT) {
        ee_buffer_printf(out, "\"min_length\":%zu,\"max_length\":%zu", space->min_length,
                         space->max_length);
        if (space->charset) {
            ee_buffer_text(out, ",\"charset\":");
            ee_string_write(out, space->charset, strlen(space->charset));
        }
    } else {
        ee_array_write_form(out, space->dtype, space->rank, space->shape);
        write_bound(out, space, "low", space->low);
        write_bound(out, space, "high", space->high);
    }
    ee_buffer_text(out, "}");
}

static ee_status refuse(const char *reason) {
    return ee_fail(EE_BAD_INPUT, "bad_space", "a space is malformed: %s", reason);
}

/* For the result of a constructor, which has set the error. */
static ee_status made(ee_space **out, ee_space *space) {
    *out = space;
    if (space) {
        return EE_OK;
    }
    return ee_cause_of(EE_LACKING) == EE_CAUSE_OUT_OF_MEMORY ? EE_LACKING : EE_BAD_INPUT;
}

static ee_status read_bound(double *out, size_t count, const ee_space *form, const json_t *bound,
                            double open) {
    if (json_is_object(bound)) {
        const char *fault = ee_array_read(out, EE_FLOAT64, form->rank, form->shape, bound);
        return fault ? refuse(fault) : EE_OK;
    }
    if (!json_is_number(bound) && !json_is_null(bound)) {
        return refuse("a bound is a number, null or an array");
    }
    for (size_t i = 0; i < count; i++) {
        out[i] = json_is_null(bound) ? open : json_number_value(bound);
    }
    return EE_OK;
}

static ee_status read_form(ee_space **out, ee_space_type type, const json_t *description) {
    ee_dtype dtype = 0;
    while (dtype < EE_DTYPE_COUNT &&
           strcmp(ee_dtypes[dtype].name, ee_json_text(description, "dtype", "")) != 0) {
        dtype++;
    }
    const json_t *sides = json_object_get(description, "shape");
    if (dtype == EE_DTYPE_COUNT || !json_is_array(sides)) {
        return refuse("an array needs a shape, and a dtype from bool to float64");
    }
    size_t shape[EE_SPACE_RANK_LIMIT] = {0};
    for (size_t i = 0; i < json_array_size(sides) && i < EE_SPACE_RANK_LIMIT; i++) {
        const json_int_t side = json_integer_value(json_array_get(sides, i));
        if (side < 1) {
            return refuse("each side of a shape is at least 1");
        }
        shape[i] = (size_t)side;
    }
    const double none = 0;
    return made(out, ee_space_array(type, dtype, json_array_size(sides), shape, &none, &none, 1));
}

static ee_status read_array(ee_space **out, ee_space_type type, const json_t *description) {
    EE_AUTO(ee_space_free) ee_space *form = NULL;
    EE_TRY(read_form(&form, type, description));
    const json_t *lows = json_object_get(description, "low");
    const json_t *highs = json_object_get(description, "high");
    const size_t count = json_is_object(lows) || json_is_object(highs) ? form->elements : 1;
    EE_AUTO_FREE double *low = NULL;
    EE_NEW(low, 2 * count);
    double *high = low + count;
    EE_TRY(read_bound(low, count, form, lows, -INFINITY));
    EE_TRY(read_bound(high, count, form, highs, INFINITY));
    for (size_t i = 0; i < count; i++) {
        if (!(low[i] <= high[i]) || low[i] == INFINITY || high[i] == -INFINITY) {
            return refuse("its bounds leave no value");
        }
    }
    return made(out, ee_space_array(type, form->dtype, form->rank, form->shape, low, high, count));
}

/* ee_space_group takes the children over, so they are read without stopping at a failure. */
static ee_status read_group(ee_space **out, bool dict, const json_t *parts) {
    if (dict ? !json_is_object(parts) : !json_is_array(parts)) {
        return refuse("a dict's spaces are an object, and a tuple's a list");
    }
    const size_t count = dict ? json_object_size(parts) : json_array_size(parts);
    EE_AUTO_FREE ee_space **children = ee_alloc(count, sizeof(ee_space *));
    EE_AUTO_FREE const char **names = ee_alloc(count, sizeof(const char *));
    if (!children || !names) {
        return EE_LACKING;
    }
    void *member = json_object_iter((json_t *)parts);
    for (size_t i = 0; i < count; i++) {
        names[i] = json_object_iter_key(member);
        const json_t *part = dict ? json_object_iter_value(member) : json_array_get(parts, i);
        if (ee_space_read(&children[i], part) != EE_OK) {
            break;
        }
        member = json_object_iter_next((json_t *)parts, member);
    }
    return made(out, ee_space_group(count, dict ? names : NULL, children));
}

ee_status ee_space_read(ee_space **out, const json_t *description) {
    size_t type = 0;
    while (type < EE_COUNT(TYPES) &&
           strcmp(TYPES[type], ee_json_text(description, "type", "")) != 0) {
        type++;
    }
    if (type == EE_COUNT(TYPES)) {
        return refuse("its type is unknown");
    }
    if (type == EE_SPACE_DICT || type == EE_SPACE_TUPLE) {
        return read_group(out, type == EE_SPACE_DICT, json_object_get(description, "spaces"));
    }
    if (type == EE_SPACE_DISCRETE) {
        const int64_t n = ee_json_int(description, "n", 0);
        const int64_t start = ee_json_int(description, "start", 0);
        if (n < 1 || (double)n > EXACT || fabs((double)start) > EXACT) {
            return refuse("n is from 1 to 2^52, and start within 2^52 of 0");
        }
        return made(out, ee_space_discrete(n, start));
    }
    if (type == EE_SPACE_TEXT) {
        const int64_t shortest = ee_json_int(description, "min_length", 0);
        const int64_t longest = ee_json_int(description, "max_length", -1);
        if (shortest < 0 || longest < shortest) {
            return refuse("its lengths leave no text");
        }
        return made(out, ee_space_text((size_t)shortest, (size_t)longest,
                                       ee_json_text(description, "charset", NULL)));
    }
    return read_array(out, (ee_space_type)type, description);
}
