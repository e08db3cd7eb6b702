/* What a MiniGrid family supplies, and the tools that it builds its starts and rules from. */
#ifndef EE_WORLDS_MINIGRID_FAMILY_H
#define EE_WORLDS_MINIGRID_FAMILY_H

#include "base/fields.h"
#include "worlds/minigrid/minigrid.h"

/* A board being laid out. Once `failed` is set the tools return harmless values, so only a loop
 * needs to look at it. While the scenery is drawn, `state` is NULL. */
typedef struct ee_grid_builder {
    const ee_minigrid_settings *settings;
    ee_minigrid_state *state;
    uint8_t *cells;
    int width, height;
    const ee_minigrid *model;
    bool failed;
    ee_pcg64 given_up_at;
} ee_grid_builder;

/* Fails, and keeps the generator as it was where the package would have raised. */
static inline void ee_grid_give_up(ee_grid_builder *board, const ee_pcg64 *random) {
    if (!board->failed) {
        board->failed = true;
        board->given_up_at = *random;
    }
}

typedef struct ee_grid_family {
    const ee_field *fields;
    /* Sets the width, the height and the default step limit, or refuses the settings. */
    ee_status (*plan)(ee_minigrid *model);
    /* Draws what all starts share, on an empty board. */
    void (*scenery)(ee_grid_builder *board);
    /* Completes a copy of the scenery. The agent begins nowhere, facing east. */
    void (*start)(ee_grid_builder *board);

    /* Rules beyond ee_grid_act, or NULL. They must equal it wherever an action that is not watched
     * only turns the agent, moves it over floor or does nothing, in an episode that goes on. */
    ee_minigrid_outcome (*rules)(const ee_minigrid *model, ee_minigrid_state *state,
                                 unsigned action);
    uint8_t watched[2]; /* with an empty and with a full hand: actions, a bit each */

    /* A fixed mission, or a function for each of `mission_count`. */
    const char *mission;
    void (*phrase)(const ee_minigrid *model, unsigned mission, char *out);
    int mission_count;
    bool see_through;
} ee_grid_family;

extern const ee_grid_family ee_grid_empty, ee_grid_dist_shift, ee_grid_lava_gap, ee_grid_crossing,
    ee_grid_dynamic_obstacles, ee_grid_door_key, ee_grid_red_blue_doors, ee_grid_locked_room,
    ee_grid_memory, ee_grid_four_rooms, ee_grid_playground, ee_grid_multi_room, ee_grid_fetch,
    ee_grid_go_to_door, ee_grid_go_to_object, ee_grid_put_near, ee_grid_unlock,
    ee_grid_unlock_pickup, ee_grid_key_corridor, ee_grid_obstructed_door, ee_grid_obstructed_maze,
    ee_grid_obstructed_maze_keys_last, ee_grid_babyai;

typedef struct ee_grid_id {
    const char *id;
    const ee_grid_family *family;
    ee_minigrid_settings settings;
    const struct ee_babyai_level *level;
} ee_grid_id;

/* A row with no id ends each. */
extern const ee_grid_id ee_grid_ids[], ee_babyai_ids[];
extern const size_t ee_grid_id_count;

/* Options */

extern const char *const ee_grid_obstacle_names[]; /* lava, wall */
extern const char *const ee_grid_object_names[];   /* key, ball, box: EE_GRID_KEY onwards */
extern const char *const ee_grid_colour_names[];

#define EE_GRID_SIDE_FIELD(key, least)                                                             \
    { key, EE_FIELD_INT, .low = (least), .high = 255 }
#define EE_GRID_START_FIELDS                                                                       \
    {"agent_start_pos", EE_FIELD_ANY}, {                                                           \
        "agent_start_dir", EE_FIELD_INT, .low = 0, .high = 3                                       \
    }

/* Checks the options against `fields`, and lays them over `settings`. */
ee_status ee_grid_read_options(ee_minigrid_settings *settings, const ee_field *fields,
                               const json_t *options);

/* Plans a board of settings.size squared, with that many steps for each square. */
ee_status ee_grid_plan_square(ee_minigrid *model, int steps_per_square);

/* Refuses an even settings.size. */
ee_status ee_grid_require_odd_size(const ee_minigrid *model);

