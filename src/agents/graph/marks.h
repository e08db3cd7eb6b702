/* Many games draw a mark where the last click fell. Left in, it would make every state new. */
#ifndef EE_AGENTS_GRAPH_MARKS_H
#define EE_AGENTS_GRAPH_MARKS_H

#include "agents/graph/tiling.h"

/* Starts zeroed. */
typedef struct ee_click_marks {
    ee_arc_action click; /* the last */
    bool drawn;          /* its tile was of one colour before it, and no longer after */
    int evidence;        /* how often such a tile was of one colour again after the next click */
} ee_click_marks;

/* Learns from an action, and takes the mark out of the frame after it. `before` is the frame that
 * the last call left. */
void ee_click_marks_erase(ee_click_marks *marks, uint8_t *frame, const uint8_t *before,
                          const ee_tiling *board, ee_arc_action action);

#endif
