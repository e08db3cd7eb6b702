#include "process/gpu.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const COMPUTE_NODES[] = {"/dev/nvidiactl", "/dev/kfd", "/dev/dxg"};

static const char *const OTHER_NODES[] = {"/dev/nvidia[0-9]*", "/dev/nvidia-uvm*",
                                          "/dev/nvidia-caps/*", "/dev/dri/renderD*"};

static const char *const DRIVER[] = {
    "/sys/module/nvidia*", "/sys/module/amdgpu",       "/sys/bus/pci/devices", "/sys/devices/pci*",
    "/sys/devices/system", "/sys/devices/virtual/kfd", "/sys/class/kfd",       "/sys/class/drm",
    "/opt/rocm",           "/.singularity.d/libs"};

static ee_status add_matches(json_t *list, const char *const *patterns, size_t count) {
    ee_status status = list ? EE_OK : ee_fail_memory();
    for (size_t i = 0; i < count && status == EE_OK; i++) {
        glob_t found = {0};
        glob(patterns[i], 0, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc && status == EE_OK; j++) {
            status = ee_json_push(list, json_string_nocheck(found.gl_pathv[j]));
        }
        globfree(&found);
    }
    return status;
}

ee_status ee_gpu_devices(json_t **out) {
    json_auto_t *devices = json_array();
    EE_TRY(add_matches(devices, COMPUTE_NODES, EE_COUNT(COMPUTE_NODES)));
    if (!json_array_size(devices)) {
        return ee_fail(EE_LACKING, "gpu_unavailable",
                       "this machine shows no GPU (no /dev/nvidiactl, /dev/kfd or /dev/dxg); load "
                       "the driver, ask the scheduler for a GPU, or remove \"gpu\"");
    }
    EE_TRY(add_matches(devices, OTHER_NODES, EE_COUNT(OTHER_NODES)));
    *out = json_incref(devices);
    return EE_OK;
}

/* Containers and clusters often put the driver's libraries on LD_LIBRARY_PATH only. */
static ee_status add_library_folders(ee_sandbox *sandbox) {
    EE_AUTO(ee_buffer_free) ee_buffer search = {0};
    ee_buffer_text(&search, ee_json_text(sandbox->variables, "LD_LIBRARY_PATH", ""));
    for (const char *at = getenv("LD_LIBRARY_PATH"); at && *at; at += *at == ':') {
        const ee_path folder = ee_path_of("%.*s", (int)strcspn(at, ":"), at);
        at += strcspn(at, ":");
        if (folder.text[0] == '/' &&
            !access(ee_path_join(folder.text, "libcuda.so.1").text, F_OK)) {
            EE_TRY(ee_sandbox_mount(sandbox, folder.text));
            ee_buffer_printf(&search, "%s%s", search.size ? ":" : "", folder.text);
        }
    }
    EE_TRY(ee_buffer_status(&search));
    return search.size ? ee_sandbox_set(sandbox, "LD_LIBRARY_PATH", search.data) : EE_OK;
}

ee_status ee_gpu_add_driver(ee_sandbox *sandbox) {
    json_auto_t *paths = json_array();
    EE_TRY(add_matches(paths, DRIVER, EE_COUNT(DRIVER)));
    for (size_t i = 0; i < json_array_size(paths); i++) {
        EE_TRY(ee_sandbox_mount(sandbox, json_string_value(json_array_get(paths, i))));
    }
    /* A scheduler says with the first two which of the machine's GPUs are ours. The others number
     * them or choose among them, which an entry may do for itself. */
    static const struct {
        const char *name;
        bool binding;
    } choices[] = {{"CUDA_VISIBLE_DEVICES", true},
                   {"ROCR_VISIBLE_DEVICES", true},
                   {"CUDA_DEVICE_ORDER", false},
                   {"HIP_VISIBLE_DEVICES", false},
                   {"GPU_DEVICE_ORDINAL", false}};
    for (size_t i = 0; i < EE_COUNT(choices); i++) {
        const char *name = choices[i].name;
        const char *value = getenv(name);
        if (value && (choices[i].binding || !json_object_get(sandbox->variables, name))) {
            EE_TRY(ee_sandbox_set(sandbox, name, value));
        }
    }
    return add_library_folders(sandbox);
}
