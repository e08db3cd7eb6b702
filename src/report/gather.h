/* The one pass over a result's traces, from which everything derived is made. */
#ifndef EE_REPORT_GATHER_H
#define EE_REPORT_GATHER_H

#include "cell/venue.h"
#include "evidence/trace.h"
#include "protocol/tally.h"

/* Takes episodes.csv piece by piece. */
typedef struct ee_csv_sink {
    ee_status (*write)(void *context, const void *bytes, size_t size);
    void *context;
    bool unmarked; /* leave out the column "scripted" */
} ee_csv_sink;

/* Starts zeroed. */
typedef struct ee_gathered {
    ee_tally tally;
    ee_digest episodes; /* of every record, in the protocol's order */
    uint64_t restarted;
    json_t *starts;   /* by world, how many were distinct */
    json_t *failures; /* by arm and code, how many there were and the first of them */
} ee_gathered;

ee_status ee_gather(ee_gathered *out, const ee_venue *venue, const json_t *lock,
                    const ee_csv_sink *csv);
void ee_gathered_free(ee_gathered *gathered);

/* Reads a cell's next batch, which starts at episode `first`, and checks that it is the one that
 * the protocol lists: episode_missing, episode_repeated, episode_misplaced, seed_mismatch. */
ee_status ee_read_batch(ee_episode *out, ee_trace_reader *reader, const ee_venue *venue,
                        const ee_cell *cell, size_t first, size_t count, ee_hasher *hasher);

#endif
