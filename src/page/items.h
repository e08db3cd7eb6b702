/* A page as it is kept until it is written: one flat list of items. Views use page.h alone. */
#ifndef EE_PAGE_ITEMS_H
#define EE_PAGE_ITEMS_H

#include "base/buffer.h"
#include "page/page.h"

/* Those from EE_ITEM_ROW on are parts of the last item before them that is not. Beyond what page.h
 * adds, the texts and values are:
 * - verdict: the title, the verdict, a sentence, the evidence digest; its parts are tags and
 * findings
 * - claim: its name, its state, its note, how it counts; its parts are findings
 * - tag: a word, its meaning
 * - finding: what was required, what was measured, what missed; how far it is indented, and
 *   whether the verdict above it says what missed
 * - film: a title, a sentence; its parts are frames
 * - frame: a caption, then lines of text or a GIF in base64; the width and height
 * - cell: its text, then its interval, which is the cell's `detail`; its shade, from 0 to 1
 * - chart: as in page.h; two values that its axis must take in, if they differ */
typedef enum ee_item_kind {
    EE_ITEM_END,
    EE_ITEM_VERDICT,
    EE_ITEM_SECTION,
    EE_ITEM_HEADING,
    EE_ITEM_CLAIM,
    EE_ITEM_TEXT,
    EE_ITEM_NOTE,
    EE_ITEM_BULLET,
    EE_ITEM_CODE,
    EE_ITEM_FACT,
    EE_ITEM_TABLE,
    EE_ITEM_CHART,
    EE_ITEM_FILM,
    EE_ITEM_ROW,
    EE_ITEM_CELL,
    EE_ITEM_FRAME,
    EE_ITEM_TAG,
    EE_ITEM_FINDING,
    EE_ITEM_SERIES,
    EE_ITEM_LEVEL,
    EE_ITEM_BAND,
    EE_ITEM_POINT,
    EE_ITEM_BAR,
    EE_ITEM_RANGE,
    EE_ITEM_BOX,
    EE_ITEM_DISC
} ee_item_kind;

/* The style of a verdict, a claim or a finding. */
typedef enum ee_tone {
    EE_TONE_PLAIN,
    EE_TONE_GOOD,
    EE_TONE_BAD
} ee_tone;

typedef enum ee_tag_style {
    EE_TAG_WORD,
    EE_TAG_SETTING, /* its meaning is a value */
    EE_TAG_WARNING
} ee_tag_style;

/* The style of a table that HTML leaves out, having shown the same in another form. */
enum {
    EE_TABLE_EXPORTED = 1
};

typedef struct ee_item {
    ee_item_kind kind;
    int style; /* a cell's style, a chart's kind, a series' number or a tone */
    bool detail;
    size_t texts[4]; /* places in the page's `texts` */
    double values[4];
} ee_item;

/* Starts zeroed. */
struct ee_page {
    ee_buffer items;
    ee_buffer texts;                        /* printable UTF-8, each ended by a zero byte */
    const char *arms[EE_PAGE_SERIES_LIMIT]; /* borrowed names, in the order of their colours */
    const char *label; /* borrowed, or NULL: it stands on every chart and exported table */
    size_t section_items, section_start;             /* what the present section has used */
    size_t rows, series, marks;                      /* of the present table or chart */
    uint64_t series_names[EE_PAGE_SERIES_LIMIT + 1]; /* as hashes */
    bool block_cut, section_cut, detail;
};

void ee_page_free(ee_page *page);

/* Adds any item. Both lists have four entries, or are NULL; so may a text be. */
void ee_page_add(ee_page *page, ee_item_kind kind, int style, const char *const *texts,
                 const double *values);
/* A frame of a film: a GIF file. */
void ee_page_picture(ee_page *page, const char *caption, const ee_buffer *gif, size_t width,
                     size_t height);
/* Adds all that another page, which has not ended, holds. Threads can so draw parts at once. */
void ee_page_append(ee_page *page, const ee_page *part);
/* Ends the list with EE_ITEM_END. Only then can it be read. */
ee_status ee_page_end(ee_page *page);

static inline const ee_item *ee_page_first(const ee_page *page) {
    return (const ee_item *)(const void *)page->items.data;
}

/* The next item that is no part of this one. */
static inline const ee_item *ee_item_next(const ee_item *item) {
    do {
        item++;
    } while (item->kind >= EE_ITEM_ROW);
    return item;
}

static inline const char *ee_item_text(const ee_page *page, const ee_item *item, size_t which) {
    return page->texts.data + item->texts[which];
}

#endif
