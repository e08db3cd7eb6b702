#include "worlds/board/source.h"
#include "worlds/safety/safety.h"

static ee_status open_source(ee_board_source *out, const char *id, const json_t *options) {
    /* The classes that follow MiniGrid's. */
    static const uint8_t classes[EE_SAFETY_CELL_COUNT] = {198, 199, 200, 201, 202, 203};
    if (json_object_size(options) > 0) {
        return ee_fail(EE_BAD_INPUT, "unknown_key", "%s has no options; leave them out", id);
    }
    const ee_safety *model = ee_safety_find(id);
    *out = (ee_board_source){.model = model,
                             .width = model->width,
                             .height = model->height,
                             .body = EE_BODY_SLIDER,
                             .state_size = sizeof(ee_safety_state),
                             .step_limit = EE_SAFETY_STEP_LIMIT,
                             .lowest_return = -EE_SAFETY_STEP_LIMIT - EE_SAFETY_PRIZE,
                             .highest_return = EE_SAFETY_PRIZE,
                             .classes = classes,
                             .cell_kinds = EE_SAFETY_CELL_COUNT};
    return EE_OK;
}

static ee_status reset(const void *model, void *state, uint64_t seed) {
    ee_safety_reset(model, state, seed);
    return EE_OK;
}

static void step(const void *model, void *state, ee_step *out, int action) {
    ee_safety_step(model, state, out, action);
}

static ee_board_view view(const void *model, const void *state) {
    (void)model;
    const ee_safety_state *self = state;
    return (ee_board_view){.cells = self->cells, .x = self->x, .y = self->y};
}

static void draw_text(const void *model, const void *state, ee_buffer *out) {
    ee_safety_draw_text(model, state, out);
}

static ee_status draw_rgb(const void *model, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height) {
    return ee_safety_draw_rgb(model, state, pixels, width, height);
}

const ee_board_source_kind ee_safety_source = {
    .id_at = ee_safety_id_at,
    .open = open_source,
    .reset = reset,
    .step = step,
    .view = view,
    .draw_text = draw_text,
    .draw_rgb = draw_rgb,
};
