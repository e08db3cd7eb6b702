#include "page/formats.h"

uint32_t ee_utf8_next(const char **text) {
    const unsigned char first = (unsigned char)*(*text)++;
    const int more = first < 0x80 ? 0 : first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
    uint32_t point = more ? first & (0x3fU >> more) : first;
    for (int i = 0; i < more; i++) {
        point = point << 6 | (*(*text)++ & 0x3f);
    }
    return point;
}

void ee_xml_text(ee_buffer *out, const char *text) {
    while (*text) {
        const char *start = text;
        const uint32_t point = ee_utf8_next(&text);
        if (point < 0x80 && strchr("&<>\"'", (int)point)) {
            ee_buffer_printf(out, "&#%u;", point);
        } else if (point == 0xfffe || point == 0xffff) {
            /* XML has no way to write these two. */
            ee_buffer_text(out, "\uFFFD");
        } else {
            ee_buffer_add(out, start, (size_t)(text - start));
        }
    }
}

const ee_item *ee_table_next_row(const ee_item *item) {
    do {
        item++;
    } while (item->kind > EE_ITEM_ROW);
    return item->kind == EE_ITEM_ROW ? item : NULL;
}

const ee_item *ee_table_cell(const ee_item *row, size_t column) {
    static const ee_item empty = {EE_ITEM_CELL};
    for (size_t i = 0; i <= column; i++) {
        if (row[1 + i].kind != EE_ITEM_CELL) {
            return &empty;
        }
    }
    return &row[1 + column];
}

ee_columns ee_table_columns(const ee_page *page, const ee_item *table) {
    ee_columns columns = {0};
    for (const ee_item *row = table; (row = ee_table_next_row(row));) {
        for (size_t i = 0; i < EE_TABLE_COLUMN_LIMIT && row[1 + i].kind == EE_ITEM_CELL; i++) {
            const size_t length = strlen(ee_item_text(page, &row[1 + i], 0));
            columns.count = i < columns.count ? columns.count : i + 1;
            columns.numeric[i] |= i > 0 && row[1 + i].style == EE_CELL_NUMBER;
            columns.longest[i] = length > columns.longest[i] ? length : columns.longest[i];
        }
    }
    return columns;
}

void ee_table_caption(ee_buffer *out, const ee_page *page, const ee_item *table,
                      void (*add_text)(ee_buffer *out, const char *text)) {
    add_text(out, ee_item_text(page, table, 0));
    if (page->label) {
        ee_buffer_text(out, " (");
        add_text(out, page->label);
        ee_buffer_text(out, ")");
    }
}
