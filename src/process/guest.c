#include "process/guest.h"

#include <fnmatch.h>
#include <signal.h>

static const char NAME_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static ee_status add_paths(json_t *inputs, const json_t *paths) {
    for (size_t i = 0; i < json_array_size(paths); i++) {
        EE_TRY(ee_at_index(i, ee_inputs_add(inputs, json_string_value(json_array_get(paths, i)))));
    }
    return EE_OK;
}

static ee_status check_variables(const json_t *variables) {
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)variables, name, value) {
        if (!name[0] || name[strspn(name, NAME_LETTERS)]) {
            return ee_at(name, ee_fail(EE_BAD_INPUT, "bad_name",
                                       "a variable's name has only letters, digits and _"));
        }
        if (!json_is_string(value)) {
            return ee_at(name, ee_fail(EE_BAD_INPUT, "wrong_type",
                                       "a variable's value is text; put it in double quotes"));
        }
    }
    return EE_OK;
}

ee_status ee_guest_describe(json_t *inputs, const json_t *entry) {
    static const char *const keys[] = {"files", "folders", "library_paths"};
    for (size_t i = 0; i < EE_COUNT(keys); i++) {
        EE_TRY(ee_at(keys[i], add_paths(inputs, json_object_get(entry, keys[i]))));
    }
    return ee_at("variables", check_variables(json_object_get(entry, "variables")));
}

ee_status ee_guest_describe_reference(json_t *inputs, const char *reference) {
    const char *colon = strrchr(reference, ':');
    const ee_path module = ee_path_of("%.*s", colon ? (int)(colon - reference) : 0, reference);
    const size_t length = strlen(module.text);
    const bool file = length > 3 && strcmp(module.text + length - 3, ".py") == 0;
    if (!colon || !length || !colon[1] || strpbrk(file ? colon : reference, "/\\ ()")) {
        return ee_fail(EE_BAD_INPUT, "bad_reference",
                       "\"%s\" names no Python object; write \"file.py:Name\" or "
                       "\"package.module:Name\"",
                       reference);
    }
    return file ? ee_inputs_add(inputs, module.text) : EE_OK;
}

static ee_status set_library_paths(ee_sandbox *sandbox, const json_t *paths) {
    EE_AUTO(ee_buffer_free) ee_buffer search = {0};
    for (size_t i = 0; i < json_array_size(paths); i++) {
        ee_buffer_printf(&search, "%s%s", i ? ":" : "",
                         ee_sandbox_path(json_string_value(json_array_get(paths, i))).text);
    }
    EE_TRY(ee_buffer_status(&search));
    return search.size ? ee_sandbox_set(sandbox, "LD_LIBRARY_PATH", search.data) : EE_OK;
}

static bool fits_any(const char *text, const char *const *patterns, int flags) {
    while (*patterns && fnmatch(*patterns, text, flags) != 0) {
        patterns++;
    }
    return *patterns != NULL;
}

/* As the name of an argument, "key" and "token" are too common to mean a secret. */
static bool looks_like_key(const char *name, const char *value, bool variable) {
    static const char *const names[] = {"*api_key*",    "*apikey*",   "*secret",  "*secret_key",
                                        "*access_key*", "*password*", "*passwd*", "*access_token",
                                        "*auth_token",  "*api_token", "hf_token", NULL};
    static const char *const variables[] = {"key",     "*_key",         "token",
                                            "*_token", "*_credentials", NULL};
    static const char *const values[] = {
        "sk-????????????????*", "hf_????????????????????*", "gh[pousr]_????????*", "github_pat_*",
        "AKIA????????????????", "AIza????????????????*",    "*://*:*@*",           NULL};
    return value && value[0] &&
           (fits_any(name, names, FNM_CASEFOLD) || fits_any(value, values, 0) ||
            (variable && fits_any(name, variables, FNM_CASEFOLD)));
}

static ee_status warn_of_keys(const ee_host *host, const json_t *entry, bool variables) {
    const char *key = variables ? "variables" : "arguments";
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(entry, key), name, value) {
        if (looks_like_key(name, json_string_value(value), variables)) {
            EE_TRY(ee_warn(host->warnings,
                           "%s.%s looks like a key, and whoever gets the result can read it in "
                           "protocol.json. Remove it: the sandbox has no network to use it on.",
                           key, name));
        }
    }
    return EE_OK;
}

ee_status ee_guest_sandbox(ee_sandbox *sandbox, const json_t *entry, const json_t *inputs,
                           const ee_host *host) {
    EE_TRY(warn_of_keys(host, entry, true));
    EE_TRY(warn_of_keys(host, entry, false));
    sandbox->host = host;
    ee_limits defaults = ee_default_limits;
    if (host->format == EE_FORMAT_1) {
        defaults.processes = 1;
        defaults.threads = 64;
    }
    sandbox->limits = ee_limits_read(json_object_get(entry, "limits"), &defaults);
    /* hosts/wire.py handles it, and process 1 ignores a signal that it does not handle. */
    sandbox->stack_signal = json_object_get(entry, "command") ? 0 : SIGUSR1;
    sandbox->gpu = ee_json_bool(entry, "gpu", false);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        EE_TRY(ee_sandbox_declare(sandbox, json_string_value(json_array_get(inputs, i))));
    }
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(entry, "variables"), name, value) {
        if (strcmp(name, "note") != 0) {
            EE_TRY(ee_sandbox_set(sandbox, name, json_string_value(value)));
        }
    }
    return set_library_paths(sandbox, json_object_get(entry, "library_paths"));
}

ee_status ee_guest_write_verbatim(ee_buffer *message, const json_t *value) {
    EE_AUTO_FREE char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    ee_buffer_text(message, text ? text : "");
    return text ? EE_OK : ee_fail_memory();
}

ee_status ee_guest_exchange(ee_wire *wire, json_t **answer, const char *limit) {
    ee_child_take_output(wire->child, NULL);
    ee_child_keep_near(wire->child);
    ee_status status = ee_wire_send(wire);
    status = status == EE_OK ? ee_wire_receive(wire, answer) : status;
    if (status == EE_CHILD_FAILED && ee_cause_of(status) == EE_CAUSE_CHILD_TIMEOUT) {
        ee_error_prefix("limits.%s is %g, and ", limit, wire->timeout);
    }
    return status;
}
