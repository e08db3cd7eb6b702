#include "contract/space.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values and traces are little-endian");

const ee_dtype_facts ee_dtypes[EE_DTYPE_COUNT] = {
    [EE_BOOL] = {"bool", 1},       [EE_INT8] = {"int8", 1},       [EE_UINT8] = {"uint8", 1},
    [EE_INT16] = {"int16", 2},     [EE_UINT16] = {"uint16", 2},   [EE_INT32] = {"int32", 4},
    [EE_UINT32] = {"uint32", 4},   [EE_INT64] = {"int64", 8},     [EE_UINT64] = {"uint64", 8},
    [EE_FLOAT16] = {"float16", 2}, [EE_FLOAT32] = {"float32", 4}, [EE_FLOAT64] = {"float64", 8},
};

void ee_space_free(ee_space **space) {
    ee_space *self = *space;
    if (!self) {
        return;
    }
    for (size_t i = 0; self->children && i < self->child_count; i++) {
        ee_space_free(&self->children[i]);
    }
    free(self->children);
    free(self->name);
    free(self->low);
    free(self->high);
    free(self->charset);
    free(self);
    *space = NULL;
}

static void *duplicate(const void *bytes, size_t size) {
    void *copy = ee_alloc(size, 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static ee_space *too_large(void) {
    ee_error_set("space_too_large", "a space may have %d dimensions and %d bytes a value",
                 EE_SPACE_RANK_LIMIT, EE_SPACE_SIZE_LIMIT);
    return NULL;
}

ee_space *ee_space_array(ee_space_type type, ee_dtype dtype, size_t rank, const size_t *shape,
                         const double *low, const double *high, size_t bounds) {
    if (rank > EE_SPACE_RANK_LIMIT) {
        return too_large();
    }
    ee_space made = {.type = type, .dtype = dtype, .rank = rank, .elements = 1, .bounds = bounds};
    for (size_t i = 0; i < rank; i++) {
        made.shape[i] = shape[i];
        if (__builtin_mul_overflow(made.elements, shape[i], &made.elements) ||
            made.elements > EE_SPACE_SIZE_LIMIT / ee_dtypes[dtype].size) {
            return too_large();
        }
    }
    made.size = made.elements * ee_dtypes[dtype].size;
    ee_space *space = duplicate(&made, sizeof made);
    if (space) {
        space->low = duplicate(low, bounds * sizeof *low);
        space->high = duplicate(high, bounds * sizeof *high);
        if (!space->low || !space->high) {
            ee_space_free(&space);
        }
    }
    return space;
}

ee_space *ee_space_discrete(int64_t n, int64_t start) {
    const double low = (double)start;
    const double high = low + (double)n - 1;
    return ee_space_array(EE_SPACE_DISCRETE, EE_INT64, 0, NULL, &low, &high, 1);
}

ee_space *ee_space_box(ee_dtype dtype, size_t rank, const size_t *shape, double low, double high) {
    return ee_space_array(EE_SPACE_BOX, dtype, rank, shape, &low, &high, 1);
}

ee_space *ee_space_text(size_t min_length, size_t max_length, const char *charset) {
    if (max_length > EE_SPACE_SIZE_LIMIT / 4 - 1) {
        return too_large();
    }
    size_t widest = charset ? 1 : 4;
    for (const char *c = charset; c && *c; c++) {
        widest = (unsigned char)*c >= 0x80 ? 4 : widest;
    }
    const ee_space made = {.type = EE_SPACE_TEXT,
                           .size = sizeof(uint32_t) + widest * max_length,
                           .min_length = min_length,
                           .max_length = max_length};
    ee_space *space = duplicate(&made, sizeof made);
    if (space && charset) {
        space->charset = duplicate(charset, strlen(charset) + 1);
        if (!space->charset) {
            ee_space_free(&space);
        }
    }
    return space;
}

static bool adopt(ee_space *group, ee_space *child, const char *name) {
    group->children[group->child_count++] = child;
    if (!child) {
        return false;
    }
    child->offset = group->size;
    group->size += child->size;
    child->name = name ? duplicate(name, strlen(name) + 1) : NULL;
    if (group->size > EE_SPACE_SIZE_LIMIT) {
        too_large();
        return false;
    }
    return child->name || !name;
}

ee_space *ee_space_group(size_t count, const char *const *names, ee_space *const *children) {
    ee_space *group = ee_alloc(1, sizeof *group);
    if (group) {
        group->type = names ? EE_SPACE_DICT : EE_SPACE_TUPLE;
        group->children = ee_alloc(count, sizeof(ee_space *));
    }
    bool whole = group && group->children;
    for (size_t i = 0; i < count; i++) {
        ee_space *child = children[i];
        if (whole) {
            whole = adopt(group, child, names ? names[i] : NULL);
        } else {
            ee_space_free(&child);
        }
    }
    if (!whole) {
        ee_space_free(&group);
    }
    return group;
}

const ee_space *ee_space_child(const ee_space *space, const char *name) {
    for (size_t i = 0; space->type == EE_SPACE_DICT && i < space->child_count; i++) {
        if (strcmp(space->children[i]->name, name) == 0) {
            return space->children[i];
        }
    }
    return NULL;
}
