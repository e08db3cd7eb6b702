#include "worlds/room/engines.h"

#include "base/clock.h"
#include "base/text.h"
#include "process/programs.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>

#define GAZEBO_BACKEND "bin/echoexam-gazebo"
#define MUJOCO_BACKEND EE_SANDBOX_FOLDER "/echoexam-mujoco"
#define CHECKED_FILE (EE_SANDBOX_FOLDER "/world.sdf")

const char *const ee_engine_names[] = {"mujoco", "gazebo", NULL};

ee_engine ee_engine_of(const json_t *entry) {
    return (ee_engine)ee_field_choice(entry, "backend", ee_engine_names, EE_MUJOCO);
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static const char *home(void) {
    return variable("HOME") ? variable("HOME") : "/nonexistent";
}

/* Where the Makefile installs. */
static ee_path tool_folder(const char *name) {
    if (variable("ECHOEXAM_TOOLS")) {
        return ee_path_join(variable("ECHOEXAM_TOOLS"), name);
    }
    return variable("XDG_CACHE_HOME")
               ? ee_path_of("%s/echoexam/%s", variable("XDG_CACHE_HOME"), name)
               : ee_path_of("%s/.cache/echoexam/%s", home(), name);
}

/* The last match of a pattern below a folder, whose own name is no pattern. */
static bool find_below(ee_path *out, const char *folder, const char *pattern) {
    EE_AUTO(ee_buffer_free) ee_buffer whole = {0};
    for (; *folder; folder++) {
        ee_buffer_printf(&whole, "%s%c", strchr("*?[{\\", *folder) ? "\\" : "", *folder);
    }
    ee_buffer_printf(&whole, "/%s", pattern);
    glob_t found;
    if (glob(ee_buffer_string(&whole), GLOB_BRACE, NULL, &found) != 0) {
        return false;
    }
    const bool resolved = ee_path_absolute(out, found.gl_pathv[found.gl_pathc - 1]) == EE_OK;
    globfree(&found);
    return resolved;
}

static bool find_in_prefix(ee_path *out, const char *prefix) {
    return prefix &&
           find_below(out, prefix, "{lib,lib64}/python3*/*-packages/mujoco/libmujoco.so.*");
}

static bool find_beside_program(ee_path *out, const char *program) {
    ee_path path;
    return program && ee_program_find(&path, program) &&
           find_in_prefix(out, ee_path_parent(ee_path_parent(path.text).text).text);
}

/* pip puts this code in PREFIX/bin, or in a folder beside the mujoco package. */
static bool find_beside_ourselves(ee_path *out) {
    Dl_info module;
    ee_path self;
    return (dladdr(ee_engine_names, &module) && module.dli_fname &&
            find_below(out, ee_path_parent(module.dli_fname).text,
                       "{..,../..}/mujoco/libmujoco.so.*")) ||
           (ee_path_absolute(&self, "/proc/self/exe") == EE_OK &&
            find_beside_program(out, self.text));
}

static ee_status find_mujoco(ee_path *out, const ee_host *host) {
    const char *named = variable("ECHOEXAM_MUJOCO");
    if (named) {
        struct stat facts;
        return stat(named, &facts) == 0 && S_ISREG(facts.st_mode)
                   ? ee_path_absolute(out, named)
                   : ee_fail(EE_LACKING, "backend_missing",
                             "ECHOEXAM_MUJOCO is %s, which is no file; set it to the path of "
                             "libmujoco.so, or unset it",
                             named);
    }
    if (find_beside_program(out, host->python) || find_beside_ourselves(out) ||
        find_in_prefix(out, tool_folder("venv").text) || find_beside_program(out, "python3") ||
        find_in_prefix(out, ee_path_join(home(), ".local").text) ||
        find_in_prefix(out, "/usr/local")) {
        return EE_OK;
    }
    return ee_fail(EE_LACKING, "backend_missing",
                   "MuJoCo was not found; run `pip install mujoco` or `make develop`, or set "
                   "ECHOEXAM_MUJOCO to the path of libmujoco.so");
}

static ee_status find_gazebo(ee_path *out) {
    const ee_path prefix = variable("ECHOEXAM_GAZEBO")
                               ? ee_path_of("%s", variable("ECHOEXAM_GAZEBO"))
                               : tool_folder("gazebo");
    if (!ee_folder_has(prefix.text, GAZEBO_BACKEND)) {
        return ee_fail(
            EE_LACKING, "backend_missing",
            "there is no Gazebo backend in %s; run scripts/backends/gazebo in echoexam's "
            "sources, which installs 3 GB, or set ECHOEXAM_GAZEBO to where it did",
            prefix.text);
    }
    return ee_path_absolute(out, prefix.text);
}

ee_status ee_engine_find(ee_path *out, ee_engine engine, const ee_host *host) {
    return engine == EE_GAZEBO ? find_gazebo(out) : find_mujoco(out, host);
}

ee_status ee_engine_stage(ee_engine_command *out, ee_sandbox *sandbox, ee_engine engine) {
    EE_TRY(ee_engine_find(&out->argument, engine, sandbox->host));
    EE_TRY(ee_sandbox_mount(sandbox, out->argument.text));
    if (engine == EE_MUJOCO) {
        out->program = ee_path_of(MUJOCO_BACKEND);
        return ee_sandbox_program(sandbox, MUJOCO_BACKEND, &ee_mujoco_program);
    }
    out->program = ee_path_join(out->argument.text, GAZEBO_BACKEND);
    /* Gazebo's discovery multicasts. The sandbox's network is a loopback of its own. */
    EE_TRY(ee_sandbox_set(sandbox, "GZ_IP", "127.0.0.1"));
    return ee_sandbox_set(sandbox, "PATH", ee_path_of("%s/bin:/usr/bin", out->argument.text).text);
}

/* conda writes the prefix into the libraries, so a package's build says more than a hash would. */
static ee_status identify_gazebo(json_t *object, const char *prefix) {
    static const char *const packages[] = {"libgz-sim8", "libgz-physics7", "libsdformat14",
                                           "dartsim-cpp", "libode"};
    json_auto_t *builds = json_array();
    for (size_t i = 0; i < EE_COUNT(packages); i++) {
        ee_path record;
        if (find_below(&record, prefix,
                       ee_path_of("conda-meta/%s-[0-9]*.json", packages[i]).text)) {
            *strrchr(record.text, '.') = '\0';
            EE_TRY(ee_json_push(builds, ee_json_printable(strrchr(record.text, '/') + 1)));
        }
    }
    return ee_json_set(object, "packages", json_incref(builds));
}

ee_status ee_engine_identify(json_t *object, ee_engine engine, const ee_host *host) {
    ee_path path;
    EE_TRY(ee_engine_find(&path, engine, host));
    if (engine == EE_GAZEBO) {
        return identify_gazebo(object, path.text);
    }
    ee_digest library;
    EE_TRY(ee_file_digest(&library, NULL, path.text));
    json_object_del(object, "source_sha256");
    return ee_json_set(object, "library_sha256", ee_json_hex(&library));
}

ee_status ee_sdformat_check(bool *valid, ee_buffer *opinion, const ee_buffer *sdf,
                            const ee_host *host) {
    EE_AUTO(ee_sandbox_free) ee_sandbox sandbox = {.host = host, .limits = ee_default_limits};
    sandbox.limits.processes = 8;
    ee_engine_command gazebo;
    EE_TRY(ee_engine_stage(&gazebo, &sandbox, EE_GAZEBO));
    EE_TRY(ee_sandbox_write(&sandbox, CHECKED_FILE, sdf->data, sdf->size));
    const ee_path tool = ee_path_join(gazebo.argument.text, "bin/gz");
    EE_AUTO(ee_child_close) ee_child *child = NULL;
    EE_TRY(ee_sandbox_start(&child, &sandbox,
                            (const char *[]){tool.text, "sdf", "-k", CHECKED_FILE, NULL}));
    EE_AUTO(ee_buffer_free) ee_buffer said = {0};
    const ee_status status =
        ee_child_finish(child, &said, 1 << 16, ee_seconds() + sandbox.limits.startup_seconds);
    /* The tool ends with 255 when it finds an error; any other failure is not its opinion. */
    if (status != EE_OK && (status != EE_CHILD_FAILED || ee_child_usage_of(child).status != 255)) {
        return ee_child_blame(status, "sdformat", EE_LACKING);
    }
    *valid = status == EE_OK && strstr(ee_buffer_string(&said), "Valid.");
    ee_child_take_output(child, &said);
    while (said.size && said.data[said.size - 1] == '\n') {
        said.size--;
    }
    ee_text_printable(opinion, ee_buffer_string(&said), said.size, true);
    return ee_buffer_status(opinion);
}
