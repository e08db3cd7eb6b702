/* What claims need to know of each cell's episodes. Its size does not depend on their number. */
#ifndef EE_PROTOCOL_TALLY_H
#define EE_PROTOCOL_TALLY_H

#include "protocol/protocol.h"

/* One column of one cell. A total is NaN if an episode had no value. */
typedef struct ee_figures {
    double total;        /* of all episodes, as they were measured */
    double scored_total; /* this and the extremes leave out those in which the agent failed */
    double lowest, highest;
} ee_figures;

typedef struct ee_cell_counts {
    uint32_t failures;
    uint32_t seen; /* episodes whose start is one that the player trained on */
} ee_cell_counts;

typedef struct ee_tally {
    const ee_protocol *protocol;
    ee_cell_counts *counts; /* by cell */
    ee_figures *figures;
} ee_tally;

ee_status ee_tally_open(ee_tally *out, const ee_protocol *protocol);
void ee_tally_free(ee_tally *tally);

/* `row` has a value, or NaN, for each column. */
void ee_tally_add(ee_tally *tally, size_t cell, const double *row, bool failed, bool seen);

const ee_figures *ee_tally_at(const ee_tally *tally, size_t cell, size_t column);

#endif
