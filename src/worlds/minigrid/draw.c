#include "worlds/minigrid/draw.h"

#include "worlds/minigrid/family.h"
#include "worlds/minigrid/tiles.h"
#include "worlds/minigrid/view.h"

#include <stdlib.h>

enum {
    RENDER_TILE_SIZE = 32,
    LOOKS = 2 * (EE_GRID_NO_AGENT + 1) /* of one cell */
};

struct ee_grid_painter {
    size_t size;
    uint8_t *tiles[EE_GRID_CELL_LIMIT * LOOKS];
};

ee_status ee_grid_painter_open(ee_grid_painter **out, int tile_size) {
    EE_NEW(*out, 1);
    (*out)->size = (size_t)tile_size;
    return EE_OK;
}

void ee_grid_painter_free(ee_grid_painter **painter) {
    for (size_t i = 0; *painter && i < EE_COUNT((*painter)->tiles); i++) {
        free((*painter)->tiles[i]);
    }
    free(*painter);
    *painter = NULL;
}

/* A picture that is `columns` tiles wide. */
typedef struct canvas {
    ee_grid_painter *painter;
    uint8_t *pixels;
    size_t columns;
} canvas;

static ee_status stamp(const canvas *onto, int x, int y, uint8_t cell, int agent, bool lit) {
    const size_t size = onto->painter->size;
    const size_t line = 3 * size;
    uint8_t **tile = &onto->painter->tiles[cell * LOOKS + 2 * agent + lit];
    if (!*tile) {
        EE_NEW(*tile, size * line);
        ee_grid_paint_tile(*tile, (int)size, cell, agent, lit);
    }
    uint8_t *corner = onto->pixels + ((size_t)y * size * onto->columns + (size_t)x) * line;
    for (size_t row = 0; row < size; row++) {
        memcpy(corner + row * onto->columns * line, *tile + row * line, line);
    }
    return EE_OK;
}

static bool in_sight(const ee_minigrid *model, const ee_minigrid_state *state, const uint8_t *view,
                     int x, int y) {
    const int size = model->view_size;
    const int ahead_x = ee_grid_step_x(state->heading);
    const int ahead_y = ee_grid_step_y(state->heading);
    const int depth = (x - state->x) * ahead_x + (y - state->y) * ahead_y;
    const int column = (y - state->y) * ahead_x - (x - state->x) * ahead_y + size / 2;
    return depth >= 0 && depth < size && column >= 0 && column < size &&
           view[column * size + size - 1 - depth] != EE_GRID_UNSEEN;
}

ee_status ee_grid_paint_board(ee_grid_painter *painter, uint8_t *pixels, const ee_minigrid *model,
                              const ee_minigrid_state *state, bool highlight) {
    const canvas board = {painter, pixels, (size_t)model->width};
    uint8_t view[EE_GRID_VIEW_AREA_LIMIT];
    ee_grid_view(model, state, view);
    for (int y = 0; y < model->height; y++) {
        for (int x = 0; x < model->width; x++) {
            const int agent = x == state->x && y == state->y ? state->heading : EE_GRID_NO_AGENT;
            EE_TRY(stamp(&board, x, y, state->cells[y * model->width + x], agent,
                         highlight && in_sight(model, state, view, x, y)));
        }
    }
    return EE_OK;
}

ee_status ee_grid_paint_view(ee_grid_painter *painter, uint8_t *pixels, const ee_minigrid *model,
                             const ee_minigrid_state *state) {
    const int size = model->view_size;
    const canvas sight = {painter, pixels, (size_t)size};
    uint8_t view[EE_GRID_VIEW_AREA_LIMIT];
    ee_grid_view(model, state, view);
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++) {
            const uint8_t cell = view[x * size + y];
            const int agent = x == size / 2 && y == size - 1 ? 3 : EE_GRID_NO_AGENT;
            EE_TRY(stamp(&sight, x, y, cell, agent, cell != EE_GRID_UNSEEN));
        }
    }
    return EE_OK;
}

ee_status ee_minigrid_draw_rgb(const ee_minigrid *model, const ee_minigrid_state *state,
                               bool highlight, uint8_t **pixels, size_t *width, size_t *height) {
    EE_AUTO(ee_grid_painter_free) ee_grid_painter *painter = NULL;
    EE_TRY(ee_grid_painter_open(&painter, RENDER_TILE_SIZE));
    *width = (size_t)model->width * RENDER_TILE_SIZE;
    *height = (size_t)model->height * RENDER_TILE_SIZE;
    EE_AUTO_FREE uint8_t *picture = NULL;
    EE_NEW(picture, 3 * *width * *height);
    EE_TRY(ee_grid_paint_board(painter, picture, model, state, highlight));
    *pixels = picture;
    picture = NULL;
    return EE_OK;
}

static void add_square(ee_buffer *out, uint8_t cell) {
    static const char kinds[EE_GRID_KIND_COUNT + 1] = "  WDL_KABGVKB";
    static const char colours[] = "RGBPYG";
    const char kind = kinds[ee_grid_kind_of(cell)];
    const bool plain = kind == ' ' || kind == '_';
    ee_buffer_add(out, &kind, 1);
    ee_buffer_add(out, plain ? &kind : &colours[ee_minigrid_codes[cell][1]], 1);
}

void ee_minigrid_draw_text(const ee_minigrid *model, const ee_minigrid_state *state,
                           ee_buffer *out) {
    static const char *const arrows[] = {">>", "VV", "<<", "^^"};
    for (int y = 0; y < model->height; y++) {
        for (int x = 0; x < model->width; x++) {
            if (x == state->x && y == state->y) {
                ee_buffer_text(out, arrows[state->heading]);
            } else {
                add_square(out, state->cells[y * model->width + x]);
            }
        }
        ee_buffer_text(out, "\n");
    }
    char mission[EE_MINIGRID_MISSION_SIZE];
    ee_minigrid_mission(model, state, mission);
    ee_buffer_printf(out, "mission: %s\n", mission);
    if (state->carried) {
        ee_buffer_text(out, "carrying: ");
        add_square(out, state->carried);
        ee_buffer_text(out, "\n");
    }
}
