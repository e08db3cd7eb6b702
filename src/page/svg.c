/* Charts use attributes and currentColor, not CSS, so that the same markup follows the page's
 * theme and opens in a drawing program. */
#include "page/axis.h"
#include "page/formats.h"

#include <math.h>

enum {
    WIDTH = 340,
    PLOT_HEIGHT = 150,
    PLAN_HEIGHT = 210,
    ROW = 20,
    LEGEND_ROW = 16,
    LABEL_WIDTH = 124,
    VALUE_WIDTH = 52
};

/* Each can be seen on white and on black. */
static const char *const COLOURS[EE_PAGE_SERIES_LIMIT] = {
    "#3a84de", "#e8802f", "#1fa596", "#b162cf", "#c9a11c", "#e25c86",
    "#6f9e35", "#5ab9e6", "#8b8f9a", "#a9704a", "#6f68dd", "#c94f45"};

typedef struct drawing {
    ee_buffer *out;
    const ee_page *page;
    const ee_item *chart;
    ee_axis x, y;
    double top, bottom; /* of what is drawn so far */
    size_t rows;
    double label_width;
    /* While its parts are walked: */
    size_t series;
    const char *colour;
} drawing;

static const char *label_of(const drawing *self, const ee_item *item) {
    return ee_item_text(self->page, item, 0);
}

static const char *arm_colour(const drawing *self, const char *name, const char *otherwise) {
    for (size_t i = 0; i < EE_PAGE_SERIES_LIMIT && self->page->arms[i]; i++) {
        if (strcmp(self->page->arms[i], name) == 0) {
            return COLOURS[i];
        }
    }
    return otherwise;
}

/* Steps to the chart's next part, from the chart itself on, and keeps the series' colour. */
static bool walk(drawing *self, const ee_item **part) {
    if (*part == self->chart) {
        self->series = 0;
        self->colour = COLOURS[0];
    }
    if ((++*part)->kind == EE_ITEM_SERIES) {
        self->colour = arm_colour(self, label_of(self, *part), COLOURS[(*part)->style]);
        self->series++;
    }
    return (*part)->kind >= EE_ITEM_ROW;
}

/* No font is known, so this is a generous guess. */
static double character_width(uint32_t point) {
    if (point >= 0x80) {
        return point >= 0x2e80 ? 12 : 7.5;
    }
    return strchr(" .,:;'!|iljtfr-()", (int)point) ? 4.2 : strchr("mwMW@%", (int)point) ? 10.4 : 7;
}

static double text_width(const char *text) {
    double width = 0;
    while (*text) {
        width += character_width(ee_utf8_next(&text));
    }
    return width;
}

/* Text that is wider than `room` loses its middle, since names often differ only at their ends. */
static void put_text(const drawing *self, double x, double y, const char *style, const char *text,
                     double room) {
    if (!text[0]) {
        return;
    }
    const double width = text_width(text);
    EE_AUTO(ee_buffer_free) ee_buffer shown = {0};
    bool cut = false;
    for (double done = 0; *text;) {
        const char *start = text;
        const double next = done + character_width(ee_utf8_next(&text));
        if (width <= room || next <= room / 2 - 5 || width - done <= room / 2 - 5) {
            ee_buffer_add(&shown, start, (size_t)(text - start));
        } else if (!cut) {
            ee_buffer_text(&shown, "…");
            cut = true;
        }
        done = next;
    }
    ee_buffer_printf(self->out, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y, style);
    ee_xml_text(self->out, ee_buffer_string(&shown));
    ee_buffer_text(self->out, "</text>");
    self->out->failed |= shown.failed;
}

#define SOFT " opacity=\".7\""
#define MIDDLE " text-anchor=\"middle\""
#define RIGHT " text-anchor=\"end\""
static const char GRID[] = "stroke=\"currentColor\" opacity=\".12\"";
static const char ZERO[] = "stroke=\"currentColor\" opacity=\".45\"";
static const char *const LEVELS[] = {"stroke=\"currentColor\" stroke-dasharray=\"5 3\"",
                                     "stroke=\"currentColor\" stroke-dasharray=\"1.5 2.5\"",
                                     "stroke=\"currentColor\" stroke-dasharray=\"8 2 2 2\""};

static void put_line(const drawing *self, double x, double y, double to_x, double to_y,
                     const char *style) {
    ee_buffer_printf(self->out, "<path d=\"M%.1f %.1fL%.1f %.1f\" %s/>", x, y, to_x, to_y, style);
}

