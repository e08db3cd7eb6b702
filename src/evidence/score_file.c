#include "evidence/score_file.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Columns that only stand in for others. */
enum {
    SEED = EE_SCORE_FAILURE + 1,
    RUN
};

enum {
    CODE_LIMIT = 40
};

static const char ONLY_WORLD[] = "world";
static const char CURE[] = "name the right one, as with --column return=HEADING or in \"columns\"";

const ee_field ee_score_column_fields[] = {
    {"arm", EE_FIELD_TEXT},       {"world", EE_FIELD_TEXT},
    {"replicate", EE_FIELD_TEXT}, {"block", EE_FIELD_TEXT},
    {"episode", EE_FIELD_TEXT},   {"return", EE_FIELD_TEXT},
    {"failure", EE_FIELD_TEXT},   {0},
};

const char ee_world_headings[] =
    " env env_id env_name environment environment_name game game_name task task_name ";

/* Weights & Biases has a run's "State" where we have its failure. */
static const char *failure_code(const char *text) {
    static const char *const none[] = {"",    "0",        "false",    "no",        "none",
                                       "nan", "finished", "complete", "completed", "done"};
    for (size_t i = 0; i < EE_COUNT(none); i++) {
        if (strcasecmp(text, none[i]) == 0) {
            return "";
        }
    }
    const size_t size = strspn(text, "abcdefghijklmnopqrstuvwxyz_");
    return size <= CODE_LIMIT && !text[size] ? text : "failed";
}

static int compare_runs(const ee_sheet_row *a, const ee_sheet_row *b) {
    int order = 0;
    for (size_t i = 0; !order && i <= EE_SCORE_EPISODE; i++) {
        order = strverscmp(a->cells[i], b->cells[i]);
    }
    return order;
}

