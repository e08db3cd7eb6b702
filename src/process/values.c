#include "process/values.h"

#include "base/text.h"

#include <math.h>

static const char WRONG_SHAPE[] = "the shape is wrong";

static size_t element_count(size_t rank, const size_t *shape) {
    size_t count = 1;
    for (size_t i = 0; i < rank; i++) {
        count *= shape[i];
    }
    return count;
}

void ee_array_write_form(ee_buffer *out, ee_dtype dtype, size_t rank, const size_t *shape) {
    ee_buffer_text(out, "\"dtype\":\"");
    ee_buffer_text(out, ee_dtypes[dtype].name);
    ee_buffer_text(out, "\",\"shape\":[");
    for (size_t i = 0; i < rank; i++) {
        ee_buffer_text(out, i ? "," : "");
        ee_text_u64(out, shape[i]);
    }
    ee_buffer_text(out, "]");
}

void ee_array_write(ee_buffer *out, ee_dtype dtype, size_t rank, const size_t *shape,
                    const void *elements) {
    ee_buffer_text(out, "{");
    ee_array_write_form(out, dtype, rank, shape);
    ee_buffer_text(out, ",\"base64\":\"");
    ee_base64_encode(out, elements, element_count(rank, shape) * ee_dtypes[dtype].size);
    ee_buffer_text(out, "\"}");
}

static const char *read_number(void *element, ee_dtype dtype, const json_t *json) {
    if (!json_is_number(json) && !json_is_boolean(json)) {
        return json_is_array(json) ? WRONG_SHAPE : "it is not a number";
    }
    if (json_is_integer(json) && ee_dtypes[dtype].size == 8 && dtype != EE_FLOAT64) {
        const int64_t whole = json_integer_value(json); /* a double would round it */
        memcpy(element, &whole, sizeof whole);
        return dtype == EE_UINT64 && whole < 0 ? "a number does not fit the type" : NULL;
    }
    const double number = json_is_boolean(json) ? json_is_true(json) : json_number_value(json);
    ee_element_set(dtype, element, 0, number);
    if (dtype >= EE_FLOAT16 ||
        (ee_element_get(dtype, element, 0) == number && (dtype != EE_BOOL || number <= 1))) {
        return NULL;
    }
    return number == floor(number) ? "a number does not fit the type" : "a number is not whole";
}

static const char *read_lists(char *elements, ee_dtype dtype, size_t rank, const size_t *shape,
                              const json_t *lists) {
    if (!rank) {
        return read_number(elements, dtype, lists);
    }
    if (!json_is_array(lists) || json_array_size(lists) != shape[0]) {
        return WRONG_SHAPE;
    }
    const size_t stride = element_count(rank - 1, shape + 1) * ee_dtypes[dtype].size;
    const char *fault = NULL;
    for (size_t i = 0; i < shape[0] && !fault; i++) {
        fault =
            read_lists(elements + i * stride, dtype, rank - 1, shape + 1, json_array_get(lists, i));
    }
    return fault;
}

const char *ee_array_read(void *elements, ee_dtype dtype, size_t rank, const size_t *shape,
                          const json_t *array) {
    if (!json_is_object(array)) {
        return read_lists(elements, dtype, rank, shape, array);
    }
    if (strcmp(ee_json_text(array, "dtype", ""), ee_dtypes[dtype].name) != 0) {
        return "the array's dtype is not the space's";
    }
    const json_t *sides = json_object_get(array, "shape");
    bool same = json_is_array(sides) && json_array_size(sides) == rank;
    for (size_t i = 0; i < rank && same; i++) {
        const json_t *side = json_array_get(sides, i);
        same = json_is_integer(side) && (size_t)json_integer_value(side) == shape[i];
    }
    if (!same) {
        return WRONG_SHAPE;
    }
    const json_t *text = json_object_get(array, "base64");
    const size_t size = element_count(rank, shape) * ee_dtypes[dtype].size;
    return json_is_string(text) && ee_base64_decode(elements, size, json_string_value(text),
                                                    json_string_length(text))
               ? NULL
               : "the base64 does not hold an array of that shape";
}

void ee_string_write(ee_buffer *out, const char *text, size_t size) {
    ee_buffer_text(out, "\"");
    size_t plain = 0;
    for (size_t i = 0; i < size; i++) {
        const unsigned char c = (unsigned char)text[i];
        if (c < ' ' || c == '"' || c == '\\') {
            ee_buffer_add(out, text + plain, i - plain);
            ee_buffer_printf(out, "\\u%04x", c);
            plain = i + 1;
        }
    }
    ee_buffer_add(out, text + plain, size - plain);
    ee_buffer_text(out, "\"");
}

/* The values of one batch, and where within each the present part lies. */
typedef struct column {
    char *const *values;
    size_t count, offset;
    ee_buffer *scratch;
    const char **faults;
} column;

static column column_of(column whole, const ee_space *child) {
    whole.offset += child->offset;
    return whole;
}

static void batch_shape(size_t *shape, const ee_space *space, size_t count) {
    shape[0] = count;
    memcpy(shape + 1, space->shape, space->rank * sizeof *shape);
}

