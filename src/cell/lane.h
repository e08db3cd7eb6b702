/* One episode in progress. For the loop's own files. */
#ifndef EE_CELL_LANE_H
#define EE_CELL_LANE_H

#include "cell/loop.h"

typedef struct ee_lane {
    void *state;
    ee_step step;
    ee_turn turn;
    void *clipped; /* room for an action, as the world gets it */
    uint32_t illegal_actions;
    ee_buffer info, error; /* the step's */
    ee_hasher observations;
    ee_episode *episode;
    const ee_episode *script;
    bool stopped;
} ee_lane;

/* A cell's agent seeds come from one stream, unless its arm has a "public_seed". */
ee_status ee_agent_stream(uint64_t *out, const ee_seeds *seeds, const ee_cell *cell);
uint64_t ee_agent_seed(const ee_cell *cell, uint64_t stream, size_t episode, uint64_t world_seed);
void ee_loop_close_service(ee_loop *loop);

/* Readies the lane's step for a call on the world. */
void ee_lane_clear(ee_lane *lane);
/* Resets a lane's world. After ee_loop_settle, ee_lane_start can be asked. */
ee_status ee_lane_reset(const ee_loop *loop, ee_lane *lane, uint64_t seed);
ee_status ee_loop_settle(const ee_loop *loop);
uint64_t ee_lane_start(const ee_loop *loop, const ee_lane *lane);

#endif
