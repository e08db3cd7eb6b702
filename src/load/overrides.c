/* --set, and the parameters that give a deep value a short name. */
#include "base/files.h"
#include "load/rewrite.h"

#include <stdlib.h>

enum {
    PARAMETER_SIZE_LIMIT = 4096
};

/* The length of the first step of `path`. Names may hold dots, so an existing key is preferred. */
static size_t step_length(const json_t *parent, const char *path) {
    size_t length = strcspn(path, ".[");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)parent, key, value) {
        const size_t key_length = strlen(key);
        if (key_length > length && strncmp(path, key, key_length) == 0 &&
            strchr(".[", path[key_length])) {
            length = key_length;
        }
    }
    return length;
}

static ee_status assign(json_t *parent, const char *path, json_t *value, int depth);

static ee_status assign_item(json_t *list, const char *step, const char *rest, json_t *value,
                             int depth) {
    char *end;
    const size_t index = strtoul(step, &end, 10);
    if (end == step || (*end && strcmp(end, "]") != 0) || index >= json_array_size(list)) {
        return ee_fail(EE_BAD_INPUT, "bad_override",
                       "\"%s\" is no position in a list of %zu; count from 0", step,
                       json_array_size(list));
    }
    if (rest) {
        return assign(json_array_get(list, index), rest, value, depth + 1);
    }
    const int failed =
        json_is_null(value) ? json_array_remove(list, index) : json_array_set(list, index, value);
    return failed ? ee_fail_memory() : EE_OK;
}

static ee_status assign(json_t *parent, const char *path, json_t *value, int depth) {
    const size_t length = step_length(parent, path);
    const ee_path step = ee_path_of("%.*s", (int)length, path);
    const char *rest = path[length] ? path + length + 1 : NULL;
    if (json_is_array(parent)) {
        return assign_item(parent, step.text, rest, value, depth);
    }
    if (!json_is_object(parent) || !length || depth > EE_JSON_DEPTH_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "bad_override", "there is no object to hold \"%s\"", path);
    }
    if (!rest && json_is_null(value)) {
        if (json_object_del(parent, step.text) != 0) {
            return ee_fail(EE_BAD_INPUT, "bad_override", "there is no \"%s\" to remove", step.text);
        }
        return EE_OK;
    }
    if (!rest) {
        return ee_json_set(parent, step.text, json_incref(value));
    }
    if (!json_object_get(parent, step.text)) {
        EE_TRY(ee_json_set(parent, step.text, json_object()));
    }
    return assign(json_object_get(parent, step.text), rest, value, depth + 1);
}

ee_status ee_protocol_override(json_t *document, const char *assignment) {
    const char *equals = assignment ? strchr(assignment, '=') : NULL;
    if (!equals) {
        return ee_fail(EE_BAD_INPUT, "bad_override",
                       "--set takes KEY=VALUE, such as --set seeds.first=1000");
    }
    const ee_path path = ee_path_of("%.*s", (int)(equals - assignment), assignment);
    const char *text = equals + 1;
    json_auto_t *value = NULL;
    ee_status status = ee_json_parse(&value, text, strlen(text), "the value");
    if (status != EE_OK && text[0] != '{' && text[0] != '[') {
        value = json_string(text);
        status = value ? EE_OK : status;
    }
    if (status == EE_OK) {
        json_t *parameters = json_object_get(document, "parameters");
        status = assign(json_object_get(parameters, path.text) ? parameters : document, path.text,
                        value, 0);
    }
    if (status != EE_OK) {
        ee_error_prefix("--set %s: ", path.text);
    }
    return status;
}

/* The parameter that a value stands for, or NULL. */
static const json_t *reference(const json_t *value, const json_t *parameters) {
    const char *text = json_string_value(value);
    return text && text[0] == '$' ? json_object_get(parameters, text + 1) : NULL;
}

static bool fill(json_t *container, const json_t *parameters) {
    bool whole = true;
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach (container, key, value) {
        const json_t *given = reference(value, parameters);
        whole &=
            given ? json_object_set(container, key, (json_t *)given) == 0 : fill(value, parameters);
    }
    json_array_foreach (container, index, value) {
        const json_t *given = reference(value, parameters);
        whole &= given ? json_array_set(container, index, (json_t *)given) == 0
                       : fill(value, parameters);
    }
    return whole;
}

static ee_status check_parameter(const char *name, const json_t *value) {
    if (json_is_null(value)) {
        return ee_fail(EE_BAD_INPUT, "parameter_missing", "this has no default; add --set %s=VALUE",
                       name);
    }
    if (json_dumpb(value, NULL, 0, JSON_ENCODE_ANY | JSON_COMPACT) > PARAMETER_SIZE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "a parameter may have %d bytes",
                       PARAMETER_SIZE_LIMIT);
    }
    return EE_OK;
}

ee_status ee_parameters_fill(json_t **out, const json_t *document) {
    json_t *parameters = json_object_get(document, "parameters");
    const char *name;
    json_t *value;
    json_object_foreach (parameters, name, value) {
        EE_TRY(ee_at("parameters", ee_at(name, check_parameter(name, value))));
    }
    *out = json_deep_copy(document);
    return *out && fill(*out, parameters) ? EE_OK : ee_fail_memory();
}