static void put_box(const drawing *self, double x, double y, double to_x, double to_y,
                    const char *colour, double opacity) {
    ee_buffer_printf(self->out,
                     "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"1.5\" "
                     "fill=\"%s\" opacity=\"%g\"/>",
                     fmin(x, to_x), fmin(y, to_y), fabs(to_x - x), fabs(to_y - y), colour, opacity);
}

static void put_disc(const drawing *self, double x, double y, double radius, const char *colour) {
    ee_buffer_printf(self->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\"/>", x, y,
                     radius, colour);
}

static void draw_legend(drawing *self) {
    double x = WIDTH;
    size_t levels = 0;
    int named = 0;
    for (const ee_item *part = self->chart; walk(self, &part);) {
        const char *style = LEVELS[levels % EE_COUNT(LEVELS)];
        levels += part->kind == EE_ITEM_LEVEL;
        const bool again = part->kind == EE_ITEM_SERIES && part->style < named;
        named += part->kind == EE_ITEM_SERIES && !again;
        if (part->kind < EE_ITEM_SERIES || part->kind > EE_ITEM_BAND || !part->texts[0] || again) {
            continue;
        }
        const double key = part->kind == EE_ITEM_LEVEL ? 16 : 9;
        const double width = key + 5 + text_width(label_of(self, part));
        if (x + width > WIDTH) {
            x = 4;
            self->top += LEGEND_ROW;
        }
        const double y = self->top - 8;
        if (part->kind == EE_ITEM_LEVEL) {
            put_line(self, x, y, x + key, y, style);
        } else {
            put_box(self, x, y - 4.5, x + key, y + 4.5, self->colour,
                    part->kind == EE_ITEM_BAND ? 0.25 : 1);
        }
        put_text(self, x + key + 5, y + 4, "", label_of(self, part), WIDTH - 26);
        x += width + 9;
    }
    self->top += self->top ? 6 : 2;
}

static bool in_rows(const drawing *self) {
    return self->chart->style == EE_CHART_BARS || self->chart->style == EE_CHART_RANGES;
}

/* Whether this bar goes on top of the one before it, which may be NULL. */
static bool stacks(const drawing *self, const ee_item *part, const ee_item *before) {
    return before && part->kind == EE_ITEM_BAR &&
           strcmp(label_of(self, part), label_of(self, before)) == 0;
}

static void measure(drawing *self) {
    ee_axis *values = in_rows(self) ? &self->x : &self->y;
    const ee_item *before = NULL;
    double stack = 0;
    for (size_t i = 0; self->chart->values[0] != self->chart->values[1] && i < 2; i++) {
        ee_axis_take(values, self->chart->values[i]);
    }
    for (const ee_item *part = self->chart; walk(self, &part);) {
        const double *at = part->values;
        if (part->kind == EE_ITEM_LEVEL || part->kind == EE_ITEM_BAND) {
            ee_axis_take(values, at[0]);
            ee_axis_take(values, at[part->kind == EE_ITEM_BAND]);
        } else if (part->kind == EE_ITEM_BAR || part->kind == EE_ITEM_RANGE) {
            const bool stacked = stacks(self, part, before);
            stack = at[0] + (stacked ? stack : 0);
            self->rows += !stacked;
            self->label_width = fmax(self->label_width, text_width(label_of(self, part)));
            ee_axis_take(values, stack);
            ee_axis_take(values, at[1]);
            ee_axis_take(values, at[2]);
            before = part;
        } else if (part->kind >= EE_ITEM_POINT) {
            const double radius = part->kind == EE_ITEM_DISC ? at[2] : 0;
            const size_t other = part->kind == EE_ITEM_BOX ? 2 : 0;
            ee_axis_take(&self->x, at[0] - radius);
            ee_axis_take(&self->x, at[other] + radius);
            ee_axis_take(&self->y, at[1] - radius);
            ee_axis_take(&self->y, at[other + 1] + radius);
        }
    }
}

static void draw_x_axis(drawing *self) {
    const char *label = ee_item_text(self->page, self->chart, 1);
    double tick;
    double free_from = 0;
    for (int i = 0; ee_axis_tick(&tick, &self->x, i); i++) {
        const double x = ee_axis_place(&self->x, tick);
        const double half = text_width(ee_figure(tick).text) / 2;
        put_line(self, x, in_rows(self) ? self->top : self->bottom, x, self->bottom + 4,
                 in_rows(self) && tick != 0 ? GRID : ZERO);
        const double middle = fmin(x, WIDTH - half);
        if (middle - half >= free_from) {
            put_text(self, middle, self->bottom + 16, MIDDLE SOFT, ee_figure(tick).text, WIDTH);
            free_from = x + half + 4;
        }
    }
    const double middle = text_width(label) > self->x.to - self->x.from
                              ? WIDTH / 2.0
                              : (self->x.from + self->x.to) / 2;
    put_text(self, middle, self->bottom + 32, MIDDLE SOFT, label, WIDTH);
}

