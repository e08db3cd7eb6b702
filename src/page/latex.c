#include "page/formats.h"

enum {
    UNBROKEN_WIDTH = 64, /* a name or a hash; a column with a longer text is set as paragraphs */
    WRAPPED_WIDTH = 40,
    SMALL_LINES = 44, /* a table with more is set in smaller type */
    LINES_A_FLOAT = 61,
    /* The widest tables, in points, that shrink little in one column and across two. */
    COLUMN_WIDTH = 265,
    TEXT_WIDTH = 580
};

static const char PREAMBLE[] =
    "% Written by echoexam report. Needs \\usepackage{booktabs,graphicx}.\n"
    "% pdfLaTeX prints a character that it lacks as its code point.\n"
    "\\providecommand{\\echoexamchar}[1]{\\ifdefined\\Umathcode\\symbol{\"#1}\\else[U+#1]\\fi}\n";

static const char *spelling(uint32_t point) {
    static const struct {
        uint32_t point;
        const char *text;
    } spellings[] = {
        {'\\', "\\textbackslash{}"},
        {'^', "\\textasciicircum{}"},
        {'~', "\\textasciitilde{}"},
        {'<', "\\textless{}"},
        {'>', "\\textgreater{}"},
        {'|', "\\textbar{}"},
        {'`', "\\textasciigrave{}"},
        {'"', "\\texttt{\\char34}"},
        {'\n', " "},
        {0xb7, "$\\cdot$"},
        {0xd7, "$\\times$"},
        {0x2013, "{--}"},
        {0x2026, "\\dots{}"},
        {0x2212, "$-$"},
        {0x221e, "$\\infty$"},
    };
    for (size_t i = 0; i < EE_COUNT(spellings); i++) {
        if (spellings[i].point == point) {
            return spellings[i].text;
        }
    }
    return NULL;
}

/* The letters of Latin-1 that LaTeX's default font encoding has. */
static bool is_common_letter(uint32_t point) {
    return point >= 0xc0 && point <= 0xff && (point | 0x20) != 0xf0 && (point | 0x20) != 0xfe;
}

static void add_text(ee_buffer *out, const char *text) {
    while (*text) {
        const char *start = text;
        const uint32_t point = ee_utf8_next(&text);
        if (spelling(point)) {
            ee_buffer_text(out, spelling(point));
        } else if (point >= 0x80 && !is_common_letter(point)) {
            ee_buffer_printf(out, "\\echoexamchar{%04X}", point);
        } else if (strchr("#$%&_{}", *start)) {
            ee_buffer_printf(out, "\\%c", *start);
        } else if (strchr("[]*", *start) || (strchr("-',", *start) && *text == *start)) {
            /* Bare, these would be an argument of the \\ before them, or part of a ligature. */
            ee_buffer_printf(out, "{%c}{}", *start);
        } else {
            ee_buffer_add(out, start, (size_t)(text - start));
        }
    }
}

/* LaTeX holds only so many floats that wait for a page. */
static void end_float(ee_buffer *out, const char *name, size_t *floats) {
    ee_buffer_printf(out, "\\end{%s}\n%s", name, ++*floats % 16 ? "" : "\\clearpage\n");
}

/* Made of its caption, so that it stays when other floats come or go. A repeated one is numbered.
 */
static void add_label(ee_buffer *out, const char *prefix, const ee_page *page,
                      const ee_item *item) {
    const ee_path slug = ee_slug(ee_item_text(page, item, 0), '-');
    int number = 1;
    for (const ee_item *other = ee_page_first(page); other < item; other++) {
        number += other->kind == item->kind &&
                  strcmp(ee_slug(ee_item_text(page, other, 0), '-').text, slug.text) == 0;
    }
    ee_buffer_printf(out, number > 1 ? "\\label{%s:%s:%d}\n" : "\\label{%s:%s}\n", prefix,
                     slug.text, number);
}

/* The part of a table that one float holds: the first column, and those from `first` to `end`. */
typedef struct table_part {
    const ee_page *page;
    const ee_item *table;
    ee_columns columns;
    size_t first, end;
    bool tall;
    double width; /* in points, roughly */
} table_part;

static size_t next_column(const table_part *part, size_t column) {
    return column ? column + 1 : part->first;
}

/* Roughly. */
static size_t lines_of(const table_part *part, const ee_item *row) {
    size_t longest = 0;
    for (size_t i = 0; i < part->columns.count; i++) {
        const size_t length = strlen(ee_item_text(part->page, ee_table_cell(row, i), 0));
        if (part->columns.longest[i] > UNBROKEN_WIDTH && length > longest) {
            longest = length;
        }
    }
    return 1 + longest / WRAPPED_WIDTH;
}

static double column_width(const table_part *part, size_t column) {
    const size_t longest = part->columns.longest[column];
    const double text = (double)(longest > UNBROKEN_WIDTH ? WRAPPED_WIDTH : longest);
    return 12 + (part->tall ? 3.7 : 4.4) * text +
           3.4 * (double)part->columns.longest_interval[column];
}

/* Intervals have a column of their own, so that the values stand in line. */
static void write_row(ee_buffer *out, const table_part *part, const ee_item *row, bool head) {
    for (size_t i = 0; i < part->end; i = next_column(part, i)) {
        const ee_item *cell = ee_table_cell(row, i);
        const bool paired = part->columns.longest_interval[i] > 0;
        ee_buffer_text(out, i ? " & " : "");
        ee_buffer_text(out, paired && head ? "\\multicolumn{2}{c}{" : "");
        add_text(out, ee_item_text(part->page, cell, 0));
        if (paired) {
            ee_buffer_text(out, head ? "" : " & {\\scriptsize{}");
            add_text(out, ee_item_text(part->page, cell, 1));
            ee_buffer_text(out, "}");
        }
    }
    ee_buffer_text(out, " \\tabularnewline\n");
}

