/* The one pass over a result's traces, from which everything derived is made. */
#ifndef EE_RESULT_GATHER_H
#define EE_RESULT_GATHER_H

#include "cell/runtime.h"
#include "claims/tally.h"
#include "evidence/trace.h"
#include "result/ledgers.h"

/* Takes episodes.csv piece by piece, unless it is zeroed. */
typedef struct ee_csv_sink {
    ee_status (*write)(void *context, const void *bytes, size_t size);
    void *context;
    bool unmarked; /* leave out the column "scripted" */
} ee_csv_sink;

enum {
    EE_COUNTED_STARTS = 1 << 17, /* of one world; from there on the report says "at least" */
    EE_FAILURE_KINDS = 200
};

/* An arm's failures with one code, and the first of them. */
typedef struct ee_failure_count {
    char code[48];
    uint64_t episodes;
    ee_cell cell;
    uint32_t episode;
    ee_buffer detail;
} ee_failure_count;

/* Starts zeroed. */
typedef struct ee_gathered {
    ee_digest digest; /* of every record, in the protocol's order */
    double count, failed, steps;
    uint64_t restarted;
    uint32_t distinct_starts[EE_WORLD_LIMIT];
    size_t failure_count;
    ee_failure_count failures[EE_FAILURE_KINDS];
} ee_gathered;

/* Also fills an open tally. `locked` is the lock's "model". */
ee_status ee_gather(ee_gathered *out, ee_tally *tally, const ee_runtime *runtime,
                    const json_t *locked, const ee_ledgers *ledgers, const ee_csv_sink *csv);
void ee_gathered_free(ee_gathered *gathered);

/* Reads a cell's next batch, which starts at episode `first`, and checks that it is the one that
 * the protocol lists: episode_missing, episode_repeated, episode_misplaced, seed_mismatch. */
ee_status ee_read_batch(ee_episode *out, ee_trace_reader *reader, const ee_seeds *seeds,
                        const ee_cell *cell, size_t first, size_t count, ee_hasher *hasher);

#endif
