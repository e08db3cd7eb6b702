/* What a board world tells its agents, beyond its spaces.
 *
 * The observation is a Dict of uint8 arrays: "board" (height x width ids), "body", "hand" (the
 * carried id, or 0), "heading" and "position" (x, y). y grows downwards. */
#ifndef EE_CONTRACT_BOARD_H
#define EE_CONTRACT_BOARD_H

typedef enum ee_body {
    EE_BODY_HANDED, /* all six actions below */
    EE_BODY_WALKER, /* the first three */
    EE_BODY_SLIDER, /* one move for each compass direction; its heading stays 0 */
    EE_BODY_COUNT
} ee_body;

enum {
    EE_BOARD_LEFT,
    EE_BOARD_RIGHT,
    EE_BOARD_FORWARD,
    EE_BOARD_PICKUP,
    EE_BOARD_DROP,
    EE_BOARD_TOGGLE
};

/* Compass order. */
enum {
    EE_BOARD_EAST,
    EE_BOARD_SOUTH,
    EE_BOARD_WEST,
    EE_BOARD_NORTH,
    EE_BOARD_DIRECTIONS
};

static inline int ee_board_dx(int direction) {
    return (direction == EE_BOARD_EAST) - (direction == EE_BOARD_WEST);
}

static inline int ee_board_dy(int direction) {
    return (direction == EE_BOARD_SOUTH) - (direction == EE_BOARD_NORTH);
}

static inline int ee_body_actions(ee_body body) {
    static const int counts[EE_BODY_COUNT] = {6, 3, 4};
    return counts[body];
}

#endif
