/* One episode of an ARC-AGI-3 game, whoever runs the game: its action count, vetoes and score. */
#ifndef EE_WORLDS_ARC_PLAY_H
#define EE_WORLDS_ARC_PLAY_H

#include "contract/world.h"
#include "worlds/arc/view.h"

enum {
    EE_ARC_LEVEL_LIMIT = 254, /* the engine's own */
    EE_ARC_DEFAULT_ACTIONS = 2000,
    EE_ARC_ACTION_LIMIT = 10000000
};

/* Relative human action efficiency, from 0 to 100. Of a game's `levels`, the first `finished` were
 * won, each in taken[i] actions where people need baseline[i]. */
double ee_rhae(const uint32_t *baseline, const uint32_t *taken, size_t finished, size_t levels);
/* What one won level earns, from 0 to 115. */
double ee_level_rhae(uint32_t baseline, uint32_t taken);

/* The first member of such a world's own struct. */
typedef struct ee_arc_world {
    ee_world base;
    int64_t actions;
    size_t baseline_count; /* with none, there is no score */
    uint32_t baseline[EE_ARC_LEVEL_LIMIT];
} ee_arc_world;

/* The first member of its state. The game fills in the view, but for `actions_left`. */
typedef struct ee_arc_play {
    ee_arc_view view;
    uint32_t finished, game_overs;
    bool over; /* the last view was of a lost game */
    uint32_t taken[EE_ARC_LEVEL_LIMIT + 1];
} ee_arc_play;

/* The key that every such entry has, for a table of fields. */
#define EE_ARC_ACTIONS_FIELD                                                                       \
    { "actions", EE_FIELD_INT, false, 1, EE_ARC_ACTION_LIMIT }

ee_status ee_arc_describe(ee_world_facts *facts, const json_t *entry);

/* Sets the spaces and the cap on actions. Release it even if this fails. */
ee_status ee_arc_world_init(ee_arc_world *world, const json_t *entry);

/* Call these once the view shows the opening frame, or what an action led to. */
void ee_arc_play_begin(ee_arc_play *play, const ee_arc_world *world, ee_step *out);
void ee_arc_play_advance(ee_arc_play *play, ee_step *out);

/* Methods of ee_world_methods. */
void ee_arc_measure(const ee_world *world, const void *state, double *out);
const char *ee_arc_refuse(const ee_world *world, const void *state, const void *action);
void ee_arc_draw_text(const ee_world *world, const void *state, ee_buffer *out);
ee_status ee_arc_draw_rgb(const ee_world *world, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height);

#endif