/* Building */

typedef struct ee_grid_point {
    int x, y;
} ee_grid_point;

/* It lies on the board, and is at least 2 by 2. */
typedef struct ee_grid_window {
    int x, y, width, height;
} ee_grid_window;

static inline ee_grid_window ee_grid_whole(const ee_grid_builder *board) {
    return (ee_grid_window){0, 0, board->width, board->height};
}

static inline uint16_t ee_grid_square(const ee_grid_builder *board, ee_grid_point point) {
    return (uint16_t)(point.y * board->width + point.x);
}

static inline void ee_grid_put(ee_grid_builder *board, int x, int y, uint8_t cell) {
    board->cells[y * board->width + x] = cell;
}

/* A number from `low` up to, but not including, `high`. */
static inline int ee_grid_draw(ee_grid_builder *board, int low, int high) {
    return low + (int)ee_pcg64_below(&board->state->random, (uint32_t)(high - low));
}

void ee_grid_row(ee_grid_builder *board, int x, int y, int length, uint8_t cell);
void ee_grid_column(ee_grid_builder *board, int x, int y, int length, uint8_t cell);
void ee_grid_wall_in(ee_grid_builder *board, ee_grid_window window);

/* Two sceneries: the outer wall, and that with a goal in the far corner. */
void ee_grid_outer_wall(ee_grid_builder *board);
void ee_grid_wall_and_goal(ee_grid_builder *board);

/* Random colours are numbered by the alphabet, not as the encoding numbers them. */
extern const uint8_t ee_grid_alphabetical[EE_GRID_COLOUR_COUNT];

/* Any colour, and one outside the set `taken`, which has a bit for each. */
ee_grid_colour ee_grid_draw_colour(ee_grid_builder *board);
ee_grid_colour ee_grid_draw_other_colour(ee_grid_builder *board, unsigned taken);

/* Where the package would try for ever, this many tries tell that no square is left. */
static inline int ee_grid_patience(ee_grid_window window) {
    return 64 * window.width * window.height;
}

/* Draws squares, `tries` at most, until one is empty and at least `clearance` moves from the
 * agent. */
ee_grid_point ee_grid_find(ee_grid_builder *board, ee_grid_window window, int clearance, int tries);

/* Puts a cell on an empty square other than the agent's. */
ee_grid_point ee_grid_place(ee_grid_builder *board, ee_grid_window window, uint8_t cell);
void ee_grid_place_agent(ee_grid_builder *board, ee_grid_window window);

/* Puts the agent where the settings say, or anywhere. */
void ee_grid_start_agent(ee_grid_builder *board);

/* Rules */

static inline int ee_grid_step_x(unsigned heading) {
    return (int8_t)(0x00ff0001 >> 8 * heading);
}

static inline int ee_grid_step_y(unsigned heading) {
    return (int8_t)(0xff000100 >> 8 * heading);
}

/* The cell that the agent faces. Beyond the board there is wall. */
static inline uint8_t ee_grid_ahead(const ee_minigrid *model, const ee_minigrid_state *state) {
    const int x = state->x + ee_grid_step_x(state->heading);
    const int y = state->y + ee_grid_step_y(state->heading);
    const bool inside =
        (unsigned)x < (unsigned)model->width && (unsigned)y < (unsigned)model->height;
    return inside ? state->cells[y * model->width + x] : EE_GRID_WALL_CELL;
}

/* The squares of the obstacles, in the order in which they move. */
static inline uint16_t *ee_grid_obstacle_squares(ee_minigrid_state *state, int area) {
    return (uint16_t *)(void *)(state->cells + area + area % 2);
}

/* The rules that all families share. The step is already counted. */
ee_minigrid_outcome ee_grid_act(const ee_minigrid *model, ee_minigrid_state *state,
                                unsigned action);

static inline double ee_grid_reward(const ee_minigrid_state *state, uint32_t step_limit) {
    return 1 - 0.9 * ((double)state->steps / (double)step_limit);
}

/* Ends the episode with the reward for success, or with none. */
ee_minigrid_outcome ee_grid_finish(const ee_minigrid *model, const ee_minigrid_state *state,
                                   bool success);

#endif
