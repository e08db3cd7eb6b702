#include "worlds/arc/play.h"

#include <math.h>

enum {
    BEST_LEVEL_SCORE = 115,
    PIXELS_A_CELL = 6
};

double ee_level_rhae(uint32_t baseline, uint32_t taken) {
    /* The second of two levels that one action won has no ratio, and earns nothing. */
    const double ratio = taken ? (double)baseline / taken : 0;
    return fmin(ratio * ratio * 100, BEST_LEVEL_SCORE);
}

double ee_rhae(const uint32_t *baseline, const uint32_t *taken, size_t finished, size_t levels) {
    double score = 0;
    double earned = 0;
    for (size_t i = 0; i < finished && i < levels; i++) {
        const double level = ee_level_rhae(baseline[i], taken[i]);
        score += level * (double)(i + 1);
        earned += level > 0 ? (double)(i + 1) : 0;
    }
    const double weights = (double)levels * (double)(levels + 1) / 2;
    const double cap = earned / weights * 100;
    return score / weights < cap ? score / weights : cap;
}

ee_status ee_arc_describe(ee_world_facts *facts, const json_t *entry) {
    const double actions = (double)ee_json_int(entry, "actions", EE_ARC_DEFAULT_ACTIONS);
    facts->has_toolkit = true;
    facts->steps.high = actions;
    facts->episode_return.low = 0;
    facts->episode_return.high = EE_ARC_LEVEL_LIMIT;
    EE_TRY(ee_metrics_add(&facts->metrics, "levels", 0, EE_ARC_LEVEL_LIMIT));
    EE_TRY(ee_metrics_add(&facts->metrics, "rhae", 0, 100));
    return ee_metrics_add(&facts->metrics, "game_overs", 0, actions);
}

ee_status ee_arc_world_init(ee_arc_world *world, const json_t *entry) {
    world->actions = ee_json_int(entry, "actions", EE_ARC_DEFAULT_ACTIONS);
    world->base.observation_space = ee_arc_observation_space();
    world->base.action_space = ee_arc_action_space();
    return ee_world_check_spaces(&world->base);
}

static void show(ee_arc_play *play, ee_step *out) {
    ee_arc_view *view = &play->view;
    const bool over = view->state == EE_ARC_GAME_OVER;
    if (over) {
        memset(view->action_mask, 0, sizeof view->action_mask);
    }
    view->action_mask[EE_ARC_RESET] = over;
    play->over = over;
    memcpy(out->observation, view, sizeof *view);
}

void ee_arc_play_begin(ee_arc_play *play, const ee_arc_world *world, ee_step *out) {
    play->view.actions_left = world->actions;
    play->finished = 0;
    play->game_overs = 0;
    memset(play->taken, 0, sizeof play->taken);
    show(play, out);
}

void ee_arc_play_advance(ee_arc_play *play, ee_step *out) {
    ee_arc_view *view = &play->view;
    play->taken[play->finished]++;
    play->game_overs += view->state == EE_ARC_GAME_OVER && !play->over;
    if (view->levels_completed > play->finished) {
        out->reward = (double)(view->levels_completed - play->finished);
        play->finished = (uint32_t)view->levels_completed;
    }
    view->actions_left--;
    out->terminated = view->state == EE_ARC_WIN;
    out->truncated = !out->terminated && view->actions_left == 0;
    show(play, out);
}

void ee_arc_measure(const ee_world *world, const void *state, double *out) {
    const ee_arc_world *self = (const ee_arc_world *)world;
    const ee_arc_play *play = state;
    out[0] = play->view.state == EE_ARC_WIN;
    out[1] = play->finished;
    out[2] = self->baseline_count && play->finished <= self->baseline_count
                 ? ee_rhae(self->baseline, play->taken, play->finished, self->baseline_count)
                 : NAN;
    out[3] = play->game_overs;
}

const char *ee_arc_refuse(const ee_world *world, const void *state, const void *action) {
    (void)world;
    return ee_arc_check(state, *(const ee_arc_action *)action).reason;
}

void ee_arc_draw_text(const ee_world *world, const void *state, ee_buffer *out) {
    (void)world;
    const ee_arc_view *view = state;
    ee_buffer_printf(out, "%s, %d of %d levels\n", ee_arc_state_names[view->state],
                     (int)view->levels_completed, (int)view->levels);
    ee_arc_frame_encode(out, view->frame);
}

ee_status ee_arc_draw_rgb(const ee_world *world, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height) {
    (void)world;
    const ee_arc_view *view = state;
    const size_t side = (size_t)EE_ARC_SIDE * PIXELS_A_CELL;
    EE_NEW(*pixels, side * side * 3);
    for (size_t i = 0; i < side * side; i++) {
        const size_t cell = i / side / PIXELS_A_CELL * EE_ARC_SIDE + i % side / PIXELS_A_CELL;
        memcpy(*pixels + i * 3, ee_arc_palette[view->frame[cell]], 3);
    }
    *width = side;
    *height = side;
    return EE_OK;
}
