#include "process/limits.h"

/* glfw runs a helper when it is imported, and JAX starts three threads for each core. */
const ee_limits ee_default_limits = {
    .memory_mib = 4096,
    .cpu_seconds = 86400,
    .processes = 32,
    .threads = 1024,
    .scratch_mib = 256,
    .output_kib = 1024,
    .startup_seconds = 60,
    .step_seconds = 10,
};

const ee_field ee_limits_fields[] = {
    {"memory_mib", EE_FIELD_INT, false, 16, 1 << 24},
    {"cpu_seconds", EE_FIELD_INT, false, 1, 1e9},
    {"processes", EE_FIELD_INT, false, 1, 1024},
    {"threads", EE_FIELD_INT, false, 1, 4096},
    {"scratch_mib", EE_FIELD_INT, false, 1, 1 << 20},
    {"output_kib", EE_FIELD_INT, false, 128, 1 << 16},
    {"startup_seconds", EE_FIELD_REAL, false, 0.1, 86400},
    {"step_seconds", EE_FIELD_REAL, false, 0.1, 86400},
    {0},
};

static uint64_t count(const json_t *object, const char *key, uint64_t otherwise) {
    return (uint64_t)ee_json_int(object, key, (int64_t)otherwise);
}

ee_limits ee_limits_read(const json_t *object, const ee_limits *defaults) {
    return (ee_limits){
        .memory_mib = count(object, "memory_mib", defaults->memory_mib),
        .cpu_seconds = count(object, "cpu_seconds", defaults->cpu_seconds),
        .processes = count(object, "processes", defaults->processes),
        .threads = count(object, "threads", defaults->threads),
        .scratch_mib = count(object, "scratch_mib", defaults->scratch_mib),
        .output_kib = count(object, "output_kib", defaults->output_kib),
        .startup_seconds = ee_json_real(object, "startup_seconds", defaults->startup_seconds),
        .step_seconds = ee_json_real(object, "step_seconds", defaults->step_seconds),
    };
}

json_t *ee_limits_json(const ee_limits *limits) {
    return json_pack("{sIsIsIsIsIsIsfsf}", "memory_mib", (json_int_t)limits->memory_mib,
                     "cpu_seconds", (json_int_t)limits->cpu_seconds, "processes",
                     (json_int_t)limits->processes, "threads", (json_int_t)limits->threads,
                     "scratch_mib", (json_int_t)limits->scratch_mib, "output_kib",
                     (json_int_t)limits->output_kib, "startup_seconds", limits->startup_seconds,
                     "step_seconds", limits->step_seconds);
}