static int compare_rows(const void *first, const void *second) {
    const ee_sheet_row *a = first, *b = second;
    const int order = compare_runs(a, b);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static ee_phrase name_run(const ee_sheet_row *row) {
    const char *const *cells = row->cells;
    const char *world = cells[EE_SCORE_WORLD] == ONLY_WORLD ? "" : cells[EE_SCORE_WORLD];
    return ee_phrase_of("the run%s%.64s%s%s%s%s", cells[EE_SCORE_REPLICATE][0] ? " " : "",
                        cells[EE_SCORE_REPLICATE], cells[EE_SCORE_ARM][0] ? " of " : "",
                        cells[EE_SCORE_ARM], world[0] ? " in " : "", world);
}

static ee_status check_name(const ee_sheet *sheet, const ee_sheet_row *row, size_t column) {
    if (!sheet->has[column]) {
        return EE_OK;
    }
    if (!row->cells[column][0]) {
        return ee_fail(EE_BAD_INPUT, "bad_name",
                       "this row names no %s; fill that in, or remove a note or a total",
                       ee_score_column_fields[column].key);
    }
    const ee_status status = ee_name_check(row->cells[column]);
    if (status != EE_OK) {
        ee_error_append(", and save the file in UTF-8");
    }
    return status;
}

static ee_status check_row(const ee_sheet *sheet, const ee_sheet_row *row) {
    EE_TRY(check_name(sheet, row, EE_SCORE_ARM));
    EE_TRY(check_name(sheet, row, EE_SCORE_WORLD));
    if (row == sheet->rows || compare_runs(row - 1, row) != 0) {
        return EE_OK;
    }
    if (sheet->has[EE_SCORE_EPISODE]) {
        return ee_fail(EE_BAD_INPUT, "run_repeated",
                       "episode %.64s of %s is on line %zu too; remove one",
                       row->cells[EE_SCORE_EPISODE], name_run(row).text, row[-1].line);
    }
    return ee_fail(EE_BAD_INPUT, "run_repeated",
                   "%s is on line %zu too; remove one. If a column tells the rows apart, name it, "
                   "as with --column episode=HEADING, or replicate=, world= or arm=. Of a "
                   "learning curve, keep only the step that you compare",
                   name_run(row).text, row[-1].line);
}

/* Beside blocks and episodes, as in episodes.csv, a seed is the world's and names no run. */
static size_t column_of_runs(const ee_sheet *sheet) {
    if (sheet->has[EE_SCORE_REPLICATE]) {
        return EE_SCORE_REPLICATE;
    }
    const bool seeds_worlds = sheet->has[EE_SCORE_BLOCK] && sheet->has[EE_SCORE_EPISODE];
    return sheet->has[SEED] && !seeds_worlds ? SEED : RUN;
}

ee_status ee_score_file_parse(ee_sheet *sheet, const json_t *columns) {
    ee_sheet_column known[] = {
        {"arm", " algorithm algo alg method agent model exp_name "},
        {"world", ee_world_headings},
        {"replicate", ""},
        {"block", ""},
        {"episode", ""},
        {"return",
         " score reward returns mean_return mean_reward mean_score final_return final_score "
         "episode_return episode_reward episodic_return total_reward eval_return ep_rew_mean ",
         .number = true},
        {"failure", " state "},
        {"seed", " random_seed training_seed "},
        {"run", " run_id trial "},
        {0},
    };
    for (size_t i = 0; ee_score_column_fields[i].key; i++) {
        known[i].given = ee_json_text(columns, known[i].name, NULL);
    }
    if (known[EE_SCORE_REPLICATE].given) {
        known[SEED].name = NULL;
    }
    const ee_status status = ee_sheet_parse(sheet, known, CURE);
    if (status != EE_OK && strcmp(ee_last_error()->code, "column_missing") == 0) {
        ee_error_append(". A row holds one score, so melt a table that has a column for each arm, "
                        "world or run");
    }
    EE_TRY(status);
    const size_t runs = column_of_runs(sheet);
    for (ee_sheet_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        row->cells[EE_SCORE_REPLICATE] = row->cells[runs];
        row->cells[EE_SCORE_FAILURE] = failure_code(row->cells[EE_SCORE_FAILURE]);
        if (!sheet->has[EE_SCORE_WORLD]) {
            row->cells[EE_SCORE_WORLD] = ONLY_WORLD;
        }
    }
    qsort(sheet->rows, sheet->count, sizeof *sheet->rows, compare_rows);
    for (const ee_sheet_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        EE_TRY(ee_sheet_blame(sheet, row->line, check_row(sheet, row)));
    }
    return EE_OK;
}

ee_status ee_score_file_read(ee_sheet *out, const char *path, const json_t *columns) {
    out->name = ee_path_of("%s", path);
    EE_TRY(ee_file_read(&out->text, path, EE_SHEET_SIZE_LIMIT));
    return ee_score_file_parse(out, columns);
}

/* How many rows sort before `name`, or with `through` also equal it. */
static size_t count_before(ee_score_rows rows, size_t column, const char *name, bool through) {
    size_t low = 0;
    for (size_t high = rows.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (strverscmp(rows.first[middle].cells[column], name) < (int)through) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

ee_score_rows ee_score_rows_next(ee_score_rows *rest, ee_score_column column) {
    ee_score_rows front = {rest->first};
    if (rest->count) {
        front.count = count_before(*rest, column, rest->first->cells[column], true);
    }
    *rest = (ee_score_rows){rest->first + front.count, rest->count - front.count};
    return front;
}

static ee_score_rows find_rows(ee_score_rows rows, size_t column, const char *name) {
    const size_t before = count_before(rows, column, name, false);
    return (ee_score_rows){rows.first + before, count_before(rows, column, name, true) - before};
}

ee_score_rows ee_score_rows_named(const ee_sheet *sheet, ee_score_rows rows, ee_score_column column,
                                  const char *name) {
    return sheet->has[column] ? find_rows(rows, column, name) : rows;
}

ee_score_rows ee_score_rows_at(ee_score_rows rows, ee_score_column column, size_t index) {
    while (index--) {
        ee_score_rows_next(&rows, column);
    }
    return ee_score_rows_next(&rows, column);
}

size_t ee_score_rows_kinds(ee_score_rows rows, ee_score_column column) {
    size_t count = 0;
    while (ee_score_rows_next(&rows, column).count) {
        count++;
    }
    return count;
}

static ee_status find_arm(ee_score_rows *out, const ee_sheet *sheet, const char *arm) {
    ee_score_rows rest = {sheet->rows, sheet->count};
    *out = ee_score_rows_named(sheet, rest, EE_SCORE_ARM, arm);
    if (out->count) {
        return EE_OK;
    }
    ee_nearest nearest = {.word = arm};
    while (rest.count) {
        ee_nearest_offer(&nearest,
                         ee_score_rows_next(&rest, EE_SCORE_ARM).first->cells[EE_SCORE_ARM]);
    }
    ee_error_unknown("arm", &nearest);
    ee_error_prefix("%s: ", sheet->name.text);
    return EE_BAD_INPUT;
}

ee_status ee_score_file_worlds(json_t *worlds, const ee_sheet *sheet, const char *arm) {
    ee_score_rows rest;
    EE_TRY(find_arm(&rest, sheet, arm));
    while (rest.count) {
        const char *name = ee_score_rows_next(&rest, EE_SCORE_WORLD).first->cells[EE_SCORE_WORLD];
        EE_TRY(ee_json_set(worlds, name, json_object()));
    }
    return EE_OK;
}

static void agree(size_t *shared, size_t own) {
    *shared = *shared == SIZE_MAX || *shared == own ? own : 0;
}

static ee_status check_scored(const ee_sheet_row *row, const ee_score_shape *shape) {
    if (shape->labelled && !row->cells[EE_SCORE_REPLICATE][0]) {
        return ee_fail(EE_BAD_INPUT, "run_missing",
                       "%s has no replicate or seed, and others have one; fill it in",
                       name_run(row).text);
    }
    if (isnan(row->numbers[0]) && !row->cells[EE_SCORE_FAILURE][0]) {
        return ee_fail(EE_BAD_INPUT, "run_missing",
                       "%s has no score; fill it in, or say in a column \"failure\" that it failed",
                       name_run(row).text);
    }
    return EE_OK;
}

static ee_status measure_world(ee_score_shape *shape, const ee_sheet *sheet, ee_score_rows rest) {
    for (const ee_sheet_row *row = rest.first; row < rest.first + rest.count; row++) {
        EE_TRY(ee_sheet_blame(sheet, row->line, check_scored(row, shape)));
    }
    while (rest.count) {
        ee_score_rows run = ee_score_rows_next(&rest, EE_SCORE_REPLICATE);
        agree(&shape->blocks, ee_score_rows_kinds(run, EE_SCORE_BLOCK));
        while (run.count) {
            agree(&shape->episodes, ee_score_rows_next(&run, EE_SCORE_BLOCK).count);
        }
    }
    return EE_OK;
}

/* Names a run that `full` has and `rows` lack. */
static ee_status refuse_missing(const ee_sheet *sheet, const char *arm, const char *world,
                                ee_score_rows rows, ee_score_rows full) {
    if (!rows.count || !full.first) {
        return ee_fail(EE_BAD_INPUT, "run_missing",
                       "%s has no run of %s in %s; add its runs, or leave that world out",
                       sheet->name.text, arm, world);
    }
    const size_t due = ee_score_rows_kinds(full, EE_SCORE_REPLICATE);
    const ee_sheet_row *row = full.first;
    while (find_rows(rows, EE_SCORE_REPLICATE, row->cells[EE_SCORE_REPLICATE]).count) {
        row++;
    }
    return ee_fail(EE_BAD_INPUT, "run_missing",
                   "%s lacks the run %.64s of %s in %s, which has %zu of the %zu runs that %s has; "
                   "add it, or if it failed, a row that says so in a column \"failure\"",
                   sheet->name.text, row->cells[EE_SCORE_REPLICATE], arm, world,
                   ee_score_rows_kinds(rows, EE_SCORE_REPLICATE), due, row->cells[EE_SCORE_WORLD]);
}

ee_status ee_score_file_shape(ee_score_shape *out, const ee_sheet *sheet, const char *arm,
                              const json_t *worlds) {
    ee_score_rows own, full = {0};
    EE_TRY(find_arm(&own, sheet, arm));
    if (!sheet->has[EE_SCORE_WORLD] && json_object_size(worlds) > 1) {
        return ee_fail(EE_BAD_INPUT, "column_missing", "%s has no column \"world\"; %s",
                       sheet->name.text, CURE);
    }
    *out = (ee_score_shape){.blocks = SIZE_MAX, .episodes = SIZE_MAX};
    const char *world;
    json_t *entry;
    json_object_foreach ((json_t *)worlds, world, entry) {
        const ee_score_rows rows = ee_score_rows_named(sheet, own, EE_SCORE_WORLD, world);
        const size_t runs = ee_score_rows_kinds(rows, EE_SCORE_REPLICATE);
        out->labelled |= runs && rows.first[rows.count - 1].cells[EE_SCORE_REPLICATE][0];
        if (runs > out->runs) {
            out->runs = runs;
            full = rows;
        }
    }
    json_object_foreach ((json_t *)worlds, world, entry) {
        const ee_score_rows rows = ee_score_rows_named(sheet, own, EE_SCORE_WORLD, world);
        if (!rows.count || ee_score_rows_kinds(rows, EE_SCORE_REPLICATE) < out->runs) {
            return refuse_missing(sheet, arm, world, rows, full);
        }
        EE_TRY(measure_world(out, sheet, rows));
    }
    return EE_OK;
}