static void draw_levels(drawing *self) {
    size_t levels = 0;
    for (const ee_item *part = self->chart; walk(self, &part);) {
        const char *style = LEVELS[levels % EE_COUNT(LEVELS)];
        const double at = ee_axis_place(in_rows(self) ? &self->x : &self->y, part->values[0]);
        if (part->kind == EE_ITEM_LEVEL && in_rows(self)) {
            put_line(self, at, self->top, at, self->bottom, style);
        } else if (part->kind == EE_ITEM_LEVEL) {
            put_line(self, self->x.from, at, self->x.to, at, style);
        } else if (part->kind == EE_ITEM_BAND && !in_rows(self)) {
            put_box(self, self->x.from, at, self->x.to, ee_axis_place(&self->y, part->values[1]),
                    self->colour, 0.22);
        }
        levels += part->kind == EE_ITEM_LEVEL;
    }
}

static void draw_rows(drawing *self) {
    const double labels = fmin(self->label_width, LABEL_WIDTH);
    self->x.from = labels + 14;
    self->x.to = WIDTH - VALUE_WIDTH - 6;
    self->x.fractional |= self->x.high - self->x.low <= 1;
    self->bottom = self->top + (double)self->rows * ROW;
    ee_axis_fit(&self->x, 5, self->chart->style == EE_CHART_RANGES);
    draw_x_axis(self);
    const ee_item *before = NULL;
    double y = self->top - ROW / 2.0;
    double stack = 0;
    for (const ee_item *part = self->chart;;) {
        const bool more = walk(self, &part);
        if (more && part->kind != EE_ITEM_BAR && part->kind != EE_ITEM_RANGE) {
            continue;
        }
        if (before && !(more && stacks(self, part, before))) {
            put_text(self, labels + 4, y + 4, RIGHT, label_of(self, before), LABEL_WIDTH);
            put_text(self, WIDTH - 2, y + 4, RIGHT SOFT, ee_figure(stack).text, WIDTH);
            stack = 0;
        }
        if (!more) {
            break;
        }
        y += stacks(self, part, before) ? 0 : ROW;
        const char *colour =
            self->series ? self->colour : arm_colour(self, label_of(self, part), self->colour);
        const double start = ee_axis_place(&self->x, stack);
        stack += part->values[0];
        if (part->kind == EE_ITEM_BAR) {
            put_box(self, start, y - 6, ee_axis_place(&self->x, stack), y + 6, colour, 1);
        } else {
            put_box(self, ee_axis_place(&self->x, part->values[1]), y - 4,
                    ee_axis_place(&self->x, part->values[2]), y + 4, colour, 0.4);
            put_disc(self, ee_axis_place(&self->x, stack), y, 3.6, colour);
        }
        before = part;
    }
    draw_levels(self);
}

/* Draws the points from this one on, and gives the last of them. */
static const ee_item *draw_points(const drawing *self, const ee_item *first) {
    const ee_chart_kind kind = (ee_chart_kind)self->chart->style;
    size_t count = 0;
    while (first[count].kind == EE_ITEM_POINT) {
        count++;
    }
    /* Steps often coincide, and the first series must show under the next. */
    const double width = kind == EE_CHART_STEPS && self->series == 1 ? 4 : 1.8;
    const bool dotted =
        kind == EE_CHART_DOTS || count == 1 || (kind == EE_CHART_LINES && count <= 16);
    for (size_t i = 0; dotted && i < count; i++) {
        put_disc(self, ee_axis_place(&self->x, first[i].values[0]),
                 ee_axis_place(&self->y, first[i].values[1]), count > 60 ? 1.6 : 3, self->colour);
    }
    for (size_t i = 0; kind != EE_CHART_DOTS && i < count; i++) {
        ee_buffer_printf(self->out,
                         i == 0                   ? "<path d=\"M%.1f %.1f"
                         : kind == EE_CHART_STEPS ? "H%.1fV%.1f"
                                                  : "L%.1f %.1f",
                         ee_axis_place(&self->x, first[i].values[0]),
                         ee_axis_place(&self->y, first[i].values[1]));
    }
    if (kind != EE_CHART_DOTS) {
        ee_buffer_printf(self->out,
                         "\" fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" "
                         "stroke-linejoin=\"round\"/>",
                         self->colour, width);
    }
    return first + count - 1;
}

