#include "base/sheet.h"

#include "base/c_locale.h"
#include "base/numerals.h"
#include "base/text.h"

#include <math.h>

enum {
    TITLE_ROWS = 50,
    HEAD_SIZE = 1 << 20,
    HEADING_LIMIT = 200
};

/* Splits text into cells in place. */
typedef struct cursor {
    char *at;
    char delimiter;
    size_t line;
    bool ended_row, unclosed;
} cursor;

static size_t blank_size(const char *text) {
    if (strncmp(text, "\xc2\xa0", 2) == 0) {
        return 2;
    }
    return *text == ' ' || *text == '\t';
}

static char *trim(char *text) {
    while (blank_size(text)) {
        text += blank_size(text);
    }
    char *end = text;
    for (char *at = text; *at;) {
        const size_t blank = blank_size(at);
        at += blank ? blank : 1;
        end = blank ? end : at;
    }
    *end = '\0';
    return text;
}

static char *copy_quoted(cursor *self, char *to) {
    for (self->at++; *self->at; self->at++) {
        if (*self->at == '"' && *++self->at != '"') {
            return to;
        }
        self->line += *self->at == '\n';
        *to++ = *self->at;
    }
    self->unclosed = true;
    return to;
}

static const char *next_cell(cursor *self) {
    self->at += strspn(self->at, " ");
    char *const cell = self->at;
    char *to = *cell == '"' ? copy_quoted(self, cell) : cell;
    while (*self->at && *self->at != self->delimiter && *self->at != '\n' && *self->at != '\r') {
        *to++ = *self->at++;
    }
    self->ended_row = *self->at != self->delimiter;
    self->line += self->ended_row;
    self->at += strncmp(self->at, "\r\n", 2) == 0 ? 2 : *self->at != '\0';
    *to = '\0';
    return trim(cell);
}

typedef enum match {
    MATCH_NONE,
    MATCH_USUAL,
    MATCH_OWN
} match;

static match match_heading(const ee_sheet_column *column, const char *heading) {
    if (column->given || !heading[0]) {
        return column->given && strcmp(heading, column->given) == 0 ? MATCH_OWN : MATCH_NONE;
    }
    char plain[HEADING_LIMIT] = "";
    size_t last = 0;
    for (size_t i = 0; heading[i] && i + 1 < sizeof plain; i++) {
        plain[i] = (char)(heading[i] >= 'A' && heading[i] <= 'Z' ? heading[i] + 32 : heading[i]);
        plain[i] = (char)(strchr(" -", plain[i]) ? '_' : plain[i]);
        last = strchr("/.", plain[i]) ? i + 1 : last;
    }
    if (strcmp(plain, column->name) == 0) {
        return MATCH_OWN;
    }
    char word[HEADING_LIMIT + 2];
    stpcpy(stpcpy(stpcpy(word, " "), plain + last), " ");
    return strcmp(plain + last, column->name) == 0 || strstr(column->usual, word) ? MATCH_USUAL
                                                                                  : MATCH_NONE;
}

/* One row, taken for the header. */
typedef struct header {
    char delimiter;
    size_t offset, line, width, found;
    struct {
        match match;
        size_t place;
        const char *heading, *rival;
    } columns[EE_SHEET_COLUMN_LIMIT];
    ee_phrase headings;
} header;

static header read_header(cursor *from, const char *text, const ee_sheet_column *columns) {
    header self = {from->delimiter, (size_t)(from->at - text), from->line};
    do {
        const char *heading = next_cell(from);
        for (size_t i = 0; columns[i].name; i++) {
            const match fit = match_heading(&columns[i], heading);
            if (fit > self.columns[i].match) {
                self.found += !self.columns[i].match;
                self.columns[i] = (__typeof__(*self.columns)){fit, self.width, heading};
            } else if (fit && fit == self.columns[i].match) {
                self.columns[i].rival = heading;
            }
        }
        if (self.width < 30) {
            self.headings =
                ee_phrase_of("%s%s\"%.60s\"", self.headings.text, self.width ? ", " : "", heading);
        }
        self.width++;
    } while (!from->ended_row);
    return self;
}

