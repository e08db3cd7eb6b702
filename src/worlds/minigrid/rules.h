/* The common case of a step, inline for the loops that step many worlds. */
#ifndef EE_WORLDS_MINIGRID_RULES_H
#define EE_WORLDS_MINIGRID_RULES_H

#include "worlds/minigrid/family.h"

/* A step by all the rules. */
ee_minigrid_outcome ee_grid_step_fully(const ee_minigrid *model, ee_minigrid_state *state,
                                       unsigned action);

/* Turns or moves the agent, without a branch on the action, which no processor can predict. */
static inline void ee_grid_walk(ee_minigrid_state *state, unsigned action, uint8_t ahead) {
    const unsigned heading = state->heading;
    const unsigned passable = ee_grid_is(ahead, EE_GRID_FLOORS | EE_GRID_ENDINGS);
    const int moves = -(int)(passable & (action == EE_MINIGRID_FORWARD));
    const unsigned quarter_turns = 0x13U >> 4 * action & 3; /* 3 for left, 1 for right */
    state->x = (uint8_t)(state->x + (ee_grid_step_x(heading) & moves));
    state->y = (uint8_t)(state->y + (ee_grid_step_y(heading) & moves));
    state->heading = (heading + quarter_turns) & 3;
}

/* Takes the step if it only turns the agent, moves it over floor or does nothing, so that it pays
 * nothing and ends nothing. Otherwise it changes nothing and returns false. */
static inline bool ee_grid_step_quietly(const ee_minigrid *model, ee_minigrid_state *state,
                                        unsigned action) {
    const uint8_t ahead = ee_grid_ahead(model, state);
    const uint32_t steps = state->steps + 1;
    if (ee_grid_is(ahead, model->eventful[state->carried != 0][action]) | state->ended |
        (steps >= model->max_steps)) {
        return false;
    }
    state->steps = steps;
    ee_grid_walk(state, action, ahead);
    return true;
}

#endif