static void write_scalar(ee_buffer *out, const ee_space *space, const char *value) {
    if (space->type == EE_SPACE_TEXT) {
        uint32_t size;
        memcpy(&size, value, sizeof size);
        ee_string_write(out, value + sizeof size, size);
        return;
    }
    int64_t number;
    memcpy(&number, value, sizeof number);
    ee_buffer_text(out, number < 0 ? "-" : "");
    ee_text_u64(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

static void write_array(ee_buffer *out, const ee_space *space, column batch) {
    size_t shape[EE_SPACE_RANK_LIMIT + 1];
    batch_shape(shape, space, batch.count);
    if (batch.count == 1) {
        ee_array_write(out, space->dtype, space->rank + 1, shape, batch.values[0] + batch.offset);
        return;
    }
    ee_buffer_resize(batch.scratch, 0);
    char *elements = ee_buffer_reserve(batch.scratch, batch.count * space->size);
    if (!elements) {
        out->failed = true;
        return;
    }
    for (size_t i = 0; i < batch.count; i++) {
        memcpy(elements + i * space->size, batch.values[i] + batch.offset, space->size);
    }
    ee_array_write(out, space->dtype, space->rank + 1, shape, elements);
}

static void write_column(ee_buffer *out, const ee_space *space, column batch) {
    const bool dict = space->type == EE_SPACE_DICT;
    if (dict || space->type == EE_SPACE_TUPLE) {
        ee_buffer_text(out, dict ? "{" : "[");
        for (size_t i = 0; i < space->child_count; i++) {
            const ee_space *child = space->children[i];
            ee_buffer_text(out, i ? "," : "");
            if (dict) {
                ee_string_write(out, child->name, strlen(child->name));
                ee_buffer_text(out, ":");
            }
            write_column(out, child, column_of(batch, child));
        }
        ee_buffer_text(out, dict ? "}" : "]");
    } else if (space->type == EE_SPACE_DISCRETE || space->type == EE_SPACE_TEXT) {
        ee_buffer_text(out, "[");
        for (size_t i = 0; i < batch.count; i++) {
            ee_buffer_add(out, ",", i > 0);
            write_scalar(out, space, batch.values[i] + batch.offset);
        }
        ee_buffer_text(out, "]");
    } else {
        write_array(out, space, batch);
    }
}

void ee_values_write(ee_buffer *out, const ee_space *space, const void *const *values, size_t count,
                     ee_buffer *scratch) {
    write_column(out, space, (column){(char *const *)values, count, 0, scratch});
}

static ee_status fault_all(column batch, const char *fault) {
    for (size_t i = 0; i < batch.count; i++) {
        batch.faults[i] = batch.faults[i] ? batch.faults[i] : fault;
    }
    return EE_OK;
}

static const char *read_one(char *value, const ee_space *space, const json_t *json) {
    if (json_is_object(json) && ee_json_text(json, "misfit", NULL)) {
        return ee_json_text(json, "misfit", NULL);
    }
    if (space->type != EE_SPACE_TEXT) {
        return ee_array_read(value, space->dtype, space->rank, space->shape, json);
    }
    if (!json_is_string(json)) {
        return "it is not text";
    }
    return ee_text_value_set(space, value, json_string_value(json), json_string_length(json))
               ? NULL
               : "the text is too long";
}

static ee_status read_array(column batch, const ee_space *space, const json_t *json) {
    size_t shape[EE_SPACE_RANK_LIMIT + 1];
    batch_shape(shape, space, batch.count);
    ee_buffer_resize(batch.scratch, 0);
    char *elements = batch.count == 1 ? batch.values[0] + batch.offset
                                      : ee_buffer_reserve(batch.scratch, batch.count * space->size);
    if (!elements) {
        return ee_fail_memory();
    }
    const char *fault = ee_array_read(elements, space->dtype, space->rank + 1, shape, json);
    for (size_t i = 0; i < batch.count && batch.count > 1 && !fault; i++) {
        memcpy(batch.values[i] + batch.offset, elements + i * space->size, space->size);
    }
    return fault_all(batch, fault);
}

static ee_status read_column(column batch, const ee_space *space, const json_t *json) {
    const bool dict = space->type == EE_SPACE_DICT;
    if (dict || space->type == EE_SPACE_TUPLE) {
        if ((dict ? !json_is_object(json) : !json_is_array(json)) ||
            (dict ? json_object_size(json) : json_array_size(json)) != space->child_count) {
            return fault_all(batch, "its members are not the space's");
        }
        for (size_t i = 0; i < space->child_count; i++) {
            const ee_space *child = space->children[i];
            const json_t *part =
                dict ? json_object_get(json, child->name) : json_array_get(json, i);
            EE_TRY(part ? read_column(column_of(batch, child), child, part)
                        : fault_all(batch, "its members are not the space's"));
        }
        return EE_OK;
    }
    if (json_is_object(json) && space->type != EE_SPACE_TEXT) {
        return read_array(batch, space, json);
    }
    if (!json_is_array(json) || json_array_size(json) != batch.count) {
        return fault_all(batch, "there is not a list with one value for each lane");
    }
    for (size_t i = 0; i < batch.count; i++) {
        const char *fault =
            read_one(batch.values[i] + batch.offset, space, json_array_get(json, i));
        batch.faults[i] = batch.faults[i] ? batch.faults[i] : fault;
    }
    return EE_OK;
}

ee_status ee_values_read(void *const *values, const char **faults, size_t count,
                         const ee_space *space, const json_t *batch, ee_buffer *scratch) {
    for (size_t i = 0; i < count; i++) {
        faults[i] = NULL;
    }
    return read_column((column){(char *const *)values, count, 0, scratch, faults}, space, batch);
}
