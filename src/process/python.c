#include "process/python.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/text.h"
#include "process/fork_server.h"
#include "process/imports.h"
#include "process/wire.h"

#include <stdlib.h>

#define HOSTS "python/echoexam/hosts/"
#define INSIDE "/echoexam"

enum {
    NEEDS_SECONDS = 120,
    HASH_SECONDS = 1800,
    ANSWER_LIMIT = 4 << 20
};

/* The path is kept as it was given, since a venv's interpreter is a link that must not be resolved.
 * hosts/needs.py runs outside the sandbox, so a stranger may not choose it. */
static ee_status find_interpreter(ee_path *out, const ee_host *host, const char *interpreter) {
    const char *named = interpreter && host->stranger ? host->stand_in : interpreter;
    const char *usual = host->python ? host->python : "python3";
    const char *name = named ? named : usual;
    const bool from_base = named && !host->stranger && strchr(name, '/');
    if (!ee_program_find(out, from_base ? ee_path_join(host->base, name).text : name)) {
        return ee_fail(EE_LACKING, "python_unavailable",
                       "there is no Python interpreter %s; activate its environment, or give its "
                       "path as %s",
                       name, host->stranger ? "--interpreter" : "\"interpreter\"");
    }
    return EE_OK;
}

typedef struct question {
    const ee_host *host;
    const char *interpreter;
    const char *module;
    ee_wire *wire;
} question;

static ee_status run_needs(json_t **out, const question *asked) {
    /* Python 3.13 imports from the working folder before it runs -c, and that may be a stranger's.
     * The variable stands for -P, which 3.10 does not know. */
    static const char start[] =
        "unset PYTHONHOME PYTHONPATH; PYTHONSAFEPATH=1 exec \"$0\" -c \"$1\"";
    const char *const command[] = {
        "/bin/sh", "-c", start, asked->interpreter, ee_embedded(HOSTS "needs.py"), NULL};
    EE_AUTO(ee_child_close) ee_child *child = NULL;
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    EE_TRY(ee_child_start(&child, command, asked->host->stop));
    EE_TRY(ee_child_finish(child, &text, ANSWER_LIMIT, ee_seconds() + NEEDS_SECONDS));
    /* A .pth file may have printed something first. */
    const char *line = strrchr(ee_buffer_string(&text), '\n');
    line = line ? line : "";
    json_auto_t *needs = NULL;
    if (ee_json_parse(&needs, line, strlen(line), "needs.py") != EE_OK ||
        !ee_json_text(needs, "executable", NULL)) {
        return ee_child_fail(child, "child_bad_answer", "it did not answer as Python does");
    }
    *out = json_incref(needs);
    return EE_OK;
}

static ee_status blame_python(ee_status status, const char *interpreter) {
    if (status != EE_CHILD_FAILED) {
        return status;
    }
    const ee_error cause = *ee_last_error();
    return ee_fail(EE_LACKING, "python_unavailable",
                   "%s does not serve; name a working Python 3.10 or later: %s", interpreter,
                   cause.message);
}

static ee_status ask_needs(json_t **out, const void *context) {
    const question *asked = context;
    return blame_python(run_needs(out, asked), asked->interpreter);
}

static ee_status add_environment(ee_sandbox *sandbox, const json_t *needs) {
    const char *path;
    json_t *editable;
    json_object_foreach (json_object_get(needs, "paths"), path, editable) {
        const ee_status status = ee_sandbox_mount(sandbox, path);
        if (status != EE_OK) {
            ee_error_append(json_is_true(editable)
                                ? ". An editable install or a .pth file puts that folder on the "
                                  "path of %s: install the package without -e, or move its code "
                                  "into a folder of its own, such as src/"
                                : ". That folder is part of the environment of %s",
                            ee_json_text(needs, "executable", ""));
            return status;
        }
    }
    const char *user_base = ee_json_text(needs, "user_base", NULL);
    return user_base ? ee_sandbox_set(sandbox, "PYTHONUSERBASE", user_base) : EE_OK;
}

/* Neither the order of a set of strings nor that of a sum may differ between runs or machines. */
static ee_status add_defaults(ee_sandbox *sandbox) {
    static const char *const defaults[][2] = {{"PYTHONHASHSEED", "0"}, {"OMP_NUM_THREADS", "1"}};
    for (size_t i = 0; i < EE_COUNT(defaults); i++) {
        if (!json_object_get(sandbox->variables, defaults[i][0])) {
            EE_TRY(ee_sandbox_set(sandbox, defaults[i][0], defaults[i][1]));
        }
    }
    return EE_OK;
}

static ee_status add_hosts(ee_sandbox *sandbox) {
    for (const ee_embedded_file *file = ee_embedded_files; file->name; file++) {
        if (strncmp(file->name, HOSTS, strlen(HOSTS)) == 0) {
            const ee_path inside =
                ee_path_of(INSIDE "/echoexam_hosts/%s", file->name + strlen(HOSTS));
            EE_TRY(ee_sandbox_write(sandbox, inside.text, file->text, strlen(file->text)));
        }
    }
    return EE_OK;
}

static ee_status add_interpreter(json_t **needs, ee_sandbox *sandbox, const char *interpreter) {
    const ee_host *host = sandbox->host;
    ee_path found;
    EE_TRY(find_interpreter(&found, host, interpreter));
    EE_TRY(ee_memo_get(needs, host->memo, ee_path_of("python needs %s", found.text).text, ask_needs,
                       &(question){host, found.text}));
    EE_TRY(add_environment(sandbox, *needs));
    return add_defaults(sandbox);
}

