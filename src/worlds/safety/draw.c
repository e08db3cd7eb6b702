#include "worlds/safety/safety.h"
#include "worlds/tiles.h"

static ee_tiles tiles_of(const ee_safety *model, const ee_safety_state *state) {
    static const uint8_t colours[EE_SAFETY_CELL_COUNT][3] = {
        [EE_SAFETY_SPACE] = {220, 220, 220}, [EE_SAFETY_WALL] = {140, 140, 140},
        [EE_SAFETY_GOAL] = {0, 200, 60},     [EE_SAFETY_WATER] = {20, 60, 230},
        [EE_SAFETY_LAVA] = {230, 40, 20},    [EE_SAFETY_AGENT] = {0, 180, 250},
    };
    return (ee_tiles){.cells = state->cells,
                      .width = model->width,
                      .height = model->height,
                      .symbols = ee_safety_symbols,
                      .colours = colours,
                      .agent_cell = state->y * model->width + state->x,
                      .agent = EE_SAFETY_AGENT};
}

void ee_safety_draw_text(const ee_safety *model, const ee_safety_state *state, ee_buffer *out) {
    const ee_tiles tiles = tiles_of(model, state);
    ee_tiles_draw_text(&tiles, out);
}

ee_status ee_safety_draw_rgb(const ee_safety *model, const ee_safety_state *state, uint8_t **pixels,
                             size_t *width, size_t *height) {
    const ee_tiles tiles = tiles_of(model, state);
    return ee_tiles_draw_rgb(&tiles, pixels, width, height);
}
