#include "page/chart.h"

#include "page/axis.h"
#include "page/formats.h"

#include <math.h>

enum {
    WIDTH = EE_CHART_WIDTH,
    PLOT_HEIGHT = 150,
    PLAN_HEIGHT = 210,
    ROW = 20,
    TIGHT_ROW = 13, /* so that a long chart fits a paper's page */
    LOOSE_ROWS = 16,
    LEGEND_ROW = 16,
    LABEL_WIDTH = 136,
    VALUE_WIDTH = 52
};

/* Each can be seen on white and on black. */
static const uint32_t COLOURS[EE_PAGE_SERIES_LIMIT] = {0x3a84de, 0xe8802f, 0x1fa596, 0xb162cf,
                                                       0xc9a11c, 0xe25c86, 0x6f9e35, 0x5ab9e6,
                                                       0x8b8f9a, 0xa9704a, 0x6f68dd, 0xc94f45};

typedef struct drawing {
    const ee_pen *pen;
    const ee_page *page;
    const ee_item *chart;
    ee_axis x, y;
    double top, bottom; /* of what is drawn so far */
    size_t rows;
    double label_width;
    ee_digits digits; /* of the rows' values */
    /* While its parts are walked: */
    size_t series;
    uint32_t colour;
} drawing;

static const char *label_of(const drawing *self, const ee_item *item) {
    return ee_item_text(self->page, item, 0);
}

static uint32_t arm_colour(const drawing *self, const char *name, uint32_t otherwise) {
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
    if (strchr(" .,:;'!|iljtfr-()", (int)point)) {
        return 4.2;
    }
    return strchr("mwMW@%", (int)point) ? 10.4 : 7;
}

static double text_width(const char *text) {
    double width = 0;
    while (*text) {
        width += character_width(ee_utf8_next(&text));
    }
    return width;
}

static void put(const drawing *self, const ee_shape *shape) {
    if (self->pen) {
        self->pen->draw(self->pen->target, shape);
    }
}

static const ee_shape PLAIN = {.opacity = 1};
static const ee_shape PLAIN_RIGHT = {.opacity = 1, .anchor = EE_ANCHOR_END};
static const ee_shape SOFT_LEFT = {.opacity = 0.7};
static const ee_shape SOFT_MIDDLE = {.opacity = 0.7, .anchor = EE_ANCHOR_MIDDLE};
static const ee_shape SOFT_RIGHT = {.opacity = 0.7, .anchor = EE_ANCHOR_END};
static const ee_shape GRID = {.opacity = 0.12};
static const ee_shape ZERO = {.opacity = 0.45};
static const ee_shape LEVELS[] = {{.opacity = 1, .dashes = {5, 3}},
                                  {.opacity = 1, .dashes = {2, 2}},
                                  {.opacity = 1, .dashes = {8, 2, 2, 2}}};

/* Text that is wider than `room` loses its middle, since names often differ only at their ends. */
static void put_text(const drawing *self, double x, double y, ee_shape style, const char *text,
                     double room) {
    const double width = text_width(text);
    char shown[WIDTH + sizeof "…"]; /* no character has more bytes than width */
    char *end = shown;
    bool cut = false;
    for (double done = 0; *text;) {
        const char *start = text;
        const double next = done + character_width(ee_utf8_next(&text));
        if (width <= room || next <= room / 2 - 5 || width - done <= room / 2 - 5) {
            end = mempcpy(end, start, (size_t)(text - start));
        } else if (!cut) {
            end = stpcpy(end, "…");
            cut = true;
        }
        done = next;
    }
    *end = '\0';
    style.kind = EE_SHAPE_TEXT;
    style.points = &(ee_place){x, y};
    style.text = shown;
    if (shown[0]) {
        put(self, &style);
    }
}

static void put_line(const drawing *self, double x, double y, double to_x, double to_y,
                     ee_shape style) {
    style.kind = EE_SHAPE_LINE;
    style.points = (ee_place[]){{x, y}, {to_x, to_y}};
    style.count = 2;
    style.size = 1;
    put(self, &style);
}

