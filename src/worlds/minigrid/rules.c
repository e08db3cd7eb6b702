#include "worlds/minigrid/rules.h"

ee_minigrid_outcome ee_grid_finish(const ee_minigrid *model, const ee_minigrid_state *state,
                                   bool success) {
    return (ee_minigrid_outcome){.reward = success ? ee_grid_reward(state, model->max_steps) : 0,
                                 .terminated = true};
}

static uint8_t toggled(uint8_t cell, uint8_t carried) {
    const ee_grid_colour colour = ee_grid_colour_of(cell);
    const bool has_key = ee_grid_is(carried, EE_GRID_KEYS) && ee_grid_colour_of(carried) == colour;
    switch (ee_grid_kind_of(cell)) {
    case EE_GRID_OPEN_DOOR:
        return EE_GRID_CELL(EE_GRID_CLOSED_DOOR, colour);
    case EE_GRID_CLOSED_DOOR:
        return EE_GRID_CELL(EE_GRID_OPEN_DOOR, colour);
    case EE_GRID_LOCKED_DOOR:
        return has_key ? EE_GRID_CELL(EE_GRID_OPEN_DOOR, colour) : cell;
    case EE_GRID_BOXED_KEY:
        return EE_GRID_CELL(EE_GRID_KEY, colour);
    default:
        return EE_GRID_EMPTY;
    }
}

ee_minigrid_outcome ee_grid_act(const ee_minigrid *model, ee_minigrid_state *state,
                                unsigned action) {
    const uint8_t ahead = ee_grid_ahead(model, state);
    const int x = state->x + ee_grid_step_x(state->heading);
    const int y = state->y + ee_grid_step_y(state->heading);
    const int square = y * model->width + x;
    if (action <= EE_MINIGRID_FORWARD) {
        ee_grid_walk(state, action, ahead);
        if (action == EE_MINIGRID_FORWARD && ee_grid_is(ahead, EE_GRID_ENDINGS)) {
            return ee_grid_finish(model, state, ee_grid_kind_of(ahead) == EE_GRID_GOAL);
        }
    } else if (action == EE_MINIGRID_PICKUP && !state->carried &&
               ee_grid_is(ahead, EE_GRID_PORTABLE)) {
        state->carried = ahead;
        state->cells[square] = EE_GRID_EMPTY;
    } else if (action == EE_MINIGRID_DROP && state->carried && ahead == EE_GRID_EMPTY) {
        state->cells[square] = state->carried;
        state->carried = 0;
    } else if (action == EE_MINIGRID_TOGGLE && ee_grid_is(ahead, EE_GRID_DOORS | EE_GRID_BOXES)) {
        state->cells[square] = toggled(ahead, state->carried);
    }
    return (ee_minigrid_outcome){0};
}

ee_minigrid_outcome ee_grid_step_fully(const ee_minigrid *model, ee_minigrid_state *state,
                                       unsigned action) {
    state->steps++;
    ee_minigrid_outcome outcome = model->family->rules ? model->family->rules(model, state, action)
                                                       : ee_grid_act(model, state, action);
    outcome.truncated |= state->steps >= model->max_steps;
    state->ended = outcome.terminated | outcome.truncated;
    return outcome;
}

ee_minigrid_outcome ee_minigrid_step(const ee_minigrid *model, ee_minigrid_state *state,
                                     unsigned action) {
    if (ee_grid_step_quietly(model, state, action)) {
        return (ee_minigrid_outcome){0};
    }
    return ee_grid_step_fully(model, state, action);
}
