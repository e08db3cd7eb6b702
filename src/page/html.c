#include "base/embedded.h"
#include "page/formats.h"

enum {
    LONG_TEXT = 32 /* characters; a column with a longer text is wrapped */
};

static const char *const TONES[] = {"plain", "good", "bad"};

/* Writes nothing if the item's text is empty. */
static void element(ee_buffer *out, const ee_page *page, const ee_item *item, size_t which,
                    const char *tag) {
    const char *text = ee_item_text(page, item, which);
    if (text[0]) {
        ee_buffer_printf(out, "<%s>", tag);
        ee_xml_text(out, text);
        ee_buffer_printf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
    }
}

static void write_findings(ee_buffer *out, const ee_page *page, const ee_item *owner) {
    bool any = false;
    for (const ee_item *part = owner + 1; part->kind >= EE_ITEM_ROW; part++) {
        if (part->kind == EE_ITEM_FINDING) {
            ee_buffer_printf(out, "%s\n<li class=\"%s%s\"><i>%s</i><div>",
                             any ? "" : "<ul class=findings>", TONES[part->style],
                             part->values[0] ? " option" : "",
                             part->style == EE_TONE_GOOD ? "yes" : "no");
            element(out, page, part, 0, "p");
            if (!part->values[1]) {
                element(out, page, part, 2, "p class=miss");
            }
            ee_buffer_text(out, part->texts[1] ? "</div><div>" : "");
            element(out, page, part, 1, "p class=measured");
            ee_buffer_text(out, "</div></li>");
            any = true;
        }
    }
    ee_buffer_text(out, any ? "</ul>" : "");
}

static void write_verdict(ee_buffer *out, const ee_page *page, const ee_item *verdict) {
    ee_buffer_text(out, "<header><p class=brand>echoexam result</p>");
    element(out, page, verdict, 0, "h1");
    ee_buffer_printf(out, "\n<div id=verdict class=%s><div class=call>", TONES[verdict->style]);
    element(out, page, verdict, 1, "strong");
    element(out, page, verdict, 2, "p");
    ee_buffer_text(out, "</div><dl>");
    for (const ee_item *tag = verdict + 1; tag->kind == EE_ITEM_TAG; tag++) {
        ee_buffer_text(out, tag->style == EE_TAG_WARNING ? "<div class=warning>" : "<div>");
        element(out, page, tag, 0, "dt");
        element(out, page, tag, 1, "dd");
        ee_buffer_text(out, "</div>");
    }
    ee_buffer_text(out, "</dl>");
    write_findings(out, page, verdict);
    ee_buffer_text(out, "</div></header>");
}

static void write_contents(ee_buffer *out, const ee_page *page) {
    int number = 0;
    ee_buffer_text(out, "<nav>");
    for (const ee_item *item = ee_page_first(page); item->kind != EE_ITEM_END; item++) {
        if (item->kind == EE_ITEM_SECTION) {
            ee_buffer_printf(out, "<a href=\"#part%d\">", ++number);
            ee_xml_text(out, ee_item_text(page, item, 0));
            ee_buffer_text(out, "</a> ");
        }
    }
    ee_buffer_text(out, "</nav>\n");
}

static void write_claim(ee_buffer *out, const ee_page *page, const ee_item *claim) {
    ee_buffer_printf(out, "<article class=\"claim %s\"><div class=top>", TONES[claim->style]);
    element(out, page, claim, 0, "h3");
    element(out, page, claim, 1, "span class=pill");
    ee_buffer_text(out, "</div>");
    element(out, page, claim, 2, "p class=gist");
    write_findings(out, page, claim);
    ee_buffer_text(out, "</article>");
}

/* `head` is the cell above it that names its column in a stacked table, or NULL. */
static void write_cell(ee_buffer *out, const ee_page *page, const ee_item *cell, const char *tag,
                       const ee_columns *columns, size_t column, const ee_item *head) {
    const bool numeric = columns->numeric[column];
    static const char *const tags[] = {"span", "span", "span class=\"pill good\"",
                                       "span class=\"pill bad\"", "code"};
    ee_buffer_printf(out, "<%s", tag);
    if (columns->longest[column] > LONG_TEXT) {
        ee_buffer_text(out, numeric ? " class=\"n long\"" : " class=long");
    } else if (numeric) {
        ee_buffer_text(out, " class=n");
    }
    if (cell->values[0] > 0) {
        ee_buffer_printf(out, " style=\"--shade:%.2f\"", cell->values[0]);
    }
    if (head) {
        ee_buffer_text(out, " data-head=\"");
        ee_xml_text(out, ee_item_text(page, head, 0));
        ee_buffer_text(out, "\"");
    }
    ee_buffer_text(out, ">");
    if (cell->style > EE_CELL_NUMBER) {
        element(out, page, cell, 0, tags[cell->style]);
    } else {
        ee_xml_text(out, ee_item_text(page, cell, 0));
    }
    ee_buffer_text(out, cell->texts[1] ? " " : "");
    element(out, page, cell, 1, "small");
}

/* In pixels, roughly. A long text is wrapped, and an interval may take two lines below its value.
 */
static size_t least_width(const ee_columns *columns) {
    size_t width = 0;
    for (size_t i = 0; i < columns->count; i++) {
        const size_t wrapped = columns->numeric[i] ? 15 : 20;
        const size_t text = 8 * (columns->longest[i] > LONG_TEXT ? wrapped : columns->longest[i]);
        const size_t interval = 7 * (columns->longest_interval[i] / 2 + 1);
        width += 20 + (text > interval ? text : interval);
    }
    return width;
}

