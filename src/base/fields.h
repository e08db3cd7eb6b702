/* Checks a JSON object that a user wrote against a table of its fields. */
#ifndef EE_BASE_FIELDS_H
#define EE_BASE_FIELDS_H

#include "base/json.h"

typedef enum ee_field_type {
    EE_FIELD_ANY,
    EE_FIELD_BOOL,
    EE_FIELD_INT,
    EE_FIELD_REAL,
    EE_FIELD_SEED, /* 0 to 2^64 - 1, as an integer or a string of digits */
    EE_FIELD_TEXT,
    EE_FIELD_TEXTS, /* a list of strings */
    EE_FIELD_LIST,
    EE_FIELD_OBJECT
} ee_field_type;

/* A row with no key ends a table. */
typedef struct ee_field {
    const char *key;
    ee_field_type type;
    bool required;
    double low, high;              /* inclusive bounds of a number, unless both are 0 */
    const char *const *choices;    /* the allowed strings, ended by NULL */
    const struct ee_field *fields; /* the members of an object, or of each object in a list */
} ee_field;

/* Refuses unknown_key (naming the nearest), missing_key, wrong_type, out_of_range and
 * unknown_value, with the error's place set. A key may stand in either table; `more` may be NULL.
 * "note" is allowed everywhere. A NULL object counts as an empty one. */
ee_status ee_fields_check(const json_t *object, const ee_field *fields, const ee_field *more);

/* Refuses only a key that is in none of the tables, a list that NULL ends. */
ee_status ee_fields_check_keys(const json_t *object, const ee_field *const *tables);

/* The position of a checked member among its choices, or `otherwise` if it is missing. */
int ee_field_choice(const json_t *object, const char *key, const char *const *choices,
                    int otherwise);

/* Names of worlds, arms, claims and metrics go into tables, spreadsheets and terminals. Refuses
 * (bad_name) all but 1 to 64 bytes of printable text that no spreadsheet takes for a formula. */
ee_status ee_name_check(const char *name);

#endif
