/* Tries the sandbox and each optional part. A new part is a function and a row of `checks`. */
#include "base/clock.h"
#include "cli/cli.h"
#include "process/cgroup.h"
#include "process/gpu.h"
#include "process/python.h"
#include "worlds/room/backend.h"

enum {
    PATIENCE_SECONDS = 120
};

/* Adds a few words on what it found, or fails with the cure. */
typedef ee_status check_function(ee_buffer *found, const ee_host *host);

/* `script` must print "held". */
static ee_status try_script(const ee_sandbox *sandbox, const char *script) {
    EE_AUTO(ee_child_close) ee_child *child = NULL;
    EE_AUTO(ee_buffer_free) ee_buffer output = {0};
    EE_TRY(ee_sandbox_start(&child, sandbox, (const char *[]){"sh", "-c", script, NULL}));
    ee_status status = ee_child_finish(child, &output, 1024, ee_seconds() + PATIENCE_SECONDS);
    if (status == EE_OK && strcmp(ee_buffer_string(&output), "held\n") != 0) {
        status = ee_child_fail(child, "child_unavailable", "it started, but `%s` failed", script);
    }
    return ee_child_blame(status, "sandbox", EE_LACKING);
}

static ee_status check_sandbox(ee_buffer *found, const ee_host *host) {
    const ee_sandbox sandbox = {.host = host, .limits = ee_default_limits};
    EE_TRY(try_script(&sandbox, "[ $$ = 1 ] && [ -w /tmp ] && [ ! -w / ] && [ ! -e /home ] && "
                                "[ ! -e /sys ] && echo held; exit 0"));
    ee_buffer_text(found, "bubblewrap and seccomp work");
    return EE_OK;
}

static ee_status check_cgroup(ee_buffer *found, const ee_host *host) {
    (void)host;
    ee_path parent;
    EE_TRY(ee_cgroup_find(&parent));
    if (!parent.text[0]) {
        return ee_fail(EE_LACKING, "cgroup_missing",
                       "none is delegated to this user, and the limits hold without one; for a "
                       "second bound, run in a systemd user session or set ECHOEXAM_CGROUP");
    }
    ee_buffer_text(found, parent.text);
    return EE_OK;
}

static ee_status check_python(ee_buffer *found, const ee_host *host) {
    json_auto_t *environment = NULL;
    EE_TRY(ee_python_environment(&environment, host, NULL, NULL));
    ee_buffer_printf(found, "%s runs in the sandbox", ee_json_text(environment, "python", ""));
    return EE_OK;
}

static ee_status check_package(ee_buffer *found, const ee_host *host, const char *module,
                               const char *cure) {
    json_auto_t *modules = json_pack("[s]", module);
    json_auto_t *environment = NULL;
    EE_TRY(ee_python_environment(&environment, host, NULL, modules));
    const json_t *package = json_object_get(json_object_get(environment, "packages"), module);
    if (!package) {
        return ee_fail(EE_LACKING, "package_missing", "this Python has no %s; %s", module, cure);
    }
    ee_buffer_printf(found, "%s %s", module, ee_json_text(package, "version", "is installed"));
    return EE_OK;
}

static ee_status check_gymnasium(ee_buffer *found, const ee_host *host) {
    return check_package(found, host, "gymnasium", "run `pip install gymnasium`");
}

static ee_status check_arc(ee_buffer *found, const ee_host *host) {
    return check_package(found, host, "arc_agi", "run `pip install arc-agi` under Python 3.12");
}

static ee_status check_gpu(ee_buffer *found, const ee_host *host) {
    json_auto_t *devices = NULL;
    EE_TRY(ee_gpu_devices(&devices));
    const char *first = json_string_value(json_array_get(devices, 0));
    const ee_sandbox sandbox = {.host = host, .limits = ee_default_limits, .gpu = true};
    const ee_phrase script =
        ee_phrase_of("[ -r %s ] && [ -w %s ] && echo held; exit 0", first, first);
    const ee_status status = try_script(&sandbox, script.text);
    if (status != EE_OK) {
        ee_error_append("; the sandbox's user must be able to read and write the GPU's devices");
        return status;
    }
    ee_buffer_printf(found, "%s can be used in the sandbox", first);
    return EE_OK;
}