/* The first row, under any delimiter, that names the most columns. Only its place is of use. */
static ee_status find_header(header *best, const ee_sheet *sheet, const ee_sheet_column *columns) {
    EE_AUTO(ee_buffer_free) ee_buffer head = {0};
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        ee_buffer_resize(&head, 0);
        ee_buffer_add(&head, sheet->text.data,
                      sheet->text.size < HEAD_SIZE ? sheet->text.size : HEAD_SIZE);
        if (!head.data) {
            return ee_fail_memory();
        }
        cursor from = {head.data, *delimiter, 1};
        from.at += strncmp(from.at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        do {
            const header row = read_header(&from, head.data, columns);
            if (row.found > best->found || (!best->found && row.width > best->width)) {
                *best = row;
            }
        } while (*from.at && from.line <= TITLE_ROWS);
    }
    return EE_OK;
}

static ee_status check_header(const header *self, const ee_sheet_column *columns,
                              const char *cure) {
    for (size_t i = 0; columns[i].name; i++) {
        if (self->columns[i].rival) {
            return ee_fail(EE_BAD_INPUT, "column_ambiguous",
                           "both \"%.60s\" and \"%.60s\" could be the column \"%s\"; %s",
                           self->columns[i].heading, self->columns[i].rival, columns[i].name, cure);
        }
        if (!self->columns[i].match && (columns[i].number || columns[i].given)) {
            return ee_fail(EE_BAD_INPUT, "column_missing", "there is no column \"%s\" among %s; %s",
                           columns[i].given ? columns[i].given : columns[i].name,
                           self->headings.text, cure);
        }
    }
    return EE_OK;
}

/* Leaves out an empty row, and the header where joined files repeat it. */
static ee_status read_row(ee_sheet *sheet, cursor *from, const header *head) {
    ee_sheet_row row = {from->line};
    size_t width = 0, filled = 0, headings = 0;
    for (size_t i = 0; i < EE_SHEET_COLUMN_LIMIT; i++) {
        row.cells[i] = "";
    }
    do {
        const char *cell = next_cell(from);
        for (size_t i = 0; i < EE_SHEET_COLUMN_LIMIT; i++) {
            if (sheet->has[i] && head->columns[i].place == width) {
                row.cells[i] = cell;
                headings += strcmp(cell, head->columns[i].heading) == 0;
            }
        }
        width++;
        filled = cell[0] ? width : filled;
    } while (!from->ended_row);
    if (from->unclosed) {
        return ee_fail(EE_BAD_INPUT, "csv_syntax", "a quote opens here and is never closed");
    }
    if (!filled || headings == head->found) {
        return EE_OK;
    }
    size_t needed = 0;
    for (size_t i = 0; i < EE_SHEET_COLUMN_LIMIT; i++) {
        needed = head->columns[i].place > needed ? head->columns[i].place : needed;
    }
    if (filled > head->width || width < needed) {
        return ee_fail(EE_BAD_INPUT, "csv_syntax",
                       "this row has %zu cell%s, and the header has %zu; remove a note or a total, "
                       "and put a cell that holds the delimiter in quotes",
                       width, ee_plural((double)width), head->width);
    }
    if (++sheet->count > EE_SHEET_ROW_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "file_too_large", "there may be %d rows", EE_SHEET_ROW_LIMIT);
    }
    ee_buffer_add(&sheet->storage, &row, sizeof row);
    return ee_buffer_status(&sheet->storage);
}

/* A cell, and its line. */
typedef struct witness {
    const char *text;
    size_t line;
} witness;

static void note(witness *self, bool applies, const char *text, size_t line) {
    if (applies && !self->text) {
        *self = (witness){text, line};
    }
}

