#include "protocol/tally.h"

#include <math.h>
#include <stdlib.h>

ee_status ee_tally_open(ee_tally *out, const ee_protocol *protocol) {
    const size_t count = ee_cell_count(protocol) * protocol->column_count;
    out->protocol = protocol;
    EE_NEW(out->counts, ee_cell_count(protocol));
    EE_NEW(out->figures, count);
    for (size_t i = 0; i < count; i++) {
        out->figures[i] = (ee_figures){.lowest = INFINITY, .highest = -INFINITY};
    }
    return EE_OK;
}

void ee_tally_free(ee_tally *tally) {
    free(tally->counts);
    free(tally->figures);
}

void ee_tally_add(ee_tally *tally, size_t cell, const double *row, bool failed, bool seen) {
    const size_t columns = tally->protocol->column_count;
    tally->counts[cell].failures += failed;
    tally->counts[cell].seen += seen;
    for (size_t i = 0; i < columns; i++) {
        ee_figures *figures = &tally->figures[cell * columns + i];
        figures->total += failed && isnan(row[i]) ? 0 : row[i];
        if (!failed) {
            figures->scored_total += row[i];
            figures->lowest = row[i] < figures->lowest ? row[i] : figures->lowest;
            figures->highest = row[i] > figures->highest ? row[i] : figures->highest;
        }
    }
}

const ee_figures *ee_tally_at(const ee_tally *tally, size_t cell, size_t column) {
    return &tally->figures[cell * tally->protocol->column_count + column];
}
