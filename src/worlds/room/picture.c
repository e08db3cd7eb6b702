#include "worlds/room/picture.h"

#include <stdlib.h>

enum {
    WIDTH = 420,
    MARGIN = 500, /* millimetres around the boxes */
    ROWS = 25,
    COLUMNS = 2 * ROWS
};

typedef enum ink {
    PAPER,
    FLOOR,
    LINE,
    BARRIER,
    STATION,
    SPAWN,
    PATH,
    BODY
} ink;

static const uint8_t colours[][3] = {
    [PAPER] = {255, 255, 255}, [FLOOR] = {226, 229, 234}, [LINE] = {206, 210, 218},
    [BARRIER] = {84, 92, 108}, [STATION] = {0, 158, 115}, [SPAWN] = {0, 114, 178},
    [PATH] = {230, 159, 0},    [BODY] = {213, 94, 0}};
static const char letters[] = {[PAPER] = ' ', [FLOOR] = '.', [BARRIER] = '#', [STATION] = 'C',
                               [SPAWN] = 'S', [PATH] = '*',  [BODY] = '@'};

/* A rectangle of cells that shows x to the right and another axis upwards. */
typedef struct view {
    uint8_t *cells;
    int width, height;
    int axis;
    int32_t left, top, across, down; /* millimetres */
    int pen;                         /* cells by which marks are widened */
} view;

static view plan_of(const ee_room *room, int width, int height) {
    ee_box all = room->models[0].box;
    for (size_t i = 0; i < room->count; i++) {
        for (int axis = 0; axis < 2; axis++) {
            const ee_box *box = &room->models[i].box;
            all.low[axis] = box->low[axis] < all.low[axis] ? box->low[axis] : all.low[axis];
            all.high[axis] = box->high[axis] > all.high[axis] ? box->high[axis] : all.high[axis];
        }
    }
    const int32_t wide = all.high[0] - all.low[0];
    const int32_t deep = all.high[1] - all.low[1];
    const int32_t side = (wide > deep ? wide : deep) + 2 * MARGIN;
    const ee_point centre = ee_box_centre(&all);
    return (view){NULL, width, height, 1, centre.at[0] - side / 2, centre.at[1] + side / 2,
                  side, side};
}

static void fill(const view *on, ee_box box, int widen, ink colour) {
    const int left = (box.low[0] - on->left) * on->width / on->across - widen;
    const int right = (box.high[0] - on->left) * on->width / on->across + widen;
    const int top = (on->top - box.high[on->axis]) * on->height / on->down - widen;
    const int bottom = (on->top - box.low[on->axis]) * on->height / on->down + widen;
    for (int row = top < 0 ? 0 : top; row <= bottom && row < on->height; row++) {
        for (int column = left < 0 ? 0 : left; column <= right && column < on->width; column++) {
            on->cells[row * on->width + column] = colour;
        }
    }
}

static void mark(const view *on, ee_point point, int widen, ink colour) {
    fill(on, ee_box_around(point, (ee_point){{0}}), widen, colour);
}

static void draw_metres(const view *on, const ee_box *floor) {
    for (int axis = 0; axis < 2; axis++) {
        for (int32_t at = -EE_ROOM_HALF_WIDTH; at <= EE_ROOM_HALF_WIDTH; at += 1000) {
            ee_box line = *floor;
            line.low[axis] = line.high[axis] = at;
            if (at > floor->low[axis] && at < floor->high[axis]) {
                fill(on, line, 0, LINE);
            }
        }
    }
}

static void draw_segment(const view *on, ee_point from, ee_point to) {
    const int parts = 1 + (abs(to.at[0] - from.at[0]) + abs(to.at[on->axis] - from.at[on->axis])) *
                              on->width / on->across;
    for (int part = 0; part < parts; part++) {
        ee_point point;
        for (int axis = 0; axis < 3; axis++) {
            point.at[axis] = from.at[axis] + (to.at[axis] - from.at[axis]) * part / parts;
        }
        mark(on, point, on->pen, PATH);
    }
}

static void draw(const view *on, const ee_room *room, const ee_point *path, size_t length) {
    const ee_box *floor = &room->models[ee_room_find(room, EE_ROLE_FLOOR)].box;
    fill(on, *floor, 0, FLOOR);
    if (on->pen && on->axis == 1) {
        draw_metres(on, floor);
    }
    for (size_t i = 0; i < room->count; i++) {
        if (room->models[i].role == EE_ROLE_BARRIER) {
            fill(on, room->models[i].box, 0, BARRIER);
        }
    }
    fill(on, room->models[ee_room_find(room, EE_ROLE_STATION)].box, 0, STATION);
    for (size_t i = 1; i < length; i++) {
        draw_segment(on, path[i - 1], path[i]);
    }
    mark(on, room->spawn, 4 * on->pen, SPAWN);
    if (length) {
        mark(on, path[length - 1], 3 * on->pen, BODY);
    }
}

ee_status ee_room_draw_rgb(uint8_t **pixels, size_t *width, size_t *height, const ee_room *room,
                           const ee_point *path, size_t length) {
    view plan = plan_of(room, WIDTH, WIDTH);
    plan.pen = 1;
    /* A fixed height keeps all frames of a film one size; the scale is true for a floor of 12 m. */
    view side = plan;
    side.axis = 2;
    side.top = EE_ROOM_TOP;
    side.down = EE_ROOM_TOP - EE_ROOM_BOTTOM + MARGIN;
    side.height = side.down * WIDTH / (12000 + 2 * MARGIN);

    *width = WIDTH;
    *height = (size_t)plan.height + (size_t)side.height;
    EE_AUTO_FREE uint8_t *cells = NULL;
    EE_NEW(cells, *width * *height);
    plan.cells = cells;
    side.cells = cells + *width * (size_t)plan.height;
    draw(&plan, room, path, length);
    draw(&side, room, path, length);
    EE_NEW(*pixels, 3 * *width * *height);
    for (size_t i = 0; i < *width * *height; i++) {
        memcpy(*pixels + 3 * i, colours[cells[i]], 3);
    }
    return EE_OK;
}

void ee_room_draw_text(ee_buffer *out, const ee_room *room, const ee_point *path, size_t length) {
    uint8_t cells[ROWS][COLUMNS] = {0};
    view plan = plan_of(room, COLUMNS, ROWS);
    plan.cells = (uint8_t *)cells;
    draw(&plan, room, path, length);
    for (int row = 0; row < ROWS; row++) {
        int end = COLUMNS;
        while (end && cells[row][end - 1] == PAPER) {
            end--;
        }
        for (int column = 0; column < end; column++) {
            ee_buffer_add(out, &letters[cells[row][column]], 1);
        }
        ee_buffer_text(out, end ? "\n" : "");
    }
}