static void draw_shapes(drawing *self) {
    for (const ee_item *part = self->chart; walk(self, &part);) {
        const double *at = part->values;
        const double x = ee_axis_place(&self->x, at[0]);
        const double y = ee_axis_place(&self->y, at[1]);
        if (part->kind == EE_ITEM_POINT) {
            part = draw_points(self, part);
        } else if (part->kind == EE_ITEM_BOX) {
            put_box(self, x, y, ee_axis_place(&self->x, at[2]), ee_axis_place(&self->y, at[3]),
                    self->series ? self->colour : "currentColor", self->series ? 1 : 0.1);
        } else if (part->kind == EE_ITEM_DISC) {
            put_disc(self, x, y, fmax(ee_axis_place(&self->x, at[0] + at[2]) - x, 2), self->colour);
        }
    }
}

static void draw_plot(drawing *self) {
    const char *label = ee_item_text(self->page, self->chart, 2);
    put_text(self, 4, self->top + 9, SOFT, label, WIDTH - 8);
    self->top += label[0] ? 22 : 6;
    self->bottom = self->top + PLOT_HEIGHT;
    self->y.fractional |= self->chart->style != EE_CHART_STEPS && self->y.high - self->y.low <= 1;
    ee_axis_fit(&self->y, 5, true);
    self->y.from = self->bottom;
    self->y.to = self->top;
    double tick;
    for (int i = 0; ee_axis_tick(&tick, &self->y, i); i++) {
        self->x.from = fmax(self->x.from, text_width(ee_figure(tick).text) + 10);
    }
    self->x.to = WIDTH - 14;
    if (self->chart->style == EE_CHART_DOTS) {
        const double room = (self->x.high - self->x.low) / 24;
        self->x.low -= isfinite(room) ? room : 0;
        self->x.high += isfinite(room) ? room : 0;
    }
    ee_axis_fit(&self->x, self->x.high - self->x.low < 12 && !self->x.fractional ? 12 : 6, false);
    for (int i = 0; ee_axis_tick(&tick, &self->y, i); i++) {
        const double y = ee_axis_place(&self->y, tick);
        put_line(self, self->x.from, y, self->x.to, y, tick == 0 ? ZERO : GRID);
        put_text(self, self->x.from - 6, y + 4, RIGHT SOFT, ee_figure(tick).text, WIDTH);
    }
    draw_x_axis(self);
    draw_levels(self);
    draw_shapes(self);
}

static void draw_plan(drawing *self) {
    ee_axis_fit(&self->x, 1, false);
    ee_axis_fit(&self->y, 1, false);
    const double width = self->x.high - self->x.low;
    const double height = self->y.high - self->y.low;
    const double scale = fmin((WIDTH - 8) / width, PLAN_HEIGHT / height);
    self->bottom = self->top + height * scale;
    self->x.from = (WIDTH - width * scale) / 2;
    self->x.to = WIDTH - self->x.from;
    self->y.from = self->bottom;
    self->y.to = self->top;
    draw_shapes(self);
}

void ee_svg_write(ee_buffer *out, const ee_page *page, const ee_item *chart) {
    EE_AUTO(ee_buffer_free) ee_buffer body = {0};
    drawing self = {&body, page, chart, ee_axis_empty(), ee_axis_empty()};
    measure(&self);
    draw_legend(&self);
    (chart->style == EE_CHART_PLAN ? draw_plan : in_rows(&self) ? draw_rows : draw_plot)(&self);
    double height = self.bottom + (chart->style == EE_CHART_PLAN ? 4 : chart->texts[1] ? 38 : 22);
    if (page->label) {
        height += LEGEND_ROW;
        put_text(&self, WIDTH - 2, height - 5, RIGHT " font-style=\"italic\"", page->label, WIDTH);
    }
    ee_buffer_printf(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
                     "viewBox=\"0 0 %d %.0f\" role=\"img\" font-family=\"sans-serif\" "
                     "font-size=\"11\" fill=\"currentColor\"><title>",
                     WIDTH, height, WIDTH, height);
    ee_xml_text(out, label_of(&self, chart));
    ee_buffer_printf(out, "</title>%s</svg>", ee_buffer_string(&body));
    out->failed |= body.failed;
}
