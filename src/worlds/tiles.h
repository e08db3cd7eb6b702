/* Pictures of a grid whose cells are plain symbols and colours. */
#ifndef EE_WORLDS_TILES_H
#define EE_WORLDS_TILES_H

#include "base/buffer.h"

typedef struct ee_tiles {
    const uint8_t *cells; /* y * width + x; each is an index into both tables */
    int width, height;
    const char *symbols;
    const uint8_t (*colours)[3];
    int agent_cell;
    uint8_t agent; /* the index that is drawn there */
} ee_tiles;

void ee_tiles_draw_text(const ee_tiles *tiles, ee_buffer *out);
/* The caller frees the pixels. */
ee_status ee_tiles_draw_rgb(const ee_tiles *tiles, uint8_t **pixels, size_t *width, size_t *height);

#endif