static void put_box(const drawing *self, double x, double y, double to_x, double to_y,
                    uint32_t colour, double opacity) {
    const ee_place corners[] = {{fmin(x, to_x), fmin(y, to_y)}, {fmax(x, to_x), fmax(y, to_y)}};
    put(self, &(ee_shape){EE_SHAPE_BOX, colour, opacity, corners, 2});
}

static void put_disc(const drawing *self, double x, double y, double radius, uint32_t colour) {
    put(self, &(ee_shape){EE_SHAPE_DISC, colour, 1, &(ee_place){x, y}, 1, radius});
}

static void draw_legend(drawing *self) {
    double x = WIDTH;
    size_t levels = 0;
    int named = 0;
    for (const ee_item *part = self->chart; walk(self, &part);) {
        const ee_shape style = LEVELS[levels % EE_COUNT(LEVELS)];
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
        put_text(self, x + key + 5, y + 4, PLAIN, label_of(self, part), WIDTH - 26);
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
            ee_digits_take(&self->digits, &(ee_estimate){stack, at[1], at[2]}, 1);
            before = part;
        } else if (part->kind == EE_ITEM_POINT) {
            ee_axis_take(&self->x, at[0]);
            for (size_t i = 1; i < 4; i++) {
                ee_axis_take(&self->y, at[i]);
            }
        } else if (part->kind > EE_ITEM_POINT) {
            const double radius = part->kind == EE_ITEM_DISC ? at[2] : 0;
            const size_t other = part->kind == EE_ITEM_BOX ? 2 : 0;
            ee_axis_take(&self->x, at[0] - radius);
            ee_axis_take(&self->x, at[other] + radius);
            ee_axis_take(&self->y, at[1] - radius);
            ee_axis_take(&self->y, at[other + 1] + radius);
        }
    }
}

/* With the decimals of the step, so that an axis reads 0.20, 0.25, 0.30. */
static ee_figure_text tick_text(const ee_axis *axis, double tick) {
    ee_digits digits = {0};
    ee_digits_take(&digits, &(ee_estimate){axis->step, NAN, NAN}, 1);
    return axis->step < 1 ? ee_figure_with(&digits, tick) : ee_figure(tick);
}

static void draw_x_axis(drawing *self) {
    const char *label = ee_item_text(self->page, self->chart, 1);
    double tick;
    double free_from = 0;
    for (int i = 0; ee_axis_tick(&tick, &self->x, i); i++) {
        const double x = ee_axis_place(&self->x, tick);
        const double half = text_width(tick_text(&self->x, tick).text) / 2;
        put_line(self, x, in_rows(self) ? self->top : self->bottom, x, self->bottom + 4,
                 in_rows(self) && tick != 0 ? GRID : ZERO);
        const double middle = fmin(x, WIDTH - half);
        if (middle - half >= free_from) {
            put_text(self, middle, self->bottom + 16, SOFT_MIDDLE, tick_text(&self->x, tick).text,
                     WIDTH);
            free_from = x + half + 4;
        }
    }
    const double middle = text_width(label) > self->x.to - self->x.from
                              ? WIDTH / 2.0
                              : (self->x.from + self->x.to) / 2;
    put_text(self, middle, self->bottom + 32, SOFT_MIDDLE, label, WIDTH);
}

