/* A chart as one page of PDF, through libHaru. Its text is in Helvetica, which every reader has. */
#include "page/chart.h"
#include "page/formats.h"

#include <hpdf.h>
#include <math.h>

static const float COLUMN_WIDTH = 234; /* points: 3.25 inches */

/* libHaru keeps its first error, so single calls are not checked. */
typedef struct pdf_file {
    HPDF_Doc document;
    HPDF_Page sheet;
} pdf_file;

static void free_file(pdf_file *self) {
    HPDF_Free(self->document);
}

/* In the font's encoding, which is Windows-1252. */
static char byte_of(uint32_t point) {
    switch (point) {
    case '\n':
        return ' ';
    case 0x2013:
    case 0x2212:
        return '\x96';
    case 0x2026:
        return '\x85';
    default:
        return (char)(point <= 0xff ? point : '?');
    }
}

static void draw_text(HPDF_Page sheet, const ee_shape *shape) {
    char text[EE_CHART_WIDTH + 1];
    size_t size = 0;
    for (const char *at = shape->text; *at;) {
        text[size++] = byte_of(ee_utf8_next(&at));
    }
    text[size] = '\0';
    const double before = HPDF_Page_TextWidth(sheet, text) * (double)shape->anchor / EE_ANCHOR_END;
    HPDF_Page_BeginText(sheet);
    /* The sheet is upside down, as y runs downwards in a chart. */
    HPDF_Page_SetTextMatrix(sheet, 1, 0, 0, -1, (float)(shape->points->x - before),
                            (float)shape->points->y);
    HPDF_Page_ShowText(sheet, text);
    HPDF_Page_EndText(sheet);
}

static void add_path(HPDF_Page sheet, const ee_place *points, size_t count) {
    HPDF_Page_MoveTo(sheet, (float)points->x, (float)points->y);
    for (size_t i = 1; i < count; i++) {
        HPDF_Page_LineTo(sheet, (float)points[i].x, (float)points[i].y);
    }
}

/* Dash by dash, since HPDF_Page_SetDash takes other types in libHaru 2.3 than in 2.4. */
static void add_dashes(HPDF_Page sheet, const ee_shape *shape) {
    const ee_place from = shape->points[0];
    const ee_place way = {shape->points[1].x - from.x, shape->points[1].y - from.y};
    const double length = sqrt(way.x * way.x + way.y * way.y);
    HPDF_Page_MoveTo(sheet, (float)from.x, (float)from.y);
    for (int done = 0, i = 0; done < length; i = (i + 2) % (shape->dashes[2] ? 4 : 2)) {
        const double start = done / length;
        const double end = fmin((done + shape->dashes[i]) / length, 1);
        const ee_place dash[] = {{from.x + way.x * start, from.y + way.y * start},
                                 {from.x + way.x * end, from.y + way.y * end}};
        add_path(sheet, dash, 2);
        done += shape->dashes[i] + shape->dashes[i + 1];
    }
}

static void set_paint(const pdf_file *self, const ee_shape *shape) {
    const float red = (float)(shape->colour >> 16) / 255;
    const float green = (float)(shape->colour >> 8 & 255) / 255;
    const float blue = (float)(shape->colour & 255) / 255;
    HPDF_Page_SetRGBFill(self->sheet, red, green, blue);
    HPDF_Page_SetRGBStroke(self->sheet, red, green, blue);
    HPDF_ExtGState state = shape->opacity < 1 ? HPDF_CreateExtGState(self->document) : NULL;
    if (state) {
        HPDF_ExtGState_SetAlphaFill(state, (float)shape->opacity);
        HPDF_ExtGState_SetAlphaStroke(state, (float)shape->opacity);
        HPDF_Page_SetExtGState(self->sheet, state);
    }
}

static void draw(void *target, const ee_shape *shape) {
    HPDF_Page sheet = ((pdf_file *)target)->sheet;
    const ee_place *at = shape->points;
    HPDF_Page_GSave(sheet);
    set_paint(target, shape);
    switch (shape->kind) {
    case EE_SHAPE_TEXT:
        draw_text(sheet, shape);
        break;
    case EE_SHAPE_LINE:
        HPDF_Page_SetLineWidth(sheet, (float)shape->size);
        if (shape->dashes[0]) {
            add_dashes(sheet, shape);
        } else {
            add_path(sheet, at, shape->count);
        }
        HPDF_Page_Stroke(sheet);
        break;
    case EE_SHAPE_AREA:
        add_path(sheet, at, shape->count);
        HPDF_Page_Fill(sheet);
        break;
    case EE_SHAPE_BOX:
        HPDF_Page_Rectangle(sheet, (float)at->x, (float)at->y, (float)(at[1].x - at->x),
                            (float)(at[1].y - at->y));
        HPDF_Page_Fill(sheet);
        break;
    case EE_SHAPE_DISC:
        HPDF_Page_Circle(sheet, (float)at->x, (float)at->y, (float)shape->size);
        HPDF_Page_Fill(sheet);
        break;
    }
    HPDF_Page_GRestore(sheet);
}

static ee_status save(ee_buffer *out, HPDF_Doc document) {
    if (HPDF_GetError(document) != HPDF_OK || HPDF_SaveToStream(document) != HPDF_OK) {
        return ee_fail(EE_LACKING, "pdf_failed", "libHaru could not write a figure: error 0x%04lX",
                       HPDF_GetError(document));
    }
    HPDF_UINT32 size = HPDF_GetStreamSize(document);
    char *room = ee_buffer_reserve(out, size);
    if (!room || HPDF_ReadFromStream(document, (HPDF_BYTE *)room, &size) != HPDF_OK) {
        return ee_fail_memory();
    }
    ee_buffer_resize(out, out->size + size);
    return EE_OK;
}

ee_status ee_pdf_write(ee_buffer *out, const ee_page *page, const ee_item *chart) {
    const float scale = COLUMN_WIDTH / EE_CHART_WIDTH;
    const float height = scale * (float)ee_chart_draw(NULL, page, chart);
    EE_AUTO(free_file) pdf_file self = {HPDF_New(NULL, NULL)};
    self.sheet = self.document ? HPDF_AddPage(self.document) : NULL;
    if (!self.sheet) {
        return ee_fail_memory();
    }
    HPDF_Page_SetWidth(self.sheet, COLUMN_WIDTH);
    HPDF_Page_SetHeight(self.sheet, height);
    HPDF_Page_Concat(self.sheet, scale, 0, 0, -scale, 0, height);
    HPDF_Page_SetLineJoin(self.sheet, HPDF_ROUND_JOIN);
    HPDF_Page_SetFontAndSize(self.sheet,
                             HPDF_GetFont(self.document, "Helvetica", "WinAnsiEncoding"),
                             EE_CHART_FONT_SIZE);
    ee_chart_draw(&(ee_pen){draw, &self}, page, chart);
    return save(out, self.document);
}
