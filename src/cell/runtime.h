/* What one protocol's cells are played or audited with. Code that needs only the seeds, the threads
 * or the host is handed that member alone. */
#ifndef EE_CELL_RUNTIME_H
#define EE_CELL_RUNTIME_H

#include "cell/pool.h"
#include "cell/seeds.h"
#include "llm/provider.h"
#include "protocol/study.h"

enum {
    EE_PRIVATE_PATH_LIMIT = 15
};

/* Sorted, without repeats. */
typedef struct ee_starts {
    uint64_t *items;
    size_t count;
    bool borrowed; /* from an earlier player that trained on the same */
} ee_starts;

typedef struct ee_runtime_options {
    const char *folder; /* the result's; NULL if there is none */
    const char *base;   /* NULL for the protocol's own */
    const char *python;
    size_t jobs; /* 0 for every core */
    ee_progress *progress;
    void *user;
    const char *provider;         /* as in ee_run_options */
    const char *const *providers; /* likewise */
    ee_warning *warning;
} ee_runtime_options;

/* A label, which may be empty, and the provider that the user gave it. */
typedef struct ee_binding {
    char label[EE_LABEL_LIMIT + 1];
    const char *path;
    ee_provider *provider;
    bool owns; /* no earlier one has the same */
} ee_binding;

typedef struct ee_runtime {
    const ee_protocol *protocol;
    ee_runtime_options options;
    const char *folder;
    ee_host host;
    ee_seeds seeds;
    ee_pool pool;

    ee_binding *bindings;
    size_t binding_count;

    ee_memory **trained; /* by training phase, then block */
    ee_memory **loaded;  /* by player */
    ee_starts *starts;   /* by player: those that it trained on */

    /* What the members above point to. */
    ee_memo memo;
    ee_warnings warnings;
    ee_path base;
    char *private_paths[EE_PRIVATE_PATH_LIMIT + 1];
} ee_runtime;

/* The protocol and the options' strings outlive the runtime. The protocol's file and the folder,
 * with its authority, are private from the start. */
ee_status ee_runtime_open(ee_runtime **out, const ee_protocol *protocol,
                          const ee_runtime_options *options);
void ee_runtime_close(ee_runtime **runtime);

/* Keeps a path, unless it is NULL, out of every sandbox. */
ee_status ee_runtime_hide(ee_runtime *runtime, const char *path);

#endif
