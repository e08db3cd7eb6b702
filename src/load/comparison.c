#include "load/comparison.h"

#include "base/text.h"
#include "evidence/score_file.h"
#include "protocol/protocol.h"
#include "stats/stats.h"
#include "worlds/scale.h"

#include <math.h>

typedef struct choice {
    const char *test, *unit, *why;
} choice;

static choice choose_test(const ee_score_shape *ours, const ee_score_shape *theirs, size_t worlds) {
    const bool runs = ours->runs > 1 && theirs->runs > 1;
    if (runs && worlds > 1) {
        return (choice){"stratified", NULL, "each arm has several runs in each of several worlds"};
    }
    if (runs && !ee_permutation_fits(ours->runs, theirs->runs)) {
        return (choice){"stratified", NULL,
                        "the one world has too many runs for the permutation test to count"};
    }
    if (!runs && ours->blocks > 1 && ours->blocks == theirs->blocks) {
        return (choice){"wilcoxon", "block", "an arm has one run, and the file pairs blocks"};
    }
    if (worlds > 1) {
        return (choice){"wilcoxon", "world", "an arm has one run in each world"};
    }
    return (choice){"permutation", NULL, "there is one world"};
}

static ee_status scale_world(json_t *entry, const ee_sheet_row *row) {
    if (json_object_get(entry, "scale")) {
        return ee_fail(EE_BAD_INPUT, "bad_scale", "%s has a second row here; remove one",
                       row->cells[0]);
    }
    if (!(fabs(row->numbers[1] - row->numbers[0]) > 0)) {
        return ee_fail(EE_BAD_INPUT, "bad_scale", "%s needs two different numbers", row->cells[0]);
    }
    return ee_json_set(
        entry, "scale",
        json_pack("[o, o]", ee_json_number(row->numbers[0]), ee_json_number(row->numbers[1])));
}

static ee_status add_scales(json_t *worlds, const char *path) {
    const ee_sheet_column columns[] = {
        {"world", ee_world_headings},
        {"zero", " random random_score min low ", .number = true},
        {"one", " human human_score expert max high ", .number = true},
        {0},
    };
    EE_AUTO(ee_sheet_free) ee_sheet sheet = {0};
    EE_TRY(ee_sheet_read(&sheet, path, columns, "head the columns world, zero and one"));
    for (const ee_sheet_row *row = sheet.rows; row < sheet.rows + sheet.count; row++) {
        json_t *entry = json_object_get(worlds, row->cells[0]);
        if (entry) {
            EE_TRY(ee_sheet_blame(&sheet, row->line, scale_world(entry, row)));
        }
    }
    const char *world;
    json_t *entry;
    json_object_foreach (worlds, world, entry) {
        if (!json_object_get(entry, "scale")) {
            return ee_fail(EE_BAD_INPUT, "bad_scale",
                           "%s has no row with %s in its column \"world\"; add one, spelled as in "
                           "the scores, and save the file in UTF-8",
                           path, world);
        }
    }
    return EE_OK;
}

/* Whether a lower return is the better one, as where the scales fall from zero to one. */
static ee_status find_direction(bool *falls, json_t *worlds, const char *path) {
    const char *examples[2] = {0}; /* that rise, and that fall */
    const char *world;
    json_t *entry;
    json_object_foreach (worlds, world, entry) {
        ee_scale scale;
        if (ee_scale_of(&scale, entry)) {
            examples[scale.one < scale.zero] = world;
        }
    }
    if (examples[0] && examples[1]) {
        return ee_fail(
            EE_BAD_INPUT, "bad_scale",
            "%s makes a higher return better in %s and a lower one in %s, and a test has "
            "one direction; if that is meant, negate the scores and the scale of one kind",
            path, examples[0], examples[1]);
    }
    *falls = examples[1];
    return EE_OK;
}

