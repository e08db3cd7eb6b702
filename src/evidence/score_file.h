/* A file of scores that were measured elsewhere. docs/guides/scores.md gives its form. */
#ifndef EE_EVIDENCE_SCORE_FILE_H
#define EE_EVIDENCE_SCORE_FILE_H

#include "base/fields.h"
#include "base/sheet.h"

/* The cells of its sheet's rows, which are sorted by the first five. A row's first number is its
 * return. */
typedef enum ee_score_column {
    EE_SCORE_ARM,
    EE_SCORE_WORLD,
    EE_SCORE_REPLICATE,
    EE_SCORE_BLOCK,
    EE_SCORE_EPISODE,
    EE_SCORE_RETURN,
    EE_SCORE_FAILURE /* made a code, or empty */
} ee_score_column;

/* The keys of `columns`, which maps some of those to the headings that a file has for them. */
extern const ee_field ee_score_column_fields[];
/* The usual headings for a world, as in ee_sheet_column. */
extern const char ee_world_headings[];

/* The sheet has its name and text. Refuses a repeated row (run_repeated). */
ee_status ee_score_file_parse(ee_sheet *sheet, const json_t *columns);
ee_status ee_score_file_read(ee_sheet *out, const char *path, const json_t *columns);

/* Neighbouring rows, which agree in all columns before some one. */
typedef struct ee_score_rows {
    const ee_sheet_row *first;
    size_t count;
} ee_score_rows;

/* Takes off the front of `rest` the rows that agree in that column; none once it is empty. */
ee_score_rows ee_score_rows_next(ee_score_rows *rest, ee_score_column column);
/* Those that have `name` in that column, or all if the file lacks it. */
ee_score_rows ee_score_rows_named(const ee_sheet *sheet, ee_score_rows rows, ee_score_column column,
                                  const char *name);
/* Those with the value that is number `index` in that column. */
ee_score_rows ee_score_rows_at(ee_score_rows rows, ee_score_column column, size_t index);
/* How many different values the column has. */
size_t ee_score_rows_kinds(ee_score_rows rows, ee_score_column column);

/* What an arm's rows amount to, in every world alike. */
typedef struct ee_score_shape {
    size_t runs;
    bool labelled;   /* the runs are training runs; otherwise there is one */
    size_t blocks;   /* of a run; 0 if runs differ in that */
    size_t episodes; /* of a block; likewise */
} ee_score_shape;

/* `worlds` is an object with their names for keys. Refuses an unknown arm, and names a run that
 * has no score or that some world lacks (run_missing). */
ee_status ee_score_file_shape(ee_score_shape *out, const ee_sheet *sheet, const char *arm,
                              const json_t *worlds);
/* Adds the arm's worlds to such an object, each with an empty object. */
ee_status ee_score_file_worlds(json_t *worlds, const ee_sheet *sheet, const char *arm);

#endif
