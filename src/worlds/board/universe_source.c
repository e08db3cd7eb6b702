#include "worlds/board/source.h"
#include "worlds/tiles.h"
#include "worlds/universe/universe.h"

#include <stdlib.h>

static ee_status open_source(ee_board_source *out, const char *id, const json_t *options) {
    /* A class goes with a thing's look, not its role, so a pair's ids are the same. */
    static const uint8_t classes[EE_UNIVERSE_CELL_COUNT] = {198, 199, 200, 201};
    ee_universe *universe;
    EE_NEW(universe, 1);
    out->owned = universe;
    EE_TRY(ee_universe_read(universe, id, options));
    *out = (ee_board_source){.model = universe,
                             .owned = universe,
                             .width = universe->size,
                             .height = universe->size,
                             .body = EE_BODY_WALKER,
                             .state_size = sizeof(ee_universe_state),
                             .step_limit = ee_universe_step_limit(universe),
                             .lowest_return = -1,
                             .highest_return = 1,
                             .classes = classes,
                             .cell_kinds = EE_UNIVERSE_CELL_COUNT};
    return EE_OK;
}

static ee_status reset(const void *model, void *state, uint64_t seed) {
    ee_universe_reset(model, state, seed);
    return EE_OK;
}

static void step(const void *model, void *state, ee_step *out, int action) {
    ee_universe_step(model, state, out, action);
}

static ee_board_view view(const void *model, const void *state) {
    (void)model;
    const ee_universe_state *self = state;
    return (ee_board_view){self->cells, 0, self->x, self->y, self->heading};
}

/* Pictures are for people, so they show which thing is the goal. */
static ee_tiles tiles_of(const ee_universe *universe, const ee_universe_state *state) {
    static const char *const symbols[] = {" #GX>v<^", " #XG>v<^"};
    /* clang-format off */
    static const uint8_t colours[2][8][3] = {
        {{220, 220, 220}, {140, 140, 140}, {0, 200, 60}, {230, 40, 20},
         {0, 180, 250}, {0, 160, 250}, {0, 140, 250}, {0, 120, 250}},
        {{220, 220, 220}, {140, 140, 140}, {230, 40, 20}, {0, 200, 60},
         {0, 180, 250}, {0, 160, 250}, {0, 140, 250}, {0, 120, 250}},
    };
    /* clang-format on */
    const size_t goal = universe->goal - EE_UNIVERSE_FIRST;
    return (ee_tiles){.cells = state->cells,
                      .width = universe->size,
                      .height = universe->size,
                      .symbols = symbols[goal],
                      .colours = colours[goal],
                      .agent_cell = state->y * universe->size + state->x,
                      .agent = EE_UNIVERSE_CELL_COUNT + state->heading};
}

static void draw_text(const void *model, const void *state, ee_buffer *out) {
    const ee_tiles tiles = tiles_of(model, state);
    ee_tiles_draw_text(&tiles, out);
}

static ee_status draw_rgb(const void *model, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height) {
    const ee_tiles tiles = tiles_of(model, state);
    return ee_tiles_draw_rgb(&tiles, pixels, width, height);
}

const ee_board_source_kind ee_universe_source = {
    .id_at = ee_universe_id_at,
    .open = open_source,
    .close = free,
    .reset = reset,
    .step = step,
    .view = view,
    .draw_text = draw_text,
    .draw_rgb = draw_rgb,
};
