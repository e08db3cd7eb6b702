/* Tells the pieces that move from those that lie still, and measures how far apart they are. Still
 * ones are taken from the level's first frame, so a target counts even while it is covered. */
#ifndef EE_AGENTS_GRAPH_GAPS_H
#define EE_AGENTS_GRAPH_GAPS_H

#include "agents/perception/objects.h"

/* What a level may want. To the first two, add 16 times a still colour, and a moving one. */
enum {
    EE_GOAL_PAIRS = EE_ARC_COLORS * EE_ARC_COLORS,
    EE_GOAL_COVER = 0,                     /* each still cell has a moving one on it or near it */
    EE_GOAL_REACH = EE_GOAL_PAIRS,         /* each moving cell is on or near a still one */
    EE_GOAL_COVER_ALL = 2 * EE_GOAL_PAIRS, /* every colour covers its own */
    EE_GOAL_GATHER,                        /* plus a colour, whose moving pieces meet */
    EE_GOAL_CLEAR = EE_GOAL_GATHER + EE_ARC_COLORS, /* plus a colour, of which nothing is left */
    EE_GOALS = EE_GOAL_CLEAR + EE_ARC_COLORS,
    EE_NO_GAP = UINT16_MAX
};

typedef struct ee_gaps {
    uint16_t of[EE_GOALS];           /* how far a state is from each goal, or EE_NO_GAP */
    uint32_t layouts[EE_ARC_COLORS]; /* a hash of where each colour's moving cells are */
} ee_gaps;

/* Of one level. */
typedef struct ee_pieces {
    ee_objects opening;
    bool moves[EE_ARC_CELLS]; /* by object of the opening: it has been seen elsewhere */

    /* These follow from the two above. */
    int movers[EE_ARC_COLORS], targets[EE_ARC_COLORS]; /* how many pieces of each colour */
    uint8_t backdrop[EE_ARC_CELLS];                    /* the opening, with the movers cut out */
    uint16_t target_cells[EE_ARC_CELLS];
    int target_cell_count;
    uint8_t to_target[EE_ARC_COLORS][EE_ARC_CELLS]; /* distances */
} ee_pieces;

void ee_pieces_start(ee_pieces *pieces, const ee_objects *opening);

/* True if the scene shows that another piece moves. Gaps measured before are then out of date. */
bool ee_pieces_watch(ee_pieces *pieces, const ee_objects *scene);

/* Whether an object of the opening is a still piece. */
bool ee_pieces_is_target(const ee_pieces *pieces, size_t object);

/* Leaves EE_GOAL_COVER_ALL to the caller. */
void ee_gaps_measure(ee_gaps *gaps, const ee_pieces *pieces, const uint8_t *frame);

#endif
