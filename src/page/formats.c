#include "page/formats.h"

enum {
    SLUG_LIMIT = 60
};

ee_path ee_slug(const char *text, char gap) {
    ee_path slug = {""};
    size_t size = 0;
    for (bool apart = false; *text && size < SLUG_LIMIT; text++) {
        const char letter = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
        const bool kept = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
        if (kept && apart && size) {
            slug.text[size++] = gap;
        }
        if (kept) {
            slug.text[size++] = letter;
        }
        apart = !kept;
    }
    return slug;
}

ee_path ee_chart_file(const ee_page *page, const ee_item *chart, int number) {
    return ee_path_of("%02d-%s", number, ee_slug(ee_item_text(page, chart, 0), '-').text);
}

uint32_t ee_utf8_next(const char **text) {
    const unsigned char first = (unsigned char)*(*text)++;
    const int more = (first >= 0x80) + (first >= 0xe0) + (first >= 0xf0);
    uint32_t point = more ? first & (0x3fU >> more) : first;
    for (int i = 0; i < more; i++) {
        point = point << 6 | (*(*text)++ & 0x3f);
    }
    return point;
}

size_t ee_utf8_length(const char *text) {
    size_t length = 0;
    for (; *text; ee_utf8_next(&text)) {
        length++;
    }
    return length;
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
            const size_t length = ee_utf8_length(ee_item_text(page, &row[1 + i], 0));
            const size_t interval = ee_utf8_length(ee_item_text(page, &row[1 + i], 1));
            columns.count = i < columns.count ? columns.count : i + 1;
            columns.numeric[i] |= i > 0 && row[1 + i].style == EE_CELL_NUMBER;
            columns.longest[i] = length > columns.longest[i] ? length : columns.longest[i];
            if (interval > columns.longest_interval[i]) {
                columns.longest_interval[i] = interval;
            }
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
