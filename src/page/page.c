#include "base/digest.h"
#include "base/text.h"
#include "page/items.h"

#include <math.h>
#include <openssl/evp.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    SECTION_TEXT_LIMIT = 1 << 20
};

void ee_page_free(ee_page *page) {
    ee_buffer_free(&page->items);
    ee_buffer_free(&page->texts);
}

/* Place 0 holds the empty text. */
static size_t keep_text(ee_page *page, const char *text) {
    ee_buffer_add(&page->texts, "", page->texts.size == 0);
    if (!text || !text[0]) {
        return 0;
    }
    const size_t place = page->texts.size;
    size_t size = strnlen(text, EE_PAGE_TEXT_LIMIT);
    for (int i = 0; i < 3 && (text[size] & 0xc0) == 0x80; i++) {
        size--;
    }
    ee_text_printable(&page->texts, text, size, true);
    ee_buffer_text(&page->texts, text[size] ? "…" : "");
    ee_buffer_add(&page->texts, "", 1);
    return place;
}

static void keep(ee_page *page, ee_item item, const char *const *texts) {
    for (size_t i = 0; i < EE_COUNT(item.texts); i++) {
        item.texts[i] = keep_text(page, texts ? texts[i] : NULL);
    }
    ee_buffer_add(&page->items, &item, sizeof item);
}

static void keep_note(ee_page *page, const char *text) {
    keep(page, (ee_item){EE_ITEM_NOTE, .detail = page->detail}, (const char *[4]){text});
}

static bool has_room(ee_page *page, ee_item_kind kind) {
    if (kind < EE_ITEM_ROW) {
        if (page->block_cut) {
            keep_note(page, "The above is cut short; report.json and episodes.csv have it all.");
        }
        page->rows = page->series = page->marks = 0;
        page->block_cut = false;
    }
    if (kind == EE_ITEM_SECTION || kind == EE_ITEM_END) {
        if (page->section_cut) {
            keep_note(page, "This part is cut short; report.json and episodes.csv have it all.");
        }
        page->section_items = 0;
        page->section_start = page->texts.size;
        page->section_cut = false;
    }
    page->section_cut |= ++page->section_items > EE_PAGE_ITEM_LIMIT ||
                         page->texts.size - page->section_start > SECTION_TEXT_LIMIT;
    page->rows += kind == EE_ITEM_ROW;
    page->marks += kind >= EE_ITEM_SERIES;
    page->block_cut |= !page->section_cut &&
                       (page->rows > EE_PAGE_ROW_LIMIT + 1 || page->series > EE_PAGE_SERIES_LIMIT ||
                        page->marks > EE_PAGE_MARK_LIMIT);
    return !page->section_cut && !page->block_cut;
}

void ee_page_add(ee_page *page, ee_item_kind kind, int style, const char *const *texts,
                 const double *values) {
    ee_item item = {kind, style, page->detail};
    for (size_t i = 0; values && i < EE_COUNT(item.values); i++) {
        if (isnan(values[i])) {
            return;
        }
        item.values[i] = values[i];
    }
    if (has_room(page, kind)) {
        keep(page, item, texts);
    }
}

void ee_page_picture(ee_page *page, const char *caption, const ee_buffer *gif, size_t width,
                     size_t height) {
    if (!has_room(page, EE_ITEM_FRAME)) {
        return;
    }
    ee_item item = {EE_ITEM_FRAME, .values = {(double)width, (double)height}};
    item.texts[0] = keep_text(page, caption);
    item.texts[2] = page->texts.size;
    unsigned char *room = (unsigned char *)ee_buffer_reserve(&page->texts, gif->size / 3 * 4 + 5);
    if (room) {
        const int size = EVP_EncodeBlock(room, (const unsigned char *)gif->data, (int)gif->size);
        ee_buffer_resize(&page->texts, page->texts.size + (size_t)size + 1);
        ee_buffer_add(&page->items, &item, sizeof item);
    }
}

void ee_page_append(ee_page *page, const ee_page *part) {
    page->items.failed |= part->items.failed || part->texts.failed;
    if (!part->items.size || !has_room(page, EE_ITEM_HEADING)) {
        return;
    }
    const size_t shift = page->texts.size;
    ee_buffer_add(&page->texts, part->texts.data, part->texts.size);
    for (size_t i = 0; i < part->items.size / sizeof(ee_item); i++) {
        ee_item item = ee_page_first(part)[i];
        item.detail = page->detail;
        for (size_t j = 0; j < EE_COUNT(item.texts); j++) {
            item.texts[j] += item.texts[j] ? shift : 0;
        }
        ee_buffer_add(&page->items, &item, sizeof item);
    }
}

ee_status ee_page_end(ee_page *page) {
    ee_page_add(page, EE_ITEM_END, 0, NULL, NULL);
    EE_TRY(ee_buffer_status(&page->items));
    return ee_buffer_status(&page->texts);
}

