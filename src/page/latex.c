#include "page/formats.h"

enum {
    UNBROKEN_WIDTH = 64, /* a name or a hash; a column with a longer text is set as paragraphs */
    WRAPPED_WIDTH = 40,
    LINES_A_FLOAT = 44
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

/* Gives the lines that it takes, roughly. */
static size_t write_row(ee_buffer *out, const ee_page *page, const ee_item *row, size_t columns) {
    size_t longest = 0;
    for (size_t i = 0; i < columns; i++) {
        const char *text = ee_item_text(page, ee_table_cell(row, i), 0);
        longest = strlen(text) > longest ? strlen(text) : longest;
        ee_buffer_text(out, i ? " & " : "");
        add_text(out, text);
    }
    ee_buffer_text(out, " \\tabularnewline\n");
    return 1 + longest / WRAPPED_WIDTH;
}

/* Writes the head and as many rows as fit on a page, and gives the first that is left. */
static const ee_item *write_float(ee_buffer *out, const ee_page *page, const ee_item *table,
                                  const ee_item *row) {
    const ee_columns columns = ee_table_columns(page, table);
    const ee_item *head = ee_table_next_row(table);
    ee_buffer_text(out, "\n\\begin{table}[!htbp]\n\\centering\\small\n\\caption{");
    ee_table_caption(out, page, table, add_text);
    ee_buffer_text(out, row == ee_table_next_row(head) ? "}\n" : " (continued)}\n");
    ee_buffer_text(out, "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
                        "\\begin{tabular}{");
    for (size_t i = 0; i < columns.count; i++) {
        ee_buffer_text(out, columns.longest[i] > UNBROKEN_WIDTH ? "p{20em}"
                            : columns.numeric[i]                ? "r"
                                                                : "l");
    }
    ee_buffer_text(out, "}\n\\toprule\n");
    write_row(out, page, head, columns.count);
    ee_buffer_text(out, "\\midrule\n");
    for (size_t lines = 0; row && lines < LINES_A_FLOAT; row = ee_table_next_row(row)) {
        lines += write_row(out, page, row, columns.count);
    }
    ee_buffer_text(out, "\\bottomrule\n\\end{tabular}}\n");
    if (!row && ee_item_next(table)->kind == EE_ITEM_NOTE) {
        ee_buffer_text(out, "\\par\\smallskip{\\footnotesize{}");
        add_text(out, ee_item_text(page, ee_item_next(table), 0));
        ee_buffer_text(out, "\\par}\n");
    }
    ee_buffer_text(out, "\\end{table}\n");
    return row;
}

void ee_latex_write(ee_buffer *out, const ee_page *page) {
    /* LaTeX holds only so many floats that wait for a page. */
    static const size_t waiting_floats = 16;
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
            for (const ee_item *row = ee_table_next_row(ee_table_next_row(item)); row;) {
                row = write_float(out, page, item, row);
                ee_buffer_text(out, ++floats % waiting_floats ? "" : "\\clearpage\n");
            }
        }
    }
}
