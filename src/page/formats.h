/* An ended page in each format. The caller has chosen the C locale. */
#ifndef EE_PAGE_FORMATS_H
#define EE_PAGE_FORMATS_H

#include "base/files.h"
#include "page/items.h"

/* One file, with no script and no reference to any other. */
void ee_html_write(ee_buffer *out, const ee_page *page);
/* One chart, which serves both within HTML and as a file. */
void ee_svg_write(ee_buffer *out, const ee_page *page, const ee_item *chart);
/* One chart, as wide as a paper's column. */
ee_status ee_pdf_write(ee_buffer *out, const ee_page *page, const ee_item *chart);
/* A float for each chart, which includes the file "figures/" + ee_chart_file + ".pdf". */
void ee_latex_figures_write(ee_buffer *out, const ee_page *page);
/* `number` counts the page's charts from 1. */
ee_path ee_chart_file(const ee_page *page, const ee_item *chart, int number);
/* Small letters, digits, and one of `gap` for any run of other bytes. */
ee_path ee_slug(const char *text, char gap);
/* The verdict and every table. */
void ee_markdown_write(ee_buffer *out, const ee_page *page);
void ee_latex_write(ee_buffer *out, const ee_page *page);

/* The summary, and its last lines alone. The caller escapes control characters when it prints. */
void ee_terminal_write(ee_buffer *out, const ee_page *page);
void ee_terminal_verdict(ee_buffer *out, const ee_page *page);

/* The rest is what the formats share. */

/* Printable text as it may stand in an element or a quoted attribute of HTML or XML. */
void ee_xml_text(ee_buffer *out, const char *text);
/* Reads one character of valid UTF-8, and steps past it. */
uint32_t ee_utf8_next(const char **text);
size_t ee_utf8_length(const char *text);

enum {
    EE_TABLE_COLUMN_LIMIT = 32
};

typedef struct ee_columns {
    size_t count;
    bool numeric[EE_TABLE_COLUMN_LIMIT];
    /* In characters: */
    size_t longest[EE_TABLE_COLUMN_LIMIT], longest_interval[EE_TABLE_COLUMN_LIMIT];
} ee_columns;

/* With the page's label, since a table is copied out alone. */
void ee_table_caption(ee_buffer *out, const ee_page *page, const ee_item *table,
                      void (*add_text)(ee_buffer *out, const char *text));
ee_columns ee_table_columns(const ee_page *page, const ee_item *table);
/* The row after this table or row, or NULL. */
const ee_item *ee_table_next_row(const ee_item *item);
/* An empty cell where the row is too short. */
const ee_item *ee_table_cell(const ee_item *row, size_t column);

#endif
