/* episodes.csv, row by row. Names need no guard against formulas: ee_name_check refuses those. */
#ifndef EE_RESULT_CSV_H
#define EE_RESULT_CSV_H

#include "protocol/protocol.h"

/* A `marked` table has the column "scripted". */
void ee_csv_header(ee_buffer *out, const ee_protocol *protocol, bool marked);

/* What the rows of one cell begin and end with. Starts zeroed. */
typedef struct ee_csv_cell {
    ee_buffer front, back;
    bool seeded; /* imported scores are not */
} ee_csv_cell;

ee_status ee_csv_cell_set(ee_csv_cell *out, const ee_protocol *protocol, const ee_cell *cell,
                          bool marked, bool scripted);
void ee_csv_cell_free(ee_csv_cell *cell);

/* `row` has `count` columns; NaN is left empty. */
void ee_csv_row(ee_buffer *out, const ee_csv_cell *cell, const ee_episode *episode,
                const double *row, size_t count);

#endif
