/* Gymnasium's spaces, and the flat bytes in which their values travel and are hashed.
 *
 * A value is `size` bytes, little-endian, with no padding, so read it with memcpy:
 *   Discrete                          one int64
 *   Box, MultiDiscrete, MultiBinary   the elements in C order
 *   Text                              a uint32 byte count, then UTF-8, then zeros
 *   Dict, Tuple                       the children, one after another
 */
#ifndef EE_CONTRACT_SPACE_H
#define EE_CONTRACT_SPACE_H

#include "base/buffer.h"
#include "base/mt19937.h"
#include "base/status.h"

enum {
    EE_SPACE_RANK_LIMIT = 8,
    EE_SPACE_SIZE_LIMIT = 64 << 20
};

typedef enum ee_space_type {
    EE_SPACE_DISCRETE,
    EE_SPACE_BOX,
    EE_SPACE_MULTI_DISCRETE,
    EE_SPACE_MULTI_BINARY,
    EE_SPACE_TEXT,
    EE_SPACE_DICT,
    EE_SPACE_TUPLE
} ee_space_type;

typedef enum ee_dtype {
    EE_BOOL,
    EE_INT8,
    EE_UINT8,
    EE_INT16,
    EE_UINT16,
    EE_INT32,
    EE_UINT32,
    EE_INT64,
    EE_UINT64,
    EE_FLOAT16,
    EE_FLOAT32,
    EE_FLOAT64,
    EE_DTYPE_COUNT
} ee_dtype;

/* NumPy's name and the width of each type. */
typedef struct ee_dtype_facts {
    const char *name;
    size_t size;
} ee_dtype_facts;
extern const ee_dtype_facts ee_dtypes[EE_DTYPE_COUNT];

/* A space owns everything that it points to. */
typedef struct ee_space {
    ee_space_type type;
    size_t size;
    size_t offset; /* within the parent's value */
    char *name;    /* its key, if the parent is a Dict */

    /* Arrays. Discrete is one with rank 0. */
    ee_dtype dtype;
    size_t rank, shape[EE_SPACE_RANK_LIMIT], elements;
    double *low, *high; /* inclusive; `bounds` is 1 if all elements share them, else `elements` */
    size_t bounds;

    /* Text. Lengths count characters. A NULL charset allows any. */
    size_t min_length, max_length;
    char *charset;

    struct ee_space **children;
    size_t child_count;
} ee_space;

/* Each constructor returns NULL on failure, with the error set. */
ee_space *ee_space_discrete(int64_t n, int64_t start);
ee_space *ee_space_box(ee_dtype dtype, size_t rank, const size_t *shape, double low, double high);
/* Any array type, with `bounds` (1 or one per element) values in `low` and `high`. */
ee_space *ee_space_array(ee_space_type type, ee_dtype dtype, size_t rank, const size_t *shape,
                         const double *low, const double *high, size_t bounds);
ee_space *ee_space_text(size_t min_length, size_t max_length, const char *charset);
/* A Dict, or a Tuple if `names` is NULL. It takes over the children even when it fails, and
 * fails if one is NULL, so constructors can be nested unchecked. */
ee_space *ee_space_group(size_t count, const char *const *names, ee_space *const *children);

void ee_space_free(ee_space **space);

/* The Dict's child of that name, or NULL. */
const ee_space *ee_space_child(const ee_space *space, const char *name);

/* Element `index` of an array value, and the reverse. */
double ee_element_get(ee_dtype dtype, const void *value, size_t index);
void ee_element_set(ee_dtype dtype, void *value, size_t index, double number);

/* Fills a Text value. False if the text does not fit. */
bool ee_text_value_set(const ee_space *space, void *value, const char *text, size_t size);

/* NULL if the value lies in the space; otherwise a static phrase that says why not. */
const char *ee_space_objection(const ee_space *space, const void *value);

/* Adds the objection to a value, with the part that it is about, what that is and what is due. */
void ee_space_explain(ee_buffer *out, const ee_space *space, const void *value, const char *name);

/* Whether its numbers are finite and its texts fit their room, wherever they lie. */
bool ee_value_is_well_formed(const ee_space *space, const void *value);

/* Moves each finite number of each Box to the nearest within its bounds. */
void ee_space_clip(const ee_space *space, void *value);
bool ee_space_has_box(const ee_space *space);

/* Draws uniformly. A Discrete takes exactly one ee_mt19937_below. An unbounded side of a Box lies
 * 2 from the other, or at -1 or 1 if both are unbounded. */
void ee_space_sample(const ee_space *space, void *value, ee_mt19937 *generator);

#endif
