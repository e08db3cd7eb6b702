#include "page/formats.h"

#include <ctype.h>

static void add_text(ee_buffer *out, const char *text) {
    for (const char *at = text; *at; at++) {
        /* GitHub makes links of "://" and "www." too. */
        const bool links = (*at == ':' && at[1] == '/') ||
                           (*at == '.' && at > text && tolower((unsigned char)at[-1]) == 'w');
        ee_buffer_add(out, "\\", links || strchr("\\`*_[]<>|&~#$@", *at));
        ee_buffer_add(out, *at == '\n' ? " " : at, 1);
    }
}

static void write_table(ee_buffer *out, const ee_page *page, const ee_item *table) {
    const ee_columns columns = ee_table_columns(page, table);
    const ee_item *head = ee_table_next_row(table);
    ee_buffer_text(out, "\n### ");
    ee_table_caption(out, page, table, add_text);
    ee_buffer_text(out, "\n\n");
    for (const ee_item *row = head; row; row = ee_table_next_row(row)) {
        for (size_t i = 0; i < columns.count; i++) {
            ee_buffer_text(out, i ? " | " : "| ");
            add_text(out, ee_item_text(page, ee_table_cell(row, i), 0));
            ee_buffer_text(out, ee_table_cell(row, i)->texts[1] ? " " : "");
            add_text(out, ee_item_text(page, ee_table_cell(row, i), 1));
        }
        ee_buffer_text(out, " |\n");
        for (size_t i = 0; row == head && i < columns.count; i++) {
            ee_buffer_printf(out, "|---%s%s", columns.numeric[i] ? ":" : "",
                             i + 1 == columns.count ? "|\n" : "");
        }
    }
    if (ee_item_next(table)->kind == EE_ITEM_NOTE) {
        ee_buffer_text(out, "\nNote: ");
        add_text(out, ee_item_text(page, ee_item_next(table), 0));
        ee_buffer_text(out, "\n");
    }
}

void ee_markdown_write(ee_buffer *out, const ee_page *page) {
    for (const ee_item *item = ee_page_first(page); item->kind != EE_ITEM_END; item++) {
        if (item->kind == EE_ITEM_VERDICT) {
            ee_buffer_text(out, "## ");
            add_text(out, ee_item_text(page, item, 0));
            ee_buffer_printf(out, "\n\n**Verdict: %s.** %s\n\n", ee_item_text(page, item, 1),
                             ee_item_text(page, item, 2));
        } else if (item->kind == EE_ITEM_TAG) {
            ee_buffer_text(out, "- **");
            add_text(out, ee_item_text(page, item, 0));
            ee_buffer_text(out, "** ");
            add_text(out, ee_item_text(page, item, 1));
            ee_buffer_text(out, "\n");
        } else if (item->kind == EE_ITEM_TABLE) {
            write_table(out, page, item);
        }
    }
}