static void draw_levels(drawing *self) {
    size_t levels = 0;
    for (const ee_item *part = self->chart; walk(self, &part);) {
        const ee_shape style = LEVELS[levels % EE_COUNT(LEVELS)];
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
    const double row = self->rows > LOOSE_ROWS ? TIGHT_ROW : ROW;
    self->bottom = self->top + (double)self->rows * row;
    ee_axis_fit(&self->x, 5, self->chart->style == EE_CHART_RANGES);
    draw_x_axis(self);
    const ee_item *before = NULL;
    double y = self->top - row / 2;
    double stack = 0;
    for (const ee_item *part = self->chart;;) {
        const bool more = walk(self, &part);
        if (more && part->kind != EE_ITEM_BAR && part->kind != EE_ITEM_RANGE) {
            continue;
        }
        if (before && !(more && stacks(self, part, before))) {
            put_text(self, labels + 4, y + 4, PLAIN_RIGHT, label_of(self, before), LABEL_WIDTH);
            put_text(self, WIDTH - 2, y + 4, SOFT_RIGHT, ee_figure_with(&self->digits, stack).text,
                     WIDTH);
            stack = 0;
        }
        if (!more) {
            break;
        }
        y += stacks(self, part, before) ? 0 : row;
        uint32_t colour =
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

static ee_place place_of(const drawing *self, double x, double y) {
    return (ee_place){ee_axis_place(&self->x, x), ee_axis_place(&self->y, y)};
}

static void draw_spread(const drawing *self, const ee_item *points, size_t count) {
    ee_place outline[2 * EE_PAGE_MARK_LIMIT];
    bool wide = false;
    for (size_t i = 0; i < count; i++) {
        const double *at = points[i].values;
        outline[i] = place_of(self, at[0], at[2]);
        outline[2 * count - 1 - i] = place_of(self, at[0], at[3]);
        wide = wide || at[2] < at[3];
    }
    if (wide) {
        put(self, &(ee_shape){EE_SHAPE_AREA, self->colour, 0.2, outline, 2 * count});
    }
}

/* Draws the points from this one on, and gives the last of them. */
static const ee_item *draw_points(const drawing *self, const ee_item *first) {
    const ee_chart_kind kind = (ee_chart_kind)self->chart->style;
    size_t count = 0;
    while (first[count].kind == EE_ITEM_POINT) {
        count++;
    }
    draw_spread(self, first, count);
    const bool dotted =
        kind == EE_CHART_DOTS || count == 1 || (kind == EE_CHART_LINES && count <= 16);
    ee_place line[2 * EE_PAGE_MARK_LIMIT];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const ee_place place = place_of(self, first[i].values[0], first[i].values[1]);
        if (dotted) {
            put_disc(self, place.x, place.y, count > 60 ? 1.6 : 3, self->colour);
        }
        if (i && kind == EE_CHART_STEPS) {
            line[length] = (ee_place){place.x, line[length - 1].y};
            length++;
        }
        line[length++] = place;
    }
    /* Steps often coincide, and the first series must show under the next. */
    const double width = kind == EE_CHART_STEPS && self->series == 1 ? 4 : 1.8;
    if (kind != EE_CHART_DOTS) {
        put(self, &(ee_shape){EE_SHAPE_LINE, self->colour, 1, line, length, width});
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
                    self->series ? self->colour : EE_INK, self->series ? 1 : 0.1);
        } else if (part->kind == EE_ITEM_DISC) {
            put_disc(self, x, y, fmax(ee_axis_place(&self->x, at[0] + at[2]) - x, 2), self->colour);
        }
    }
}

static void draw_plot(drawing *self) {
    const char *label = ee_item_text(self->page, self->chart, 2);
    put_text(self, 4, self->top + 9, SOFT_LEFT, label, WIDTH - 8);
    self->top += label[0] ? 22 : 6;
    self->bottom = self->top + PLOT_HEIGHT;
    self->y.fractional |= self->chart->style != EE_CHART_STEPS && self->y.high - self->y.low <= 1;
    ee_axis_fit(&self->y, 5, true);
    self->y.from = self->bottom;
    self->y.to = self->top;
    double tick;
    for (int i = 0; ee_axis_tick(&tick, &self->y, i); i++) {
        self->x.from = fmax(self->x.from, text_width(tick_text(&self->y, tick).text) + 10);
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
        put_text(self, self->x.from - 6, y + 4, SOFT_RIGHT, tick_text(&self->y, tick).text, WIDTH);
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

double ee_chart_draw(const ee_pen *pen, const ee_page *page, const ee_item *chart) {
    drawing self = {pen, page, chart, ee_axis_empty(), ee_axis_empty()};
    measure(&self);
    draw_legend(&self);
    double margin = chart->texts[1] ? 38 : 22;
    if (chart->style == EE_CHART_PLAN) {
        draw_plan(&self);
        margin = 4;
    } else if (in_rows(&self)) {
        draw_rows(&self);
    } else {
        draw_plot(&self);
    }
    if (page->label) {
        margin += LEGEND_ROW;
        put_text(&self, WIDTH - 2, self.bottom + margin - 5, PLAIN_RIGHT, page->label, WIDTH);
    }
    return ceil(self.bottom + margin);
}
