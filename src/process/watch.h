/* The limits that no rlimit holds, checked from outside: a sandbox's resident memory, and its
 * numbers of processes, threads and scratch files. */
#ifndef EE_PROCESS_WATCH_H
#define EE_PROCESS_WATCH_H

#include "process/limits.h"

enum {
    EE_SCRATCH_FILE_LIMIT = 10000
};

typedef enum ee_breach {
    EE_BREACH_NONE,
    EE_BREACH_MEMORY,
    EE_BREACH_CPU,
    EE_BREACH_PROCESSES,
    EE_BREACH_THREADS,
    EE_BREACH_SCRATCH,
    EE_BREACH_OUTPUT
} ee_breach;

/* The sandbox's own /proc and /tmp, or -1 for one that is not watched. */
typedef struct ee_watch {
    int processes, scratch;
    uint64_t most_threads;   /* that any look has found */
    double within_memory_at; /* the last look that found the sum within the limit */
} ee_watch;

/* Watches the sandbox whose first process is `pid`. False if we may not look into it. One that
 * has already ended needs no watch. */
bool ee_watch_open(ee_watch *watch, int pid);
void ee_watch_close(ee_watch *watch);

ee_breach ee_watch_check(ee_watch *watch, const ee_limits *limits);
bool ee_watch_scratch_full(const ee_watch *watch);

/* The number after `label` in a small file of the kernel's, or 0. The path starts at `folder`. */
uint64_t ee_kernel_number(int folder, const char *path, const char *label);

/* Reads the start of such a file as a string, which is empty on failure. */
void ee_kernel_text(char *out, size_t capacity, int folder, const char *path);

/* Writes such a file in one call. Safe between fork and exec. */
bool ee_kernel_write(const char *path, const char *text);

#endif