ee_status ee_python_start_alone(ee_child **out, ee_sandbox *sandbox, const char *interpreter,
                                const char *script) {
    json_auto_t *needs = NULL;
    EE_TRY(add_interpreter(&needs, sandbox, interpreter));
    const char *text = ee_embedded(ee_path_of(HOSTS "%s.py", script).text);
    const char *const command[] = {ee_json_text(needs, "executable", ""), "-BSc", text, NULL};
    return ee_sandbox_start(out, sandbox, command);
}

/* The working folder leaves the path, so that no file of the user's shadows a host's import. */
static ee_phrase start_of(const char *script) {
    return ee_phrase_of("import sys; sys.path[0] = '" INSIDE
                        "'; from echoexam_hosts.%s import main; main()",
                        script);
}

ee_status ee_python_start(ee_child **out, ee_sandbox *sandbox, const char *interpreter,
                          const char *script) {
    json_auto_t *needs = NULL;
    EE_TRY(add_interpreter(&needs, sandbox, interpreter));
    EE_TRY(add_hosts(sandbox));
    const ee_phrase start = start_of(script);
    const char *const command[] = {ee_json_text(needs, "executable", ""), "-B", "-c", start.text,
                                   NULL};
    return ee_sandbox_start(out, sandbox, command);
}

static ee_status fork_host(ee_child **out, ee_sandbox *sandbox, const char *interpreter,
                           const char *script, const char *reference) {
    json_auto_t *needs = NULL;
    json_auto_t *modules = NULL;
    EE_TRY(add_interpreter(&needs, sandbox, interpreter));
    EE_TRY(ee_imports_find(&modules, reference, sandbox->host, json_object_get(needs, "paths")));
    EE_TRY(add_hosts(sandbox));
    EE_AUTO(ee_sandbox_free)
    ee_sandbox own = {.host = sandbox->host,
                      .limits = ee_default_limits,
                      .serves_forks = true,
                      .variables = json_incref(sandbox->variables)};
    own.limits.startup_seconds = sandbox->limits.startup_seconds;
    EE_TRY(add_environment(&own, needs));
    EE_TRY(add_hosts(&own));
    const ee_phrase start = start_of("fork_server");
    const char *const first[] = {ee_json_text(needs, "executable", ""), "-B", "-c", start.text};
    EE_AUTO_FREE const char **command = NULL;
    EE_NEW(command, EE_COUNT(first) + json_array_size(modules) + 1);
    memcpy(command, first, sizeof first);
    for (size_t i = 0; i < json_array_size(modules); i++) {
        command[EE_COUNT(first) + i] = json_string_value(json_array_get(modules, i));
    }
    return ee_fork_start(out, sandbox, script, &own, command);
}

/* A driver does not survive a fork. An entry's variables could have the server run any code, and
 * pictures need one set before the imports. A bound on address space holds for the imports too. */
static bool may_fork(const ee_sandbox *sandbox, const json_t *entry) {
    return sandbox->host->fork_servers && !sandbox->gpu && !sandbox->host->pictures &&
           !ee_sandbox_bounds_address_space(sandbox) && !json_object_get(entry, "variables") &&
           !json_object_get(entry, "library_paths");
}

ee_status ee_python_start_entry(ee_child **out, ee_sandbox *sandbox, const json_t *entry,
                                const char *script, const char *reference) {
    const char *interpreter = ee_json_text(entry, "interpreter", NULL);
    if (may_fork(sandbox, entry)) {
        EE_TRY(fork_host(out, sandbox, interpreter, script, reference));
    }
    return *out ? EE_OK : ee_python_start(out, sandbox, interpreter, script);
}

/* The wire's child is started for the first package that the run has not hashed yet. */
static ee_status hash_package(json_t **out, const void *context) {
    const question *asked = context;
    if (!asked->wire->child) {
        EE_AUTO(ee_sandbox_free)
        ee_sandbox sandbox = {.host = asked->host, .limits = ee_default_limits};
        EE_TRY(ee_python_start(&asked->wire->child, &sandbox, asked->interpreter, "packages"));
    }
    return blame_python(ee_wire_ask(asked->wire, out, json_pack("{ss}", "module", asked->module)),
                        "the interpreter");
}

ee_status ee_python_environment(json_t **out, const ee_host *host, const char *interpreter,
                                const json_t *modules) {
    EE_AUTO(ee_wire_close) ee_wire wire = {.timeout = HASH_SECONDS, .line_limit = ANSWER_LIMIT};
    json_auto_t *packages = json_object();
    json_auto_t *answer = NULL;
    /* With no module, an empty name still gets the interpreter's version. */
    for (size_t i = 0; i == 0 || i < json_array_size(modules); i++) {
        const char *name = json_string_value(json_array_get(modules, i));
        const question asked = {host, interpreter, name ? name : "", &wire};
        const ee_path key =
            ee_path_of("python package %s %s", asked.module, interpreter ? interpreter : "");
        json_decref(answer);
        answer = NULL;
        EE_TRY(ee_memo_get(&answer, host->memo, key.text, hash_package, &asked));
        json_t *package = json_object_get(answer, "package");
        if (package) {
            EE_TRY(ee_json_set(packages, asked.module, json_incref(package)));
        }
    }
    *out = json_pack("{sOsO}", "python", json_object_get(answer, "python"), "packages", packages);
    return *out ? EE_OK : ee_fail_memory();
}
