/* Named columns of a CSV file, as programs and spreadsheets save it: with commas, semicolons or
 * tabs, a title above the header, empty rows, and a decimal point or comma. */
#ifndef EE_BASE_SHEET_H
#define EE_BASE_SHEET_H

#include "base/files.h"

enum {
    EE_SHEET_COLUMN_LIMIT = 9,
    EE_SHEET_ROW_LIMIT = 2000000,
    EE_SHEET_SIZE_LIMIT = 64 << 20
};

/* A row with no name ends a table. Case counts for nothing in a heading, a space or hyphen is an
 * underscore, and "eval/score" is one of the usual names if "score" is. */
typedef struct ee_sheet_column {
    const char *name;
    const char *usual; /* other names, with a space before and after each */
    bool number;       /* at most two are, and the file must have those */
    const char *given; /* the one heading that will do, or NULL */
} ee_sheet_column;

typedef struct ee_sheet_row {
    size_t line;
    const char *cells[EE_SHEET_COLUMN_LIMIT]; /* trimmed; empty in a column that the file lacks */
    double numbers[2];                        /* NaN for an empty cell, "NaN" and the like */
} ee_sheet_row;

/* Starts zeroed. */
typedef struct ee_sheet {
    ee_path name;
    bool has[EE_SHEET_COLUMN_LIMIT];
    ee_sheet_row *rows;
    size_t count;
    ee_buffer text, storage;
} ee_sheet;

/* Takes the bytes in `text` and the `name` for errors, or reads both from a path. `cure` says how
 * to name a column that is missing or ambiguous. A file with no row is refused. */
ee_status ee_sheet_parse(ee_sheet *sheet, const ee_sheet_column *columns, const char *cure);
ee_status ee_sheet_read(ee_sheet *out, const char *path, const ee_sheet_column *columns,
                        const char *cure);
void ee_sheet_free(ee_sheet *sheet);

/* Yields `status`. If it is a failure, names the file and the line in the error. */
ee_status ee_sheet_blame(const ee_sheet *sheet, size_t line, ee_status status);

#endif
