/* MiniGrid and BabyAI, seed for seed with the `minigrid` package.
 *
 * A model is fixed, and any number of threads may share it. Everything that an episode changes is
 * in a state of model->state_size bytes, which the caller owns, aligns to 8 and may copy. */
#ifndef EE_WORLDS_MINIGRID_MINIGRID_H
#define EE_WORLDS_MINIGRID_MINIGRID_H

#include "base/json.h"
#include "base/pcg64.h"
#include "worlds/minigrid/cell.h"

enum {
    EE_MINIGRID_SIDE_LIMIT = 255,
    EE_MINIGRID_VIEW_LIMIT = 63,
    EE_MINIGRID_MISSION_SIZE = 352 /* holds any mission and its zero byte */
};

typedef enum ee_minigrid_action {
    EE_MINIGRID_LEFT,
    EE_MINIGRID_RIGHT,
    EE_MINIGRID_FORWARD,
    EE_MINIGRID_PICKUP,
    EE_MINIGRID_DROP,
    EE_MINIGRID_TOGGLE,
    EE_MINIGRID_DONE,
    EE_MINIGRID_ACTION_COUNT
} ee_minigrid_action;

/* Square (x, y) is number y * width + x. */
typedef struct ee_minigrid_state {
    ee_pcg64 random;
    uint32_t steps;
    uint8_t x, y;
    uint8_t heading; /* 0 to 3: east, south, west, north */
    uint8_t carried; /* a cell, or 0 */
    uint16_t mission;
    uint16_t marks[2]; /* the squares that the family's task is about */
    uint8_t prize;     /* the cell that the family's task is about */
    uint8_t ended;     /* 1 if the last step terminated or truncated */
    uint8_t cells[];   /* the board without the agent; model->task_size bytes follow it */
} ee_minigrid_state;

typedef struct ee_minigrid_outcome {
    double reward;
    bool terminated, truncated;
} ee_minigrid_outcome;

typedef struct ee_babyai_list {
    uint8_t count, items[7];
} ee_babyai_list;

/* The arguments that only BabyAI has. */
typedef struct ee_babyai_settings {
    double locked_room_chance;
    ee_babyai_list verbs, shapes; /* what its grammar draws from */
    int locations, unblocking, implicit_unlock;
    int doors_open, strict, start_carrying, distractors;
    int select_by, colours[2]; /* 1 + the choice, or 0 to draw one */
} ee_babyai_settings;

/* The constructor's arguments. Each family reads its own. The position (0, 0) is drawn. */
typedef struct ee_minigrid_settings {
    int size, width, height;
    int start[2], start_heading, goal[2];
    int count; /* of obstacles, objects, rivers or quarters */
    int wall_obstacle, strip_row, random_length;
    int room_size, rows, columns, object_type;
    int fewest_rooms, most_rooms;
    int agent_room[2], key_in_box, blocked, rooms_visited;
    ee_babyai_settings babyai;
} ee_minigrid_settings;

typedef struct ee_minigrid ee_minigrid;

/* The loops over several worlds, which kernels/kernels.h describes. */
struct ee_grid_steps;
typedef void ee_grid_stepper(const ee_minigrid *model, ee_minigrid_state *states, size_t count,
                             const int64_t *actions, struct ee_grid_steps *out);
typedef void ee_grid_observer(const ee_minigrid *model, const ee_minigrid_state *states,
                              size_t count, uint8_t *images);

struct ee_minigrid {
    int width, height;
    int view_size;
    uint32_t max_steps;  /* no episode has a higher limit */
    int action_count;    /* the size of the action space */
    int mission_count;   /* a state's mission is below it; 0 in BabyAI, which has too many to number
                          */
    int longest_mission; /* no mission has more letters */
    int obstacles;       /* the balls that move */
    bool see_through;
    size_t state_size; /* a multiple of 64 */

    /* The rest is private to this folder. */
    const char *id;
    const struct ee_grid_family *family;
    const struct ee_babyai_level *level; /* NULL outside BabyAI */
    ee_minigrid_settings settings;
    uint32_t steps_per_trip; /* unless it is 0, the limit depends on the mission */
    size_t task_size;        /* of the obstacles' squares, or of a BabyAI task */
    ee_grid_stepper *step;
    ee_grid_observer *observe;
    /* By heading, for each x and then each y: the slots of a view that are on the board. */
    uint64_t (*on_board)[4];
    uint16_t eventful[2][8]; /* by full hand and action: the kinds ahead that need all the rules */
    uint8_t scenery[];       /* the cells that every start shares */
};

/* The ids, such as "MiniGrid-DoorKey-8x8-v0", then NULL. The first gives BabyAI's after the rest.
 */
const char *ee_minigrid_id_at(size_t index);
const char *ee_minigrid_classic_id_at(size_t index);

/* `options` holds constructor arguments under MiniGrid's names, or is NULL. Refuses unknown_world,
 * what ee_fields_check refuses, and world_does_not_fit. */
ee_status ee_minigrid_open(ee_minigrid **out, const char *id, const json_t *options);
void ee_minigrid_free(ee_minigrid **model);

/* reset(seed=seed), which sets every byte of the state. It fails (world_does_not_fit) only with
 * options so tight that the package would raise or never return. */
ee_status ee_minigrid_reset(const ee_minigrid *model, ee_minigrid_state *state, uint64_t seed);
/* reset() with no seed: the state's generator runs on. */
ee_status ee_minigrid_restart(const ee_minigrid *model, ee_minigrid_state *state);

/* `action` is below EE_MINIGRID_ACTION_COUNT. No view is made. */
ee_minigrid_outcome ee_minigrid_step(const ee_minigrid *model, ee_minigrid_state *state,
                                     unsigned action);

/* The observation's image: view_size * view_size * 3 bytes. */
void ee_minigrid_observe(const ee_minigrid *model, const ee_minigrid_state *state, uint8_t *image);

void ee_minigrid_mission(const ee_minigrid *model, const ee_minigrid_state *state,
                         char out[EE_MINIGRID_MISSION_SIZE]);
/* `mission` is below model->mission_count. */
void ee_minigrid_numbered_mission(const ee_minigrid *model, unsigned mission,
                                  char out[EE_MINIGRID_MISSION_SIZE]);

/* The step at which this episode is truncated. */
uint32_t ee_minigrid_step_limit(const ee_minigrid *model, const ee_minigrid_state *state);

/* Hashes the board, the agent and the task, hidden parts included, but not the generator. */
void ee_minigrid_hash(const ee_minigrid *model, const ee_minigrid_state *state, ee_hasher *hasher);

/* Two characters a square, as pprint_grid() gives them, then the mission and the hand. */
void ee_minigrid_draw_text(const ee_minigrid *model, const ee_minigrid_state *state,
                           ee_buffer *out);
/* With `highlight`, what render() gives. The caller frees the pixels. */
ee_status ee_minigrid_draw_rgb(const ee_minigrid *model, const ee_minigrid_state *state,
                               bool highlight, uint8_t **pixels, size_t *width, size_t *height);

#endif
