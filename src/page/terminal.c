/* The page in brief, for a terminal: no chart, film, paragraph or detail, and the verdict last. */
#include "page/formats.h"

enum {
    TABLE_WIDTH = 100 /* a wider table goes on below */
};

/* On one line, so that a user's text cannot pass for a line of ours. */
static void add_text(ee_buffer *out, const char *text) {
    while (*text) {
        const char *start = text;
        const uint32_t point = ee_utf8_next(&text);
        if (point == '\n' || point == 0x2212) {
            ee_buffer_text(out, point == '\n' ? " " : "-");
        } else {
            ee_buffer_add(out, start, (size_t)(text - start));
        }
    }
}

/* Writes nothing if the item's text is empty. */
static void add_part(ee_buffer *out, const ee_page *page, const char *front, const ee_item *item,
                     size_t which, const char *back) {
    if (item->texts[which]) {
        ee_buffer_text(out, front);
        add_text(out, ee_item_text(page, item, which));
        ee_buffer_text(out, back);
    }
}

static int width_of(const ee_page *page, const ee_item *cell) {
    const size_t interval = cell->detail ? 0 : ee_utf8_length(ee_item_text(page, cell, 1));
    return (int)(ee_utf8_length(ee_item_text(page, cell, 0)) + (interval ? 1 + interval : 0));
}

static void write_table(ee_buffer *out, const ee_page *page, const ee_item *table) {
    const ee_columns columns = ee_table_columns(page, table);
    int widths[EE_TABLE_COLUMN_LIMIT] = {0};
    for (const ee_item *row = table; (row = ee_table_next_row(row));) {
        for (size_t i = 0; i < columns.count; i++) {
            const int width = width_of(page, ee_table_cell(row, i));
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }
    add_part(out, page, "\n", table, 0, ":\n");
    for (size_t first = 1, end = 1; end < columns.count; first = end) {
        for (int used = widths[0]; end < columns.count && (end == first || used < TABLE_WIDTH);) {
            used += 2 + widths[end++];
        }
        for (const ee_item *row = table; (row = ee_table_next_row(row));) {
            int gap = 0;
            for (size_t i = 0; i < end; i = i ? i + 1 : first) {
                const int spare = widths[i] - width_of(page, ee_table_cell(row, i));
                ee_buffer_printf(out, "%*s", gap + 2 + (columns.numeric[i] ? spare : 0), "");
                add_part(out, page, "", ee_table_cell(row, i), 0, "");
                if (!ee_table_cell(row, i)->detail) {
                    add_part(out, page, " ", ee_table_cell(row, i), 1, "");
                }
                gap = columns.numeric[i] ? 0 : spare;
            }
            ee_buffer_text(out, "\n");
        }
    }
}

static void write_claim(ee_buffer *out, const ee_page *page, const ee_item *claim) {
    add_part(out, page, "\nClaim ", claim, 0, ": ");
    add_part(out, page, "", claim, 1, "\n");
    add_part(out, page, "  ", claim, 2, "\n");
    for (const ee_item *part = claim + 1; part->kind == EE_ITEM_FINDING; part++) {
        const char *margin = &"            "[part->values[0] ? 0 : 4];
        ee_buffer_printf(out, "%s%s", margin + 6, part->style == EE_TONE_GOOD ? "yes" : "NO ");
        add_part(out, page, " ", part, 0, "\n");
        add_part(out, page, margin, part, 1, "\n");
        add_part(out, page, margin, part, 2, "\n");
    }
}

static void write_code(ee_buffer *out, const char *text) {
    while (*text) {
        const size_t length = strcspn(text, "\n");
        ee_buffer_printf(out, "  | %.*s\n", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

/* The claims' figures may have left the screen by the time that the verdict comes. */
static void write_recap(ee_buffer *out, const ee_page *page, ee_tone tone, const char *front) {
    const char *back = "";
    for (const ee_item *item = ee_page_first(page); item->kind != EE_ITEM_END; item++) {
        if (item->kind == EE_ITEM_CLAIM && item->style == (int)tone) {
            add_part(out, page, back[0] ? ", " : front, item, 0, "");
            add_part(out, page, "", item, 3, "");
            back = "\n";
        }
    }
    ee_buffer_text(out, back);
}

void ee_terminal_verdict(ee_buffer *out, const ee_page *page) {
    const ee_item *verdict = ee_page_first(page);
    add_part(out, page, "evidence_sha256 ", verdict, 3, "\n");
    for (const ee_item *tag = verdict + 1; tag->kind == EE_ITEM_TAG; tag++) {
        if (tag->style == EE_TAG_WARNING) {
            add_part(out, page, "Warning: ", tag, 1, "\n");
        }
    }
    add_part(out, page, "Verdict: ", verdict, 1, "");
    for (const ee_item *tag = verdict + 1; tag->kind == EE_ITEM_TAG; tag++) {
        if (tag->style != EE_TAG_WARNING) {
            add_part(out, page, tag == verdict + 1 ? " (" : ", ", tag, 0, "");
        }
        if (tag->style == EE_TAG_SETTING) {
            add_part(out, page, " ", tag, 1, "");
        }
    }
    ee_buffer_text(out, ")\n");
}

void ee_terminal_write(ee_buffer *out, const ee_page *page) {
    const ee_item *heading = NULL; /* shown only if a list or lines follow it */
    const ee_item *before = ee_page_first(page);
    add_part(out, page, "Exam: ", before, 0, "\n");
    for (const ee_item *item = before; item->kind != EE_ITEM_END;
         before = item, item = ee_item_next(item)) {
        const ee_item_kind kind = item->detail ? EE_ITEM_TEXT : item->kind;
        if (heading && (kind == EE_ITEM_BULLET || kind == EE_ITEM_CODE)) {
            add_part(out, page, "\n", heading, 0, ":\n");
            heading = NULL;
        }
        if (kind == EE_ITEM_SECTION || kind == EE_ITEM_HEADING) {
            heading = item;
        } else if (kind == EE_ITEM_CLAIM) {
            write_claim(out, page, item);
        } else if (kind == EE_ITEM_TABLE) {
            write_table(out, page, item);
        } else if (kind == EE_ITEM_FACT) {
            ee_buffer_text(out, before->kind > EE_ITEM_VERDICT && before->kind != kind ? "\n" : "");
            add_part(out, page, "", item, 0, " ");
            add_part(out, page, "", item, 1, ee_item_next(item)->kind == kind ? ", " : "\n");
        } else if (kind == EE_ITEM_BULLET || kind == EE_ITEM_NOTE) {
            add_part(out, page, kind == EE_ITEM_BULLET ? "  - " : "  ", item, 0, "\n");
        } else if (kind == EE_ITEM_CODE) {
            write_code(out, ee_item_text(page, item, 0));
        }
    }
    ee_buffer_text(out, "\n");
    write_recap(out, page, EE_TONE_GOOD, "Claims that hold: ");
    write_recap(out, page, EE_TONE_BAD, "Claims that do not hold: ");
    ee_terminal_verdict(out, page);
}
