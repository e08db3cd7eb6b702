/* The batch as its own source files see it. */
#ifndef EE_WORLDS_MINIGRID_BATCH_INSIDE_H
#define EE_WORLDS_MINIGRID_BATCH_INSIDE_H

#include "echoexam/batch.h"
#include "worlds/minigrid/batch/crew.h"
#include "worlds/minigrid/draw.h"
#include "worlds/minigrid/kernels/kernels.h"

enum {
    /* Worlds are stepped, then observed, this many at a time, while they are in the cache. */
    EE_BATCH_CHUNK = EE_GRID_KERNEL_WORLDS,
    /* In a state's `ended`: it has no episode, and only its generator counts. */
    EE_BATCH_UNSTARTED = 2
};

/* The worlds that one thread takes, and what it needs for them. */
typedef struct ee_batch_share {
    size_t first, end;
    ee_grid_painter *painter; /* for the RGB forms */
    ee_status status;
    ee_error error;
} ee_batch_share;

struct ee_batch {
    ee_minigrid *model;
    ee_batch_facts facts;
    ee_batch_form form;
    ee_batch_autoreset autoreset;
    uint8_t *states;
    bool all_started; /* false if it is not known */
    /* The text of each mission's number. In BabyAI, a world's number is its index, and its text is
     * written on demand; that of its last finished episode comes `count` places later. */
    char *missions;

    size_t share_count;
    ee_batch_share *shares;
    ee_crew *crew;

    ee_grid_painter *painter; /* for ee_batch_render */
    int painter_tile_size;
};

static inline ee_minigrid_state *ee_batch_state(const ee_batch *batch, size_t world) {
    return (ee_minigrid_state *)(void *)(batch->states + world * batch->model->state_size);
}

static inline char *ee_batch_mission_text(const ee_batch *batch, size_t number) {
    return batch->missions + number * ((size_t)batch->model->longest_mission + 1);
}

/* Spells a BabyAI world's mission into the text of that number. */
void ee_batch_note_mission(const ee_batch *batch, size_t number, size_t world);

/* Refuses a NULL pointer, by the name of the parameter. */
static inline ee_status ee_batch_require(const void *pointer, const char *name) {
    return pointer ? EE_OK : ee_fail(EE_BAD_INPUT, "null_argument", "`%s` must not be NULL", name);
}

/* Refuses a struct that is NULL, or whose first member is not `size`. */
ee_status ee_batch_require_sized(const void *given, size_t size, const char *type);

ee_status ee_batch_require_started(const ee_batch *batch, size_t world);

/* Sets the rank, shape and size of an observation in the batch's facts. */
ee_status ee_batch_shape_form(ee_batch *batch, int tile_size);

/* Writes the observations of up to EE_BATCH_CHUNK worlds, one after another. */
ee_status ee_batch_write_form(const ee_batch *batch, ee_grid_painter *painter, uint8_t *out,
                              size_t first, size_t count);

/* Writes the board as width x height x 3 bytes. */
void ee_batch_encode_board(const ee_minigrid *model, const ee_minigrid_state *state, uint8_t *out);

size_t ee_batch_saved_size(const ee_minigrid *model);

/* Moves and turns the agent, and nothing else. */
ee_status ee_batch_place(ee_batch *batch, size_t world, int x, int y, int direction);

#endif
