#include "worlds/minigrid/view.h"

#include "worlds/minigrid/family.h"

/* The squares that light passes through along a row, from those in `lit`. */
static uint64_t spread(uint64_t lit, uint64_t clear) {
    uint64_t reached = lit & clear;
    for (uint64_t before = 0; reached != before;) {
        before = reached;
        reached |= (reached << 1 | reached >> 1) & clear;
    }
    return reached;
}

void ee_grid_view(const ee_minigrid *model, const ee_minigrid_state *state, uint8_t *view) {
    const int size = model->view_size;
    const int half = size / 2;
    const int ahead_x = ee_grid_step_x(state->heading);
    const int ahead_y = ee_grid_step_y(state->heading);
    const unsigned opaque = model->see_through ? 0 : EE_GRID_OPAQUE;
    memset(view, EE_GRID_UNSEEN, (size_t)size * (size_t)size);
    uint64_t lit = (uint64_t)1 << half;
    for (int depth = 0; depth < size && lit; depth++) {
        uint8_t row[EE_MINIGRID_VIEW_LIMIT];
        uint64_t clear = 0;
        for (int i = 0; i < size; i++) {
            const int x = state->x + depth * ahead_x - (i - half) * ahead_y;
            const int y = state->y + depth * ahead_y + (i - half) * ahead_x;
            const bool inside = x >= 0 && x < model->width && y >= 0 && y < model->height;
            row[i] = inside ? state->cells[y * model->width + x] : EE_GRID_WALL_CELL;
            clear |= (uint64_t)!ee_grid_is(row[i], opaque) << i;
        }
        /* A clear square that is lit lights its neighbours, and the three squares beyond it. */
        const uint64_t reached = spread(lit, clear);
        const uint64_t beyond = reached | reached << 1 | reached >> 1;
        for (int i = 0; i < size; i++) {
            view[i * size + size - 1 - depth] = (lit | beyond) >> i & 1 ? row[i] : EE_GRID_UNSEEN;
        }
        lit = beyond;
    }
    view[half * size + size - 1] = state->carried ? state->carried : EE_GRID_EMPTY;
}

void ee_grid_encode(uint8_t *image, const uint8_t *cells, size_t count) {
    /* Copying four bytes is quicker than three, and the next cell overwrites the fourth. */
    for (size_t i = 0; i + 1 < count; i++) {
        memcpy(image + 3 * i, ee_minigrid_codes[cells[i]], 4);
    }
    memcpy(image + 3 * (count - 1), ee_minigrid_codes[cells[count - 1]], 3);
}

void ee_minigrid_observe(const ee_minigrid *model, const ee_minigrid_state *state, uint8_t *image) {
    model->observe(model, state, 1, image);
}
