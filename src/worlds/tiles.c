#include "worlds/tiles.h"

enum {
    TILE_PIXELS = 32
};

static uint8_t shown(const ee_tiles *tiles, size_t x, size_t y) {
    const size_t cell = y * tiles->width + x;
    return cell == (size_t)tiles->agent_cell ? tiles->agent : tiles->cells[cell];
}

void ee_tiles_draw_text(const ee_tiles *tiles, ee_buffer *out) {
    for (int y = 0; y < tiles->height; y++) {
        for (int x = 0; x < tiles->width; x++) {
            ee_buffer_add(out, &tiles->symbols[shown(tiles, x, y)], 1);
        }
        ee_buffer_text(out, "\n");
    }
}

ee_status ee_tiles_draw_rgb(const ee_tiles *tiles, uint8_t **pixels, size_t *width,
                            size_t *height) {
    *width = (size_t)tiles->width * TILE_PIXELS;
    *height = (size_t)tiles->height * TILE_PIXELS;
    EE_NEW(*pixels, *width * *height * 3);
    for (size_t y = 0; y < *height; y++) {
        for (size_t x = 0; x < *width; x++) {
            const uint8_t index = shown(tiles, x / TILE_PIXELS, y / TILE_PIXELS);
            memcpy(*pixels + (y * *width + x) * 3, tiles->colours[index], 3);
        }
    }
    return EE_OK;
}
