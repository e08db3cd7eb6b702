/* Charts use attributes and currentColor, not CSS, so that the same markup follows the page's
 * theme and opens in a drawing program. */
#include "page/chart.h"
#include "page/formats.h"

static void add_paint(ee_buffer *out, const char *attribute, const ee_shape *shape) {
    ee_buffer_printf(out, shape->colour == EE_INK ? " %s=\"currentColor\"" : " %s=\"#%06x\"",
                     attribute, shape->colour);
    if (shape->opacity < 1) {
        ee_buffer_printf(out, " opacity=\"%g\"", shape->opacity);
    }
}

static void add_path(ee_buffer *out, const ee_shape *shape) {
    ee_buffer_text(out, "<path d=\"");
    for (size_t i = 0; i < shape->count; i++) {
        ee_buffer_printf(out, "%c%.1f %.1f", i ? 'L' : 'M', shape->points[i].x, shape->points[i].y);
    }
    ee_buffer_text(out, "\"");
}

static void add_stroke(ee_buffer *out, const ee_shape *shape) {
    if (shape->count > 2) {
        ee_buffer_text(out, " fill=\"none\" stroke-linejoin=\"round\"");
    }
    if (shape->size != 1) {
        ee_buffer_printf(out, " stroke-width=\"%g\"", shape->size);
    }
    for (size_t i = 0; i < EE_COUNT(shape->dashes) && shape->dashes[i]; i++) {
        ee_buffer_printf(out, i ? " %d" : " stroke-dasharray=\"%d", shape->dashes[i]);
    }
    ee_buffer_text(out, shape->dashes[0] ? "\"" : "");
}

static void draw(void *target, const ee_shape *shape) {
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    ee_buffer *out = target;
    const ee_place *at = shape->points;
    switch (shape->kind) {
    case EE_SHAPE_TEXT:
        ee_buffer_printf(out, "<text x=\"%.1f\" y=\"%.1f\"%s", at->x, at->y,
                         anchors[shape->anchor]);
        add_paint(out, "fill", shape);
        ee_buffer_text(out, ">");
        ee_xml_text(out, shape->text);
        ee_buffer_text(out, "</text>");
        return;
    case EE_SHAPE_LINE:
        add_path(out, shape);
        add_stroke(out, shape);
        break;
    case EE_SHAPE_AREA:
        add_path(out, shape);
        break;
    case EE_SHAPE_BOX:
        ee_buffer_printf(out,
                         "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"1.5\"",
                         at->x, at->y, at[1].x - at->x, at[1].y - at->y);
        break;
    case EE_SHAPE_DISC:
        ee_buffer_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"", at->x, at->y,
                         shape->size);
        break;
    }
    add_paint(out, shape->kind == EE_SHAPE_LINE ? "stroke" : "fill", shape);
    ee_buffer_text(out, "/>");
}

void ee_svg_write(ee_buffer *out, const ee_page *page, const ee_item *chart) {
    const double height = ee_chart_draw(NULL, page, chart);
    ee_buffer_printf(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
                     "viewBox=\"0 0 %d %.0f\" role=\"img\" font-family=\"sans-serif\" "
                     "font-size=\"%d\"><title>",
                     EE_CHART_WIDTH, height, EE_CHART_WIDTH, height, EE_CHART_FONT_SIZE);
    ee_xml_text(out, ee_item_text(page, chart, 0));
    ee_buffer_text(out, "</title>");
    ee_chart_draw(&(ee_pen){draw, out}, page, chart);
    ee_buffer_text(out, "</svg>");
}
