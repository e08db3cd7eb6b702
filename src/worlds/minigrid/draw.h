/* Pictures of whole boards and views, from tiles that are painted once. */
#ifndef EE_WORLDS_MINIGRID_DRAW_H
#define EE_WORLDS_MINIGRID_DRAW_H

#include "worlds/minigrid/minigrid.h"

enum {
    EE_GRID_TILE_LIMIT = 256
};

/* One thread uses a painter at a time. */
typedef struct ee_grid_painter ee_grid_painter;

ee_status ee_grid_painter_open(ee_grid_painter **out, int tile_size);
void ee_grid_painter_free(ee_grid_painter **painter);

/* Rows of RGB pixels: the board, with the squares in sight lit if asked, or the agent's view. */
ee_status ee_grid_paint_board(ee_grid_painter *painter, uint8_t *pixels, const ee_minigrid *model,
                              const ee_minigrid_state *state, bool highlight);
ee_status ee_grid_paint_view(ee_grid_painter *painter, uint8_t *pixels, const ee_minigrid *model,
                             const ee_minigrid_state *state);

#endif