/* The body of a function whose last named parameter is `format`. */
#define ADD_FORMATTED(kind, style, label)                                                          \
    char text[EE_PAGE_TEXT_LIMIT + 2];                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, sizeof text, format, arguments);                                               \
    va_end(arguments);                                                                             \
    ee_page_add(page, kind, style, (const char *[4]){text, label}, NULL)

void ee_page_section(ee_page *page, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_SECTION, 0, NULL);
}

void ee_page_heading(ee_page *page, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_HEADING, 0, NULL);
}

void ee_page_text(ee_page *page, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_TEXT, 0, NULL);
}

void ee_page_note(ee_page *page, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_NOTE, 0, NULL);
}

void ee_page_bullet(ee_page *page, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_BULLET, 0, NULL);
}

void ee_page_code(ee_page *page, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_CODE, 0, NULL);
}

void ee_page_fact(ee_page *page, const char *label, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_FACT, 0, label);
}

void ee_page_count(ee_page *page, const char *singular, double count) {
    ee_page_fact(page, ee_phrase_of("%s%s", singular, ee_plural(count)).text, "%s",
                 ee_figure(count).text);
}

void ee_page_detail(ee_page *page, bool detail) {
    page->detail = detail;
}

void ee_page_table(ee_page *page, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_TABLE, 0, NULL);
}

void ee_page_cell(ee_page *page, ee_cell_style style, const char *format, ...) {
    ADD_FORMATTED(EE_ITEM_CELL, (int)style, NULL);
}

void ee_page_row(ee_page *page) {
    ee_page_add(page, EE_ITEM_ROW, 0, NULL, NULL);
}

void ee_page_head(ee_page *page, const char *const *labels) {
    ee_page_row(page);
    for (; *labels; labels++) {
        ee_page_cell(page, EE_CELL_TEXT, "%s", *labels);
    }
}

void ee_page_number(ee_page *page, double value) {
    ee_page_cell(page, EE_CELL_NUMBER, "%s", ee_figure(value).text);
}

void ee_page_estimate(ee_page *page, const ee_digits *digits, const ee_estimate *estimate) {
    ee_page_add(page, EE_ITEM_CELL, EE_CELL_NUMBER,
                (const char *[4]){ee_figure_with(digits, estimate->value).text,
                                  ee_interval_with(digits, estimate).text},
                NULL);
}

void ee_page_chart(ee_page *page, ee_chart_kind kind, const char *title, const char *x_label,
                   const char *y_label) {
    ee_page_add(page, EE_ITEM_CHART, (int)kind, (const char *[4]){title, x_label, y_label}, NULL);
}

void ee_page_span(ee_page *page, double low, double high) {
    ee_item *end = (ee_item *)(void *)(page->items.data + page->items.size);
    if (page->items.size && !page->section_cut && end[-1].kind == EE_ITEM_CHART) {
        end[-1].values[0] = low;
        end[-1].values[1] = high;
    }
}

/* A name that comes again in a chart, as in stacked bars, keeps its number. */
void ee_page_series(ee_page *page, const char *name) {
    const ee_digest digest = ee_sha256(name, strlen(name));
    size_t number = 0;
    while (number < page->series && number < EE_PAGE_SERIES_LIMIT &&
           page->series_names[number] != ee_digest_u64(&digest)) {
        number++;
    }
    page->series += number == page->series;
    page->series_names[number] = ee_digest_u64(&digest);
    ee_page_add(page, EE_ITEM_SERIES, (int)number, (const char *[4]){name}, NULL);
}

void ee_page_point(ee_page *page, double x, double y) {
    ee_page_spread(page, x, y, y, y);
}

void ee_page_spread(ee_page *page, double x, double y, double low, double high) {
    ee_page_add(page, EE_ITEM_POINT, 0, NULL, (double[4]){x, y, low, high});
}

void ee_page_bar(ee_page *page, const char *label, double value) {
    ee_page_add(page, EE_ITEM_BAR, 0, (const char *[4]){label}, (double[4]){value});
}

void ee_page_range(ee_page *page, const char *label, double value, double low, double high) {
    ee_page_add(page, EE_ITEM_RANGE, 0, (const char *[4]){label}, (double[4]){value, low, high});
}

void ee_page_level(ee_page *page, const char *label, double value) {
    ee_page_add(page, EE_ITEM_LEVEL, 0, (const char *[4]){label}, (double[4]){value});
}

void ee_page_band(ee_page *page, const char *label, double low, double high) {
    ee_page_add(page, EE_ITEM_BAND, 0, (const char *[4]){label}, (double[4]){low, high});
}

void ee_page_box(ee_page *page, double left, double bottom, double right, double top) {
    ee_page_add(page, EE_ITEM_BOX, 0, NULL, (double[4]){left, bottom, right, top});
}

void ee_page_disc(ee_page *page, double x, double y, double radius) {
    ee_page_add(page, EE_ITEM_DISC, 0, NULL, (double[4]){x, y, radius});
}
