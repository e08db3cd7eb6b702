/* What an agent can know of an anonymous board: where each id lies, which ids move, and what came
 * of its last move. It follows the observations cell by cell, so a step costs only its changes. */
#ifndef EE_AGENTS_BOARD_SCENE_H
#define EE_AGENTS_BOARD_SCENE_H

#include "contract/agent.h"
#include "contract/board.h"

enum {
    EE_SCENE_SIDE_LIMIT = 32,
    EE_SCENE_CELL_LIMIT = EE_SCENE_SIDE_LIMIT * EE_SCENE_SIDE_LIMIT,
    EE_SCENE_WORD_LIMIT = EE_SCENE_CELL_LIMIT / 64,
    EE_ID_COUNT = 256,
    EE_NO_CELL = -1
};

typedef enum ee_act {
    EE_ACT_ENTER,
    EE_ACT_PICK,
    EE_ACT_TOGGLE,
    EE_ACT_COUNT,
    EE_ACT_DROP = EE_ACT_COUNT, /* neither of these two is an attempt */
    EE_ACT_NONE
} ee_act;

typedef enum ee_outcome {
    EE_OUTCOME_PASS,
    EE_OUTCOME_NOOP,
    EE_OUTCOME_HURT,
    EE_OUTCOME_GOAL,
    EE_OUTCOME_PICK,
    EE_OUTCOME_OPEN,
    EE_OUTCOME_COUNT,
    EE_OUTCOME_UNKNOWN = EE_OUTCOME_COUNT
} ee_outcome;

/* As memory files spell them; NULL ends each. */
extern const char *const ee_act_names[EE_ACT_COUNT + 1];
extern const char *const ee_outcome_names[EE_OUTCOME_COUNT + 1];

/* A signature is 16 * mover + 4 * size + border. */
enum {
    EE_SIGNATURE_MOVER = 16,
    EE_SIGNATURE_SIZE = 12,
    EE_SIGNATURE_BORDER = 3
};

/* A set of cells. Cell y * width + x is that bit; only the scene's `words` words count. */
typedef struct ee_cells {
    uint64_t words[EE_SCENE_WORD_LIMIT];
} ee_cells;

/* All the cells that show one id. */
typedef struct ee_thing {
    uint16_t count, on_ring;
    uint8_t signature;
    bool seen, mover;
    ee_cells cells;
} ee_thing;

typedef struct ee_scene {
    int width, height, cell_count, words;
    ee_cells ring, not_first_column, not_last_column;
    size_t board_at, body_at, hand_at, heading_at, position_at;

    ee_body body;
    int position, heading;
    uint8_t underfoot; /* the id on which the agent started */
    uint8_t hand;
    uint8_t board[EE_SCENE_CELL_LIMIT];
    uint8_t ids[EE_ID_COUNT]; /* all seen in this episode; some may have left the board */
    int id_count;
    ee_thing things[EE_ID_COUNT];

    /* What the last step changed: the hand, a signature or the set of ids on the board; and any
     * cell or the position. */
    bool roles_changed, layout_changed;
} ee_scene;

/* One step's action and what it is aimed at. */
typedef struct ee_move {
    int64_t action;
    ee_act act;
    int cell;                         /* EE_NO_CELL with EE_ACT_NONE */
    uint8_t subject, signature, hand; /* of an attempt, from before it; ENTER has hand 0 */
} ee_move;

/* Fits a zeroed scene to a board world's spaces, and refuses any others (agent_unsuited). */
ee_status ee_scene_open(ee_scene *scene, const ee_agent_setup *setup);

/* Takes in an episode's first observation. */
ee_status ee_scene_start(ee_scene *scene, const void *observation);

/* Takes in the step that followed `move`. The outcome is unknown unless that was an attempt. */
ee_status ee_scene_advance(ee_scene *scene, ee_outcome *outcome, const ee_move *move,
                           const ee_turn *turn);

/* The cell next to `cell` in a compass direction, or EE_NO_CELL. */
int ee_scene_neighbour(const ee_scene *scene, int cell, int direction);

/* What to do to the adjacent cell in which direction. */
typedef struct ee_intent {
    ee_act act;
    int direction;
} ee_intent;

/* The move that does it, or else turns towards it. With EE_ACT_NONE: left, or east for a slider. */
ee_move ee_scene_aim(const ee_scene *scene, ee_intent intent);

/* An action that is aimed at nothing. */
static inline ee_move ee_move_plain(int64_t action) {
    return (ee_move){.action = action, .act = EE_ACT_NONE, .cell = EE_NO_CELL};
}

static inline bool ee_cells_has(const ee_cells *cells, int cell) {
    return cells->words[cell >> 6] >> (cell & 63) & 1;
}

static inline void ee_cells_flip(ee_cells *cells, int cell) {
    cells->words[cell >> 6] ^= UINT64_C(1) << (cell & 63);
}

static inline void ee_cells_add(const ee_scene *scene, ee_cells *cells, const ee_cells *more) {
    for (int i = 0; i < scene->words; i++) {
        cells->words[i] |= more->words[i];
    }
}

#endif
