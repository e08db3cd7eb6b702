/* Runs a command in the sandbox and prints one JSON document of what happened.
 *
 *     drive_sandbox '{"command": [...], "limits": {...}, "declare": [...], "private": [...]}'
 *
 * With "script" and "messages" in place of a command, it talks to one of the Python hosts. */
#include "base/clock.h"
#include "process/python.h"
#include "process/wire.h"

#include <stdio.h>

enum {
    LIST_LIMIT = 32
};

static void list_texts(const char **out, const json_t *request, const char *key) {
    const json_t *list = json_object_get(request, key);
    for (size_t i = 0; i < LIST_LIMIT - 1; i++) {
        out[i] = json_string_value(json_array_get(list, i));
    }
}

static ee_status converse(json_t *result, ee_wire *wire, const json_t *messages) {
    for (size_t i = 0; i < json_array_size(messages); i++) {
        json_t *answer = NULL;
        EE_TRY(ee_wire_ask(wire, &answer, json_incref(json_array_get(messages, i))));
        EE_TRY(ee_json_set(result, "answer", answer));
    }
    return EE_OK;
}

static ee_status drive(json_t *result, const json_t *request) {
    const char *command[LIST_LIMIT] = {0};
    const char *private_paths[LIST_LIMIT] = {0};
    const char *declared[LIST_LIMIT] = {0};
    list_texts(command, request, "command");
    list_texts(private_paths, request, "private");
    list_texts(declared, request, "declare");
    const ee_host host = {.base = ee_json_text(request, "base", "/"),
                          .private_paths = private_paths};
    EE_AUTO(ee_sandbox_free)
    ee_sandbox sandbox = {
        .host = &host,
        .limits = ee_limits_read(json_object_get(request, "limits"), &ee_default_limits),
        .gpu = ee_json_bool(request, "gpu", false),
        .bubblewrap = ee_json_text(request, "bubblewrap", NULL)};
    for (size_t i = 0; declared[i]; i++) {
        EE_TRY(ee_sandbox_declare(&sandbox, declared[i]));
    }
    EE_AUTO(ee_wire_close) ee_wire wire = {.timeout = 60, .line_limit = 1 << 20};
    const char *script = ee_json_text(request, "script", NULL);
    EE_TRY(script ? ee_python_start(&wire.child, &sandbox,
                                    ee_json_text(request, "interpreter", NULL), script)
                  : ee_sandbox_start(&wire.child, &sandbox, command));
    EE_TRY(ee_json_set(result, "limits", json_deep_copy(ee_child_limits(wire.child))));
    EE_TRY(converse(result, &wire, json_object_get(request, "messages")));
    EE_AUTO(ee_buffer_free) ee_buffer output = {0};
    const double deadline = ee_seconds() + ee_json_real(request, "seconds", 60);
    EE_TRY(ee_child_finish(wire.child, &output, wire.line_limit, deadline));
    return ee_json_set(result, "output", ee_json_printable(ee_buffer_string(&output)));
}

int main(int count, char **arguments) {
    json_auto_t *request = count == 2 ? json_loads(arguments[1], 0, NULL) : NULL;
    json_auto_t *result = json_object();
    if (!request) {
        return 2;
    }
    const ee_status status = drive(result, request);
    json_object_set_new(result, "status", json_integer(status));
    json_object_set_new(result, "code", json_string(status ? ee_last_error_code() : "ok"));
    json_object_set_new(result, "message",
                        ee_json_printable(status ? ee_last_error_message() : ""));
    return json_dumpf(result, stdout, JSON_INDENT(1)) != 0;
}
