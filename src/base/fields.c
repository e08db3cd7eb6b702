#include "base/fields.h"

#include "base/text.h"

enum {
    NAME_LIMIT = 64
};

static bool all_strings(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_string(json_array_get(list, i))) {
            return false;
        }
    }
    return json_is_array(list);
}

static bool has_type(const json_t *object, const ee_field *field) {
    const json_t *value = json_object_get(object, field->key);
    switch (field->type) {
    case EE_FIELD_BOOL:
        return json_is_boolean(value);
    case EE_FIELD_INT:
        return ee_json_int(object, field->key, 0) == ee_json_int(object, field->key, 1);
    case EE_FIELD_REAL:
        return json_is_number(value);
    case EE_FIELD_SEED:
        return ee_json_seed(object, field->key, 0) == ee_json_seed(object, field->key, 1);
    case EE_FIELD_TEXT:
        return json_is_string(value);
    case EE_FIELD_TEXTS:
        return all_strings(value);
    case EE_FIELD_LIST:
        return json_is_array(value);
    case EE_FIELD_OBJECT:
        return json_is_object(value);
    default:
        return true;
    }
}

static ee_status refuse_type(const json_t *value, ee_field_type type) {
    static const char *const wanted[] = {
        [EE_FIELD_BOOL] = "true or false",
        [EE_FIELD_INT] = "a whole number",
        [EE_FIELD_REAL] = "a number",
        [EE_FIELD_SEED] = "a whole number from 0 to 2^64 - 1",
        [EE_FIELD_TEXT] = "text in double quotes",
        [EE_FIELD_TEXTS] = "a list of texts, such as [\"a\", \"b\"]",
        [EE_FIELD_LIST] = "a list in [ ]",
        [EE_FIELD_OBJECT] = "an object in { }",
    };
    EE_AUTO(ee_buffer_free) ee_buffer found = {0};
    ee_json_write(&found, value, 0);
    json_auto_t *unquoted =
        json_is_string(value) ? json_loads(json_string_value(value), JSON_DECODE_ANY, NULL) : NULL;
    const bool quoted = type == EE_FIELD_BOOL ? json_is_boolean(unquoted)
                                              : json_is_number(unquoted) &&
                                                    (type == EE_FIELD_INT || type == EE_FIELD_REAL);
    return ee_fail(EE_BAD_INPUT, "wrong_type", "found %.60s, but this must be %s%s",
                   ee_buffer_string(&found), wanted[type], quoted ? "; remove the quotes" : "");
}

static ee_status check_choice(const char *text, const char *const *choices) {
    ee_nearest nearest = {.word = text};
    for (const char *const *choice = choices; *choice; choice++) {
        if (strcmp(*choice, text) == 0) {
            return EE_OK;
        }
        ee_nearest_offer(&nearest, *choice);
    }
    /* The nearest to ">" is "less", which would turn a claim around. */
    if (!nearest.best || nearest.distance * 2 > strlen(nearest.best)) {
        ee_error_set("unknown_value", "unknown value \"%.200s\"", text);
    } else {
        ee_error_unknown("value", &nearest);
    }
    for (const char *const *choice = choices; *choice; choice++) {
        ee_error_append("%s%s", choice == choices ? "; the choices are " : ", ", *choice);
    }
    return EE_BAD_INPUT;
}

static ee_status check_member(const json_t *object, const ee_field *field) {
    const json_t *value = json_object_get(object, field->key);
    if (!has_type(object, field)) {
        return refuse_type(value, field->type);
    }
    const double number = json_number_value(value);
    if (json_is_number(value) && (field->low != 0 || field->high != 0) &&
        (number < field->low || number > field->high)) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "found %.15g, but this must be from %.15g to %.15g", number, field->low,
                       field->high);
    }
    if (field->choices && json_is_string(value)) {
        return check_choice(json_string_value(value), field->choices);
    }
    if (field->fields && json_is_object(value)) {
        return ee_fields_check(value, field->fields, NULL);
    }
    for (size_t i = 0; field->fields && i < json_array_size(value); i++) {
        EE_TRY(ee_at_index(i, ee_fields_check(json_array_get(value, i), field->fields, NULL)));
    }
    return EE_OK;
}

static const ee_field *find_field(const ee_field *fields, const char *key) {
    for (; fields->key; fields++) {
        if (strcmp(fields->key, key) == 0) {
            return fields;
        }
    }
    return NULL;
}

static void offer_keys(ee_nearest *nearest, const ee_field *fields) {
    for (; fields->key; fields++) {
        ee_nearest_offer(nearest, fields->key);
    }
}

static ee_status check_required(const json_t *object, const ee_field *fields) {
    for (; fields && fields->key; fields++) {
        if (fields->required && !json_object_get(object, fields->key)) {
            return ee_fail(EE_BAD_INPUT, "missing_key", "the key \"%s\" is missing; add it",
                           fields->key);
        }
    }
    return EE_OK;
}

static const ee_field *find_in_tables(const ee_field *const *tables, const char *key) {
    const ee_field *field = NULL;
    for (; !field && *tables; tables++) {
        field = find_field(*tables, key);
    }
    return field;
}

ee_status ee_fields_check_keys(const json_t *object, const ee_field *const *tables) {
    if (object && !json_is_object(object)) {
        return refuse_type(object, EE_FIELD_OBJECT);
    }
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (!find_in_tables(tables, key) && strcmp(key, "note") != 0) {
            ee_nearest nearest = {.word = key};
            if (strstr(key, "args") && find_in_tables(tables, "arguments")) {
                nearest.best = "arguments"; /* as for "kwargs", whose letters are far from it */
                return ee_at(key, ee_fail_unknown("key", &nearest));
            }
            for (; *tables; tables++) {
                offer_keys(&nearest, *tables);
            }
            ee_nearest_offer(&nearest, "note");
            return ee_at(key, ee_fail_unknown("key", &nearest));
        }
    }
    return EE_OK;
}

ee_status ee_fields_check(const json_t *object, const ee_field *fields, const ee_field *more) {
    const ee_field *const tables[] = {fields, more, NULL};
    EE_TRY(ee_fields_check_keys(object, tables));
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        const ee_field *field = find_in_tables(tables, key);
        if (field) {
            EE_TRY(ee_at(key, check_member(object, field)));
        }
    }
    EE_TRY(check_required(object, fields));
    return check_required(object, more);
}

int ee_field_choice(const json_t *object, const char *key, const char *const *choices,
                    int otherwise) {
    const char *text = ee_json_text(object, key, "");
    for (int i = 0; choices[i]; i++) {
        if (strcmp(choices[i], text) == 0) {
            return i;
        }
    }
    return otherwise;
}

ee_status ee_name_check(const char *name) {
    const size_t length = strlen(name);
    EE_AUTO(ee_buffer_free) ee_buffer printable = {0};
    ee_text_printable(&printable, name, length, false);
    EE_TRY(ee_buffer_status(&printable));
    if (length == 0 || length > NAME_LIMIT || printable.size != length ||
        strchr("=+-@ ", name[0])) {
        return ee_fail(
            EE_BAD_INPUT, "bad_name",
            "\"%.100s\" cannot be a name; use 1 to %d bytes of printable text that start "
            "with none of = + - @ or a space",
            ee_buffer_string(&printable), NAME_LIMIT);
    }
    return EE_OK;
}