/* A file has one decimal mark. Only its numbers, all together, can tell which. */
static ee_status find_decimal_mark(char *out, const ee_sheet *sheet, const ee_sheet_column *columns,
                                   char delimiter) {
    witness point = {0}, comma = {0}, either = {0};
    for (const ee_sheet_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        for (size_t i = 0; columns[i].name; i++) {
            const char *text = row->cells[i];
            if (!columns[i].number || ee_numeral_is_blank(text)) {
                continue;
            }
            const double by_point = ee_numeral_read(text, '.');
            const double by_comma = ee_numeral_read(text, ',');
            if (isnan(by_point) && isnan(by_comma)) {
                return ee_sheet_blame(sheet, row->line,
                                      ee_fail(EE_BAD_INPUT, "not_a_number",
                                              "\"%.60s\" in the column \"%s\" is no finite number; "
                                              "write it with no unit or other text",
                                              text, columns[i].name));
            }
            note(&point, isnan(by_comma), text, row->line);
            note(&comma, isnan(by_point), text, row->line);
            note(&either, by_point != by_comma && (delimiter == ';' || strchr(text, ',')), text,
                 row->line);
        }
    }
    if (point.text && comma.text) {
        return ee_sheet_blame(sheet, comma.line,
                              ee_fail(EE_BAD_INPUT, "number_ambiguous",
                                      "\"%.60s\" has a decimal comma, and \"%.60s\" on line %zu a "
                                      "decimal point; write all numbers in one way",
                                      comma.text, point.text, point.line));
    }
    if (either.text && !point.text && !comma.text) {
        return ee_sheet_blame(sheet, either.line,
                              ee_fail(EE_BAD_INPUT, "number_ambiguous",
                                      "\"%.60s\" may have decimals or thousands; save the numbers "
                                      "with no mark for thousands, or with four decimals",
                                      either.text));
    }
    *out = comma.text ? ',' : '.';
    return EE_OK;
}

static ee_status read_numbers(ee_sheet *sheet, const ee_sheet_column *columns, char delimiter) {
    EE_IN_C_LOCALE;
    char mark = '.';
    EE_TRY(find_decimal_mark(&mark, sheet, columns, delimiter));
    for (ee_sheet_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        for (size_t i = 0, next = 0; columns[i].name; i++) {
            if (columns[i].number) {
                row->numbers[next++] = ee_numeral_read(row->cells[i], mark);
            }
        }
    }
    return EE_OK;
}

ee_status ee_sheet_parse(ee_sheet *sheet, const ee_sheet_column *columns, const char *cure) {
    if (!sheet->text.size) {
        return ee_fail(EE_BAD_INPUT, "csv_syntax", "%s is empty", sheet->name.text);
    }
    if (strlen(sheet->text.data) != sheet->text.size) {
        return ee_fail(EE_BAD_INPUT, "csv_syntax",
                       "%s is UTF-16, a workbook or another binary file; save it as CSV in UTF-8",
                       sheet->name.text);
    }
    header head = {0};
    EE_TRY(find_header(&head, sheet, columns));
    cursor from = {sheet->text.data + head.offset, head.delimiter, head.line};
    head = read_header(&from, sheet->text.data, columns);
    EE_TRY(ee_sheet_blame(sheet, head.line, check_header(&head, columns, cure)));
    for (size_t i = 0; columns[i].name; i++) {
        sheet->has[i] = head.columns[i].match != MATCH_NONE;
    }
    while (*from.at) {
        const size_t line = from.line;
        EE_TRY(ee_sheet_blame(sheet, line, read_row(sheet, &from, &head)));
    }
    if (!sheet->count) {
        return ee_fail(EE_BAD_INPUT, "csv_syntax", "%s has no row below its header",
                       sheet->name.text);
    }
    sheet->rows = (void *)sheet->storage.data;
    return read_numbers(sheet, columns, head.delimiter);
}

ee_status ee_sheet_read(ee_sheet *out, const char *path, const ee_sheet_column *columns,
                        const char *cure) {
    out->name = ee_path_of("%s", path);
    EE_TRY(ee_file_read(&out->text, path, EE_SHEET_SIZE_LIMIT));
    return ee_sheet_parse(out, columns, cure);
}

void ee_sheet_free(ee_sheet *sheet) {
    ee_buffer_free(&sheet->text);
    ee_buffer_free(&sheet->storage);
}

ee_status ee_sheet_blame(const ee_sheet *sheet, size_t line, ee_status status) {
    if (status != EE_OK) {
        ee_error_prefix("%s line %zu: ", sheet->name.text, line);
    }
    return status;
}
