/* What a view may put on a result's page: text, tables and charts, never markup. The same calls
 * give the HTML page, the terminal's summary, the Markdown and LaTeX tables and the SVG figures,
 * and each of those escapes all text, so a view passes names and agents' output as they are.
 *
 * The audit draws the page again and compares bytes. So a view reads only stored evidence, and
 * calls nothing of libm but exact functions such as fabs, fmin, floor and sqrt.
 *
 * No call can fail: a lack of memory sticks until the page is written. What goes past a limit is
 * left out, and the page says so. */
#ifndef EE_PAGE_PAGE_H
#define EE_PAGE_PAGE_H

#include "base/text.h"
#include "stats/aggregates.h"

enum {
    EE_PAGE_TEXT_LIMIT = 4000,  /* bytes of one text */
    EE_PAGE_ROW_LIMIT = 200,    /* of a table */
    EE_PAGE_SERIES_LIMIT = 12,  /* of a chart */
    EE_PAGE_MARK_LIMIT = 1500,  /* points, bars and shapes of a chart */
    EE_PAGE_ITEM_LIMIT = 12000, /* cells, marks and all else of one section */
};

typedef struct ee_page ee_page;

/* Starts a part of the page with an entry in its contents. A study's view starts with one. */
EE_PRINTF(2, 3) void ee_page_section(ee_page *page, const char *format, ...);
EE_PRINTF(2, 3) void ee_page_heading(ee_page *page, const char *format, ...);
EE_PRINTF(2, 3) void ee_page_text(ee_page *page, const char *format, ...);
/* What follows is left out of the terminal's summary, or is in it again. */
void ee_page_detail(ee_page *page, bool detail);
/* Small print. */
EE_PRINTF(2, 3) void ee_page_note(ee_page *page, const char *format, ...);
/* One point of a list. */
EE_PRINTF(2, 3) void ee_page_bullet(ee_page *page, const char *format, ...);
/* Lines in a fixed width. */
EE_PRINTF(2, 3) void ee_page_code(ee_page *page, const char *format, ...);
/* A large figure over a small label. Neighbours stand side by side. */
EE_PRINTF(3, 4) void ee_page_fact(ee_page *page, const char *label, const char *format, ...);
/* A fact such as "3 worlds". */
void ee_page_count(ee_page *page, const char *singular, double count);

/* A table: its caption, then rows of cells. The first row is the head. */
typedef enum ee_cell_style {
    EE_CELL_TEXT,
    EE_CELL_NUMBER, /* set to the right; so is the head of its column */
    EE_CELL_GOOD,   /* a word or two, such as "pass" */
    EE_CELL_BAD,
    EE_CELL_CODE
} ee_cell_style;

EE_PRINTF(2, 3) void ee_page_table(ee_page *page, const char *format, ...);
void ee_page_row(ee_page *page);
/* A whole row of plain cells. NULL ends them. */
void ee_page_head(ee_page *page, const char *const *labels);
EE_PRINTF(3, 4) void ee_page_cell(ee_page *page, ee_cell_style style, const char *format, ...);
/* A cell with ee_figure(value). */
void ee_page_number(ee_page *page, double value);

/* A number for a reader: "36,000", "0.1235", or a dash for NaN. */
typedef struct ee_figure_text {
    char text[40];
} ee_figure_text;
ee_figure_text ee_figure(double value);

/* Gives the numbers of a table or chart the same decimals. Starts zeroed. */
typedef struct ee_digits {
    double smallest, largest; /* of the rows' sizes */
    int exact;                /* with so many decimals, no number is rounded */
} ee_digits;
/* Takes in one row, whose numbers are on one scale. */
void ee_digits_take(ee_digits *digits, const ee_estimate *row, size_t count);
ee_figure_text ee_figure_with(const ee_digits *digits, double value);
/* "(0.44 to 0.56)", or nothing if an end is NaN. */
ee_phrase ee_interval_with(const ee_digits *digits, const ee_estimate *estimate);
/* A cell with a value and its interval. */
void ee_page_estimate(ee_page *page, const ee_digits *digits, const ee_estimate *estimate);

/* A chart is as wide as a phone, and neighbours stand side by side. Its axes fit its marks. */
typedef enum ee_chart_kind {
    EE_CHART_LINES,  /* points, joined within each series */
    EE_CHART_STEPS,  /* the same, but y holds until the next x */
    EE_CHART_DOTS,   /* points alone */
    EE_CHART_BARS,   /* one row for each label; bars that follow with the same label are stacked */
    EE_CHART_RANGES, /* one row for each range */
    EE_CHART_PLAN    /* boxes, discs and joined points, to scale with y upwards, and no axes */
} ee_chart_kind;

/* The labels may be NULL. Bars and ranges lie along x. */
void ee_page_chart(ee_page *page, ee_chart_kind kind, const char *title, const char *x_label,
                   const char *y_label);
/* Right after ee_page_chart: its axis of values takes in these two, if they differ. */
void ee_page_span(ee_page *page, double low, double high);
/* Names and colours the marks that follow. An arm's name has the arm's colour throughout the page,
 * and so has a row that is labelled with it in a chart without series. */
void ee_page_series(ee_page *page, const char *name);
/* A mark with a NaN is left out. */
void ee_page_point(ee_page *page, double x, double y);
/* A point of a line, with a band from low to high around it. */
void ee_page_spread(ee_page *page, double x, double y, double low, double high);
void ee_page_bar(ee_page *page, const char *label, double value);
/* An infinite end runs to the edge. */
void ee_page_range(ee_page *page, const char *label, double value, double low, double high);
/* A dashed line at a value, such as a threshold or a ceiling. The label may be "". */
void ee_page_level(ee_page *page, const char *label, double value);
/* Shades the values from low to high, in a chart of points. */
void ee_page_band(ee_page *page, const char *label, double low, double high);
/* Before any series, it is a faint ground. */
void ee_page_box(ee_page *page, double left, double bottom, double right, double top);
void ee_page_disc(ee_page *page, double x, double y, double radius);

#endif
