/* The one layout of a chart. It hands plain shapes to a pen, which writes them as SVG or PDF. */
#ifndef EE_PAGE_CHART_H
#define EE_PAGE_CHART_H

#include "page/items.h"

enum {
    EE_CHART_WIDTH = 340,
    EE_CHART_FONT_SIZE = 11,
    EE_INK = 0 /* the colour of the text around the chart; any other is 0xRRGGBB */
};

/* From the top left corner. */
typedef struct ee_place {
    double x, y;
} ee_place;

typedef enum ee_shape_kind {
    EE_SHAPE_TEXT, /* on a baseline through its point */
    EE_SHAPE_LINE,
    EE_SHAPE_AREA,
    EE_SHAPE_BOX, /* from its top left corner to the opposite one */
    EE_SHAPE_DISC
} ee_shape_kind;

typedef enum ee_anchor {
    EE_ANCHOR_START,
    EE_ANCHOR_MIDDLE,
    EE_ANCHOR_END
} ee_anchor;

typedef struct ee_shape {
    ee_shape_kind kind;
    uint32_t colour;
    double opacity;
    const ee_place *points;
    size_t count;
    double size;      /* a line's width or a disc's radius */
    int dashes[4];    /* lengths of dashes and gaps, up to the first 0 */
    const char *text; /* of at most EE_CHART_WIDTH characters */
    ee_anchor anchor;
} ee_shape;

typedef struct ee_pen {
    void (*draw)(void *target, const ee_shape *shape);
    void *target;
} ee_pen;

/* Gives the chart's height. With no pen, it does only that. */
double ee_chart_draw(const ee_pen *pen, const ee_page *page, const ee_item *chart);

#endif