static ee_status check_program(ee_buffer *found, const char *name, const char *cure) {
    ee_path path;
    if (!ee_program_find(&path, name)) {
        return ee_fail(EE_LACKING, "program_missing", "there is no %s on PATH; %s", name, cure);
    }
    EE_AUTO(ee_child_close) ee_child *child = NULL;
    EE_TRY(ee_child_start(&child, (const char *[]){path.text, "--version", NULL}, NULL));
    EE_TRY(ee_child_blame(ee_child_finish(child, NULL, 0, ee_seconds() + PATIENCE_SECONDS),
                          "program", EE_LACKING));
    ee_buffer_text(found, path.text);
    return EE_OK;
}

static ee_status check_llama(ee_buffer *found, const ee_host *host) {
    (void)host;
    return check_program(found, "llama-server",
                         "install llama.cpp, or name a running server in the provider file");
}

static ee_status check_slurm(ee_buffer *found, const ee_host *host) {
    (void)host;
    return check_program(found, "sbatch", "run on a cluster's login node, or use --shard by hand");
}

static ee_status check_engine(ee_buffer *found, const ee_host *host, ee_engine engine) {
    json_auto_t *entry = json_pack("{s:s}", "backend", ee_engine_names[engine]);
    json_auto_t *scene = NULL;
    EE_AUTO(ee_backend_close) ee_backend backend = {0};
    ee_room room;
    ee_rig rig;
    EE_TRY(ee_room_generate(&room, 'A', 0));
    EE_TRY(ee_backend_open(&backend, entry, host));
    EE_TRY(ee_backend_load(&backend, &scene, &room));
    EE_TRY(ee_backend_step(&backend, &rig, NULL, 1, (const int32_t[3]){0}));
    ee_buffer_printf(found, "%s %s steps a room in the sandbox",
                     ee_json_text(backend.greeting, "engine", ""),
                     ee_json_text(backend.greeting, "version", ""));
    return EE_OK;
}

static ee_status check_mujoco(ee_buffer *found, const ee_host *host) {
    return check_engine(found, host, EE_MUJOCO);
}

static ee_status check_gazebo(ee_buffer *found, const ee_host *host) {
    return check_engine(found, host, EE_GAZEBO);
}

typedef struct check {
    const char *name;
    const char *serves; /* what cannot be done without it; NULL for what every exam may need */
    check_function *run;
} check;

static const check checks[] = {
    {"sandbox", NULL, check_sandbox},
    {"python", "Python agents", check_python},
    {"gymnasium", "Gymnasium worlds", check_gymnasium},
    {"gpu", "arms with \"gpu\"", check_gpu},
    {"cgroup", "a second bound on memory", check_cgroup},
    {"mujoco", "rooms and sim3", check_mujoco},
    {"gazebo", "backend=gazebo", check_gazebo},
    {"llama.cpp", "language models", check_llama},
    {"arc", "ARC-AGI-3 games", check_arc},
    {"slurm", "run --slurm", check_slurm},
};

static ee_status report_check(ee_call *call, const check *row, bool sound, const char *detail) {
    ee_buffer_printf(&call->text, "%-8s %-10s ", sound ? "ok" : "missing", row->name);
    if (!sound && row->serves) {
        ee_buffer_printf(&call->text, "(only for %s) ", row->serves);
    }
    ee_buffer_printf(&call->text, "%s\n", detail);
    return ee_json_push(json_object_get(call->document, "checks"),
                        json_pack("{s:s, s:b, s:b, s:o}", "name", row->name, "ok", sound,
                                  "required", !row->serves, "detail", ee_json_printable(detail)));
}

static ee_status doctor(ee_call *call) {
    EE_AUTO(ee_memo_free) ee_memo memo = EE_MEMO_EMPTY;
    const ee_host host = {.base = "/", .python = call->python, .memo = &memo};
    call->document = json_pack("{s:[]}", "checks");
    ee_error lack = {""};
    for (size_t i = 0; i < EE_COUNT(checks); i++) {
        EE_AUTO(ee_buffer_free) ee_buffer found = {0};
        const bool sound = checks[i].run(&found, &host) == EE_OK;
        const bool repeated = lack.code[0] && strcmp(lack.code, ee_last_error_code()) == 0;
        lack = sound || checks[i].serves ? lack : *ee_last_error();
        const char *why =
            repeated ? "it cannot be tried without the sandbox" : ee_last_error_message();
        EE_TRY(report_check(call, &checks[i], sound, sound ? ee_buffer_string(&found) : why));
    }
    return lack.code[0] ? ee_fail(EE_LACKING, lack.code, "%s", lack.message) : EE_OK;
}

const ee_command ee_doctor_command = {
    "doctor", NULL, "try the sandbox and each optional part", "doctor", NULL, doctor,
};
