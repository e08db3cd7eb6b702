/* What a sandboxed process may use, and the "limits" object in which a protocol says so. */
#ifndef EE_PROCESS_LIMITS_H
#define EE_PROCESS_LIMITS_H

#include "base/fields.h"

typedef struct ee_limits {
    /* The resident memory of all processes; see also ee_sandbox_bounds_address_space. */
    uint64_t memory_mib;
    uint64_t cpu_seconds; /* of each process, over its life */
    uint64_t processes;   /* 1 denies every fork */
    uint64_t threads;     /* in all processes together */
    uint64_t scratch_mib;
    uint64_t output_kib; /* of standard error, between two calls of ee_child_take_output */
    /* The sandbox only records these two; its user gives them to the wire. */
    double startup_seconds, step_seconds;
} ee_limits;

/* 4 GiB, a day of CPU, 32 processes, 1,024 threads, 256 MiB of scratch, 1 MiB of output, 60 s to
 * start and 10 s a step. */
extern const ee_limits ee_default_limits;

/* The keys of a "limits" object, which are the members' names. */
extern const ee_field ee_limits_fields[];

/* `defaults`, overridden by a checked object, which may be NULL. */
ee_limits ee_limits_read(const json_t *object, const ee_limits *defaults);

/* Threads and processes as the kernel counts them. Beside the first, each process adds one. */
static inline uint64_t ee_limits_tasks(const ee_limits *limits) {
    return limits->threads + limits->processes - 1;
}

/* A new object with every key, or NULL. */
json_t *ee_limits_json(const ee_limits *limits);

#endif
