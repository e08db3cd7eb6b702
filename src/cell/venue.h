/* All that is fixed while one protocol's cells are played or audited: the host, the seeds' secret,
 * the memories, and the threads' shared state. */
#ifndef EE_CELL_VENUE_H
#define EE_CELL_VENUE_H

#include "base/parallel.h"
#include "echoexam/exam.h"
#include "llm/provider.h"
#include "protocol/study.h"

#include <stdatomic.h>

enum {
    EE_PRIVATE_PATH_LIMIT = 15
};

/* Sorted, without repeats. */
typedef struct ee_starts {
    uint64_t *items;
    size_t count;
    bool borrowed; /* from an earlier player that trained on the same */
} ee_starts;

typedef struct ee_venue_options {
    const char *folder; /* the result's; NULL if there is none */
    const char *base;   /* NULL for the protocol's own */
    const char *python;
    size_t jobs; /* 0 for every core */
    ee_progress *progress;
    void *user;
    const char *provider;         /* as in ee_run_options */
    const char *const *providers; /* likewise */
    ee_warning *warning;
} ee_venue_options;

/* A label, which may be empty, and the provider that the user gave it. */
typedef struct ee_binding {
    char label[EE_LABEL_LIMIT + 1];
    const char *path;
    ee_provider *provider;
    bool owns; /* no earlier one has the same */
} ee_binding;

typedef struct ee_venue {
    const ee_protocol *protocol;
    ee_venue_options options;
    const char *folder;
    ee_host host;

    bool has_secret;
    ee_digest secret;
    const char *mix_in;
    const json_t *seed_bits; /* the lock's, or NULL */

    ee_binding *bindings;
    size_t binding_count;

    ee_memory **trained; /* by training phase, then block */
    ee_memory **loaded;  /* by player */
    ee_starts *starts;   /* by player: those that it trained on */

    _Atomic bool stop;
    _Atomic uint64_t episodes_done;
    uint64_t episodes_due;

    /* What the members above point to, and the count of each arm's running cells. */
    ee_memo memo;
    ee_warnings warnings;
    ee_path base;
    char *private_paths[EE_PRIVATE_PATH_LIMIT + 1];
    pthread_mutex_t mutex;
    pthread_cond_t cell_ended;
    size_t *running;
} ee_venue;

/* The protocol and the options' strings outlive the venue. The protocol's file and the folder, with
 * its authority, are private from the start. */
ee_status ee_venue_open(ee_venue **out, const ee_protocol *protocol,
                        const ee_venue_options *options);
void ee_venue_close(ee_venue **venue);

/* Hands the new warnings to the options' `warning`. Only the calling thread may. */
void ee_venue_show_warnings(ee_venue *venue);

/* Keeps a path, unless it is NULL, out of every sandbox. */
ee_status ee_venue_hide(ee_venue *venue, const char *path);

/* ee_parallel on the venue's threads. It reports progress, and the first failure, or the caller's
 * wish, stops all tasks. */
ee_status ee_venue_parallel(ee_venue *venue, size_t count, ee_task *task, void *context);
/* EE_INTERRUPTED once the venue has been told to stop. */
ee_status ee_venue_check_stop(const ee_venue *venue);

/* Waits until the arm is under its cap on workers, and gives the place back. */
void ee_venue_enter(ee_venue *venue, const ee_player *player);
void ee_venue_leave(ee_venue *venue, const ee_player *player);

ee_status ee_venue_world_seed(uint64_t *out, const ee_venue *venue, const ee_cell *cell,
                              size_t episode);

#endif
