#include "worlds/board/source.h"
#include "worlds/minigrid/minigrid.h"

#include <math.h>

enum {
    REWARD_SCALE = 1000
};

static ee_status open_source(ee_board_source *out, const char *id, const json_t *options) {
    ee_minigrid *model = NULL;
    EE_TRY(ee_minigrid_open(&model, id, options));
    const bool walker = model->action_count == ee_body_actions(EE_BODY_WALKER);
    *out = (ee_board_source){.model = model,
                             .owned = model,
                             .width = model->width,
                             .height = model->height,
                             .body = walker ? EE_BODY_WALKER : EE_BODY_HANDED,
                             .state_size = model->state_size,
                             .step_limit = model->max_steps,
                             .lowest_return = walker ? -REWARD_SCALE : 0,
                             .highest_return = REWARD_SCALE,
                             .classes = ee_minigrid_classes,
                             .cell_kinds = EE_GRID_CELL_LIMIT};
    return EE_OK;
}

static void close_source(void *owned) {
    ee_minigrid *model = owned;
    ee_minigrid_free(&model);
}

static ee_status reset(const void *model, void *state, uint64_t seed) {
    return ee_minigrid_reset(model, state, seed);
}

static void step(const void *model, void *state, ee_step *out, int action) {
    const ee_minigrid_outcome outcome = ee_minigrid_step(model, state, (unsigned)action);
    /* Halves go to the even number, as in Python's round(). */
    out->reward = rint(outcome.reward * REWARD_SCALE);
    out->terminated = outcome.terminated;
    out->truncated = outcome.truncated;
}

static ee_board_view view(const void *model, const void *state) {
    (void)model;
    const ee_minigrid_state *self = state;
    return (ee_board_view){self->cells, self->carried, self->x, self->y, self->heading};
}

static void hash_start(const void *model, const void *state, ee_hasher *hasher) {
    ee_minigrid_hash(model, state, hasher);
}

static void draw_text(const void *model, const void *state, ee_buffer *out) {
    ee_minigrid_draw_text(model, state, out);
}

/* A board is seen whole, so no part is lit as in sight. */
static ee_status draw_rgb(const void *model, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height) {
    return ee_minigrid_draw_rgb(model, state, false, pixels, width, height);
}

const ee_board_source_kind ee_minigrid_source = {
    .id_at = ee_minigrid_classic_id_at,
    .open = open_source,
    .close = close_source,
    .reset = reset,
    .step = step,
    .view = view,
    .hash_start = hash_start,
    .draw_text = draw_text,
    .draw_rgb = draw_rgb,
};