static void write_columns(ee_buffer *out, const table_part *part) {
    for (size_t i = 0; i < part->end; i = next_column(part, i)) {
        if (part->columns.longest[i] > UNBROKEN_WIDTH) {
            ee_buffer_text(out, "p{20em}");
        } else {
            ee_buffer_text(out, part->columns.numeric[i] ? "r" : "l");
        }
        ee_buffer_text(out, part->columns.longest_interval[i] ? "@{\\ }l" : "");
    }
}

/* Writes the head and as many rows as fit on a page, and gives the first that is left. */
static const ee_item *write_float(ee_buffer *out, const table_part *part, const ee_item *row,
                                  size_t *floats) {
    const ee_item *head = ee_table_next_row(part->table);
    const bool wide = part->width > COLUMN_WIDTH;
    ee_buffer_text(out, wide ? "\n\\begin{table*}[!tp]" : "\n\\begin{table}[!htbp]");
    ee_buffer_text(out, "\n\\centering\\small\n\\caption{");
    ee_table_caption(out, part->page, part->table, add_text);
    if (row == ee_table_next_row(head) && part->first == 1) {
        ee_buffer_text(out, "}\n");
        add_label(out, "tab", part->page, part->table);
    } else {
        ee_buffer_text(out, " (continued)}\n");
    }
    ee_buffer_text(out, part->tall ? "\\smallskip\\scriptsize\n" : "\\smallskip\n");
    ee_buffer_text(out, "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
                        "\\begin{tabular}{");
    write_columns(out, part);
    ee_buffer_text(out, "}\n\\toprule\n");
    write_row(out, part, head, true);
    ee_buffer_text(out, "\\midrule\n");
    for (size_t lines = 1; row && lines < LINES_A_FLOAT; row = ee_table_next_row(row)) {
        write_row(out, part, row, false);
        lines += lines_of(part, row);
    }
    ee_buffer_text(out, "\\bottomrule\n\\end{tabular}}\n");
    if (!row && ee_item_next(part->table)->kind == EE_ITEM_NOTE) {
        ee_buffer_text(out, "\\par\\smallskip{\\footnotesize{}");
        add_text(out, ee_item_text(part->page, ee_item_next(part->table), 0));
        ee_buffer_text(out, "\\par}\n");
    }
    end_float(out, wide ? "table*" : "table", floats);
    return row;
}

static void write_table(ee_buffer *out, const ee_page *page, const ee_item *table, size_t *floats) {
    table_part part = {page, table, ee_table_columns(page, table), .end = 1};
    const ee_item *body = ee_table_next_row(ee_table_next_row(table));
    size_t lines = 0;
    for (const ee_item *row = body; row; row = ee_table_next_row(row)) {
        lines += lines_of(&part, row);
    }
    part.tall = lines > SMALL_LINES;
    do {
        part.first = part.end;
        part.width = column_width(&part, 0);
        /* Only columns of estimates can be read apart from their neighbours. */
        while (part.end < part.columns.count &&
               (part.end == part.first || !part.columns.longest_interval[part.end] ||
                part.width + column_width(&part, part.end) <= TEXT_WIDTH)) {
            part.width += column_width(&part, part.end++);
        }
        for (const ee_item *row = body; row;) {
            row = write_float(out, &part, row, floats);
        }
    } while (part.end < part.columns.count);
}

void ee_latex_write(ee_buffer *out, const ee_page *page) {
    size_t floats = 0;
    ee_buffer_text(out, PREAMBLE);
    for (const ee_item *item = ee_page_first(page); item->kind != EE_ITEM_END; item++) {
        if (item->kind == EE_ITEM_VERDICT) {
            ee_buffer_printf(out, "\n\\noindent\\textbf{Verdict: %s.} %s\n",
                             ee_item_text(page, item, 1), ee_item_text(page, item, 2));
        } else if (item->kind == EE_ITEM_TAG) {
            ee_buffer_text(out, "(");
            add_text(out, ee_item_text(page, item, 0));
            ee_buffer_text(out, item->texts[1] ? ": " : "");
            add_text(out, ee_item_text(page, item, 1));
            ee_buffer_text(out, ")\n");
        } else if (item->kind == EE_ITEM_TABLE && ee_table_next_row(item)) {
            write_table(out, page, item, &floats);
        }
    }
}

void ee_latex_figures_write(ee_buffer *out, const ee_page *page) {
    size_t floats = 0;
    ee_buffer_text(out, PREAMBLE);
    ee_buffer_text(out,
                   "% Define this first if the folder \"figures\" is not beside your document.\n"
                   "\\providecommand{\\echoexamfigures}{figures}\n");
    for (const ee_item *item = ee_page_first(page); item->kind != EE_ITEM_END; item++) {
        if (item->kind != EE_ITEM_CHART) {
            continue;
        }
        ee_buffer_printf(
            out,
            "\n\\begin{figure}[!htbp]\n\\centering\n\\includegraphics[width=\\linewidth,"
            "height=.85\\textheight,keepaspectratio]{\\echoexamfigures/%s.pdf}\n"
            "\\caption{",
            ee_chart_file(page, item, (int)floats + 1).text);
        ee_table_caption(out, page, item, add_text);
        ee_buffer_text(out, "}\n");
        add_label(out, "fig", page, item);
        end_float(out, "figure", &floats);
    }
}