/* The file's other arms are described beside the two, where they have the same worlds. */
static ee_status add_others(json_t *protocol, const ee_sheet *sheet, json_t *entry, size_t players,
                            size_t blocks) {
    json_t *arms = json_object_get(protocol, "arms");
    const json_t *worlds = json_object_get(protocol, "worlds");
    EE_AUTO(ee_buffer_free) ee_buffer left_out = {0};
    for (ee_score_rows rest = {sheet->rows, sheet->count}; rest.count;) {
        const char *name = ee_score_rows_next(&rest, EE_SCORE_ARM).first->cells[EE_SCORE_ARM];
        ee_score_shape shape;
        if (json_object_get(arms, name)) {
            continue;
        }
        if (ee_score_file_shape(&shape, sheet, name, worlds) == EE_OK && shape.blocks == blocks &&
            players + shape.runs <= EE_PLAYER_LIMIT &&
            (players + shape.runs) * json_object_size(worlds) * blocks <= EE_CELL_LIMIT) {
            players += shape.runs;
            EE_TRY(ee_json_set(arms, name, json_incref(entry)));
        } else if (left_out.size < 1000) {
            ee_buffer_printf(&left_out, "%s%s", left_out.size ? ", " : "", name);
        }
    }
    if (!left_out.size) {
        return EE_OK;
    }
    return ee_json_set(protocol, "limitations",
                       json_pack("[s++]",
                                 "Some of the file's arms lack runs or pass the limits, "
                                 "and are left out: ",
                                 left_out.data, "."));
}

static json_t *protocol_of(const ee_comparison *self, json_t *worlds, json_t *entry, choice test,
                           bool falls) {
    const ee_phrase note =
        ee_phrase_of("The test is %s%s%s, because %s.%s", test.test, test.unit ? " by " : "",
                     test.unit ? test.unit : "", test.why,
                     falls ? " The scales fall, so a lower return is better." : "");
    json_t *requirement =
        json_pack("{s:s, s:s*, s:s, s:s, s:s, s:s}", "test", test.test, "unit", test.unit, "metric",
                  "return", "arm", self->arm, "is", falls ? "less" : "greater", "than", self->than);
    return json_pack("{s:i, s:s++, s:O, s:{s:O, s:O}, s:[{s:s++, s:s, s:[o]}]}", "format", 1,
                     "title", self->arm, " against ", self->than, "worlds", worlds, "arms",
                     self->arm, entry, self->than, entry, "claims", "name", self->arm,
                     " is better than ", self->than, "note", note.text, "require", requirement);
}

ee_status ee_comparison_protocol(json_t **out, const ee_comparison *self) {
    EE_AUTO(ee_sheet_free) ee_sheet sheet = {0};
    EE_TRY(ee_fields_check(self->columns, ee_score_column_fields, NULL));
    EE_TRY(ee_score_file_read(&sheet, self->scores, self->columns));
    if (!sheet.has[EE_SCORE_ARM]) {
        return ee_fail(EE_BAD_INPUT, "column_missing",
                       "%s has no column \"arm\"; name it, as with --column arm=HEADING",
                       self->scores);
    }
    json_auto_t *worlds = json_object();
    ee_score_shape ours, theirs;
    EE_TRY(ee_score_file_worlds(worlds, &sheet, self->arm));
    EE_TRY(ee_score_file_worlds(worlds, &sheet, self->than));
    EE_TRY(ee_score_file_shape(&ours, &sheet, self->arm, worlds));
    EE_TRY(ee_score_file_shape(&theirs, &sheet, self->than, worlds));
    if (json_object_size(worlds) == 1 && ours.runs == 1 && ours.blocks < 2) {
        return ee_fail(EE_BAD_INPUT, "too_few_replicates",
                       "%s has one run of %s in one world, which no test can judge; add runs or "
                       "worlds, or name their column, as with --column replicate=HEADING",
                       self->scores, self->arm);
    }
    bool falls = false;
    if (self->scale) {
        EE_TRY(add_scales(worlds, self->scale));
        EE_TRY(find_direction(&falls, worlds, self->scale));
    }
    const char *slash = strrchr(self->scores, '/');
    json_auto_t *entry =
        json_pack("{s:s, s:O*}", "scores", slash ? slash + 1 : self->scores, "columns",
                  json_object_size(self->columns) ? self->columns : NULL);
    json_auto_t *protocol = protocol_of(
        self, worlds, entry, choose_test(&ours, &theirs, json_object_size(worlds)), falls);
    if (!protocol) {
        return ee_fail(EE_BAD_INPUT, "bad_path", "the name of %s is not UTF-8; rename it",
                       self->scores);
    }
    EE_TRY(add_others(protocol, &sheet, entry, ours.runs + theirs.runs, ours.blocks));
    *out = json_incref(protocol);
    return EE_OK;
}
