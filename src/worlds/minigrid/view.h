/* What the agent sees, and the forms in which it is handed out. */
#ifndef EE_WORLDS_MINIGRID_VIEW_H
#define EE_WORLDS_MINIGRID_VIEW_H

#include "worlds/minigrid/minigrid.h"

enum {
    EE_GRID_VIEW_AREA_LIMIT = EE_MINIGRID_VIEW_LIMIT * EE_MINIGRID_VIEW_LIMIT
};

/* The cells of the view in the image's order: columns from the agent's left, each from far to
 * near. Hidden ones are EE_GRID_UNSEEN, and the agent's own square shows its hand. */
void ee_grid_view(const ee_minigrid *model, const ee_minigrid_state *state, uint8_t *view);

/* Three bytes a cell: its type, colour and state. */
void ee_grid_encode(uint8_t *image, const uint8_t *cells, size_t count);

#endif
