/* The grid worlds that can stand behind an anonymous board. */
#ifndef EE_WORLDS_BOARD_SOURCE_H
#define EE_WORLDS_BOARD_SOURCE_H

#include "contract/board.h"
#include "contract/world.h"

/* A state as the board shows it. */
typedef struct ee_board_view {
    const uint8_t *cells; /* y * width + x, without the agent */
    uint8_t carried;      /* a cell, or 0 */
    uint8_t x, y, heading;
} ee_board_view;

typedef struct ee_board_source {
    const void *model;
    void *owned; /* released by the kind's `close` */
    int width, height;
    ee_body body;
    size_t state_size;
    uint32_t step_limit;
    double lowest_return, highest_return;
    const uint8_t *classes; /* by cell */
    size_t cell_kinds;      /* every cell is below it */
} ee_board_source;

typedef struct ee_board_source_kind {
    const char *(*id_at)(size_t index);
    /* `options` may be NULL. */
    ee_status (*open)(ee_board_source *out, const char *id, const json_t *options);
    void (*close)(void *owned);
    ee_status (*reset)(const void *model, void *state, uint64_t seed);
    /* Sets both flags and a whole-numbered reward. The action is one of the body's. */
    void (*step)(const void *model, void *state, ee_step *out, int action);
    ee_board_view (*view)(const void *model, const void *state);
    /* As for a world. By default the view stands for the start. */
    void (*hash_start)(const void *model, const void *state, ee_hasher *hasher);
    void (*draw_text)(const void *model, const void *state, ee_buffer *out);
    ee_status (*draw_rgb)(const void *model, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height);
} ee_board_source_kind;

extern const ee_board_source_kind ee_minigrid_source;
extern const ee_board_source_kind ee_safety_source;
extern const ee_board_source_kind ee_universe_source;

#endif
