/* What a player of an ARC-AGI-3 game sees and does. Worlds and agents share it; it holds no state.
 */
#ifndef EE_WORLDS_ARC_VIEW_H
#define EE_WORLDS_ARC_VIEW_H

#include "base/buffer.h"
#include "contract/space.h"

enum {
    EE_ARC_SIDE = 64,
    EE_ARC_CELLS = EE_ARC_SIDE * EE_ARC_SIDE,
    EE_ARC_COLORS = 16,
    EE_ARC_ANIMATION = 3
};

enum {
    EE_ARC_RESET,
    EE_ARC_UP,
    EE_ARC_DOWN,
    EE_ARC_LEFT,
    EE_ARC_RIGHT,
    EE_ARC_INTERACT,
    EE_ARC_CLICK,
    EE_ARC_UNDO,
    EE_ARC_ACTIONS
};

enum {
    EE_ARC_NOT_FINISHED,
    EE_ARC_WIN,
    EE_ARC_GAME_OVER,
    EE_ARC_STATES
};

/* The toolkit's name for each state, then NULL. */
extern const char *const ee_arc_state_names[EE_ARC_STATES + 1];

/* A value of the observation space. It is packed, so a pointer to any such value may be cast. */
typedef struct __attribute__((packed)) ee_arc_view {
    int64_t state;
    int64_t levels_completed;
    int64_t levels;
    int64_t actions_left;
    int64_t frames; /* how many the last action drew, `frame` included */
    /* The actions that the game offers, or only reset after a game over. Reset is always legal. */
    uint8_t action_mask[EE_ARC_ACTIONS];
    uint8_t frame[EE_ARC_CELLS]; /* row by row */
    /* The frames before the last, in order, then zeros. Of more than fit: the first, the middle
     * one and the last. */
    uint8_t animation[EE_ARC_ANIMATION][EE_ARC_CELLS];
} ee_arc_view;

/* A value of the action space. Only a click reads x and y. */
typedef struct __attribute__((packed)) ee_arc_action {
    int64_t id, x, y;
} ee_arc_action;

/* Both return NULL on failure, with the error set. */
ee_space *ee_arc_observation_space(void);
ee_space *ee_arc_action_space(void);

/* Refuses any spaces but those two as agent_unsuited. */
ee_status ee_arc_require_spaces(const ee_space *observations, const ee_space *actions,
                                const char *agent);

/* How many frames of `animation` are in use. */
static inline size_t ee_arc_animation_count(const ee_arc_view *view) {
    return view->frames > EE_ARC_ANIMATION ? EE_ARC_ANIMATION : (size_t)view->frames - 1;
}

/* Why an action cannot be taken. Both strings are static, and NULL if it can. */
typedef struct ee_arc_veto {
    const char *code; /* terminal, out_of_quota, out_of_range or not_legal */
    const char *reason;
} ee_arc_veto;

ee_arc_veto ee_arc_check(const ee_arc_view *view, ee_arc_action action);

/* A frame as text, without loss. A line is "ROW: RUNS" or, for equal rows, "FIRST-LAST: RUNS". A
 * run is a colour in hex, followed by "x" and a length if that is not 1: "0-63: 5x60 a 5x3". */
void ee_arc_frame_encode(ee_buffer *out, const uint8_t *frame);
/* False unless `text` codes exactly one frame. */
bool ee_arc_frame_decode(uint8_t *frame, const char *text);

/* Red, green and blue of each colour, as the official player shows them. */
extern const uint8_t ee_arc_palette[EE_ARC_COLORS][3];

#endif