static void write_table(ee_buffer *out, const ee_page *page, const ee_item *table) {
    const ee_columns columns = ee_table_columns(page, table);
    const ee_item *head = ee_table_next_row(table);
    ee_buffer_text(out, "<figure class=table>");
    element(out, page, table, 0, "figcaption");
    /* The style sheet stacks the cells of a table that has less than 1em of room. */
    ee_buffer_printf(out, "<div tabindex=0 style=\"font-size:%zupx\"><table><thead>",
                     least_width(&columns));
    for (const ee_item *row = head; row; row = ee_table_next_row(row)) {
        ee_buffer_text(out, "\n<tr>");
        for (size_t i = 0; i < columns.count; i++) {
            write_cell(out, page, ee_table_cell(row, i), row == head ? "th" : "td", &columns, i,
                       row != head && i ? ee_table_cell(head, i) : NULL);
        }
        ee_buffer_text(out, row == head ? "<tbody>" : "");
    }
    ee_buffer_text(out, "</table></div></figure>");
}

static void write_film(ee_buffer *out, const ee_page *page, const ee_item *film) {
    ee_buffer_text(out, "<article class=film>");
    element(out, page, film, 0, "h4");
    element(out, page, film, 1, "p");
    ee_buffer_printf(out, "<div class=%s>", film[1].texts[2] ? "stills" : "screens");
    for (const ee_item *frame = film + 1; frame->kind == EE_ITEM_FRAME; frame++) {
        ee_buffer_text(out, "\n<figure>");
        element(out, page, frame, 1, "pre");
        if (frame->texts[2]) {
            ee_buffer_printf(out, "<img width=%.0f height=%.0f alt=\"The world, ", frame->values[0],
                             frame->values[1]);
            ee_xml_text(out, ee_item_text(page, frame, 0));
            ee_buffer_text(out, "\" src=\"data:image/gif;base64,");
            ee_buffer_text(out, ee_item_text(page, frame, 2));
            ee_buffer_text(out, "\">");
        }
        element(out, page, frame, 0, "figcaption");
        ee_buffer_text(out, "</figure>");
    }
    ee_buffer_text(out, "</div></article>");
}

static void write_item(ee_buffer *out, const ee_page *page, const ee_item *item) {
    static const char *const tags[EE_ITEM_ROW] = {
        [EE_ITEM_SECTION] = "h2",        [EE_ITEM_HEADING] = "h3", [EE_ITEM_TEXT] = "p",
        [EE_ITEM_NOTE] = "p class=note", [EE_ITEM_BULLET] = "li",  [EE_ITEM_CODE] = "pre"};
    switch (item->kind) {
    case EE_ITEM_VERDICT:
        write_verdict(out, page, item);
        break;
    case EE_ITEM_CLAIM:
        write_claim(out, page, item);
        break;
    case EE_ITEM_FILM:
        write_film(out, page, item);
        break;
    case EE_ITEM_TABLE:
        write_table(out, page, item);
        break;
    case EE_ITEM_FACT:
        ee_buffer_text(out, "<p>");
        element(out, page, item, 0, "b");
        element(out, page, item, 1, "span");
        ee_buffer_text(out, "</p>");
        break;
    case EE_ITEM_CHART:
        ee_buffer_text(out, "<figure>");
        element(out, page, item, 0, "figcaption");
        ee_svg_write(out, page, item);
        ee_buffer_text(out, "</figure>");
        break;
    default:
        element(out, page, item, 0, tags[item->kind]);
    }
    ee_buffer_text(out, "\n");
}

void ee_html_write(ee_buffer *out, const ee_page *page) {
    /* What stands around neighbours of one kind. */
    static const char *const groups[EE_ITEM_ROW][2] = {
        [EE_ITEM_BULLET] = {"<ul>", "</ul>"},
        [EE_ITEM_FACT] = {"<div class=facts>", "</div>"},
        [EE_ITEM_CHART] = {"<div class=charts>", "</div>"}};
    const ee_item *item = ee_page_first(page);
    ee_buffer_text(out, "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
                        "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
                        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                        "img-src data:; style-src 'unsafe-inline'\">\n");
    element(out, page, item, 0, "title");
    ee_buffer_printf(out, "\n<style>\n%s</style>\n<main>\n", ee_embedded("src/page/page.css"));
    int sections = 0;
    for (ee_item_kind last = EE_ITEM_END; item->kind != EE_ITEM_END; item = ee_item_next(item)) {
        if (item->kind == EE_ITEM_TABLE && item->style == EE_TABLE_EXPORTED) {
            /* A note after it is about it. */
            item = ee_item_next(item)->kind == EE_ITEM_NOTE ? ee_item_next(item) : item;
            continue;
        }
        const char *const *group = groups[item->kind];
        if (item->kind == EE_ITEM_SECTION) {
            if (!sections) {
                write_contents(out, page);
            }
            ee_buffer_text(out, sections ? "</section>\n" : "");
            ee_buffer_printf(out, "<section id=part%d>", ++sections);
        }
        ee_buffer_text(out, group[0] && item->kind != last ? group[0] : "");
        write_item(out, page, item);
        ee_buffer_text(out, group[0] && item->kind != ee_item_next(item)->kind ? group[1] : "");
        last = item->kind;
    }
    ee_buffer_text(out, sections ? "</section>\n</main>\n" : "</main>\n");
}
