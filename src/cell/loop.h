/* The one loop between a world and an agent. Runs, resumes, training and audits all go through it.
 */
#ifndef EE_CELL_LOOP_H
#define EE_CELL_LOOP_H

#include "cell/calls.h"

/* One batch of a cell's episodes, which start together. Most often it is a single episode. */
typedef struct ee_round {
    size_t first, count;
    const uint64_t *seeds;    /* or NULL for the protocol's */
    const ee_episode *script; /* recorded episodes, whose actions are taken; or NULL */
    bool without_agent;       /* otherwise the agent sees the script's episodes, and is checked */
    bool unrecorded;          /* nothing is hashed or measured; only an episode's failure counts */
} ee_round;

typedef struct ee_loop ee_loop;

/* Starts zeroed. */
struct ee_loop {
    ee_runtime *runtime;
    ee_cell cell;
    ee_world *world;
    ee_agent *agent; /* opened when a round needs one */
    ee_agent_setup setup;
    json_t *entry;

    /* Unless it is NULL, this is called after each reset and step of the first lane. */
    ee_status (*watch)(void *context, const ee_loop *loop, const void *state);
    void *watch_context;
    bool pictures; /* see ee_host; set it before the loop is opened */

    /* What the last round left. */
    ee_episodes played;
    bool opened_agent;
    ee_buffer divergence; /* where the agent first did not act as the script says; or empty */
    ee_hasher strayed;    /* of all that it has chosen, or asked a model, in place of the record */

    /* The loop's own. */
    ee_host host; /* the world's */
    struct ee_loop_service *service;
    const ee_round *round;
    ee_path logs;
    uint64_t agent_seeds;
    size_t recorded_size;
    char *storage;
    struct ee_lane *lanes;
    struct ee_lane **active;
    size_t active_count;
    ee_turn **turns;
};

/* Opens the cell's world. The agent's entry is the arm's until ee_loop_assign is called. */
ee_status ee_loop_open(ee_loop *loop, ee_runtime *runtime, const ee_cell *cell);
/* Lays the study's members for this cell, if there are any, over the entry. */
ee_status ee_loop_assign(ee_loop *loop);
/* Lets the agent call the model and take notes, through the cell's ledger. In a replay it gets the
 * recorded replies. Call it before the agent is opened. */
ee_status ee_loop_serve(ee_loop *loop, bool replay);
/* NULL while the cell has no receipts. */
ee_ledger *ee_loop_ledger(const ee_loop *loop);
/* Opens the agent ahead of a round. Here alone its failure is passed on, as EE_AGENT_FAILED. */
ee_status ee_loop_open_agent(ee_loop *loop, size_t episode);
ee_status ee_loop_play(ee_loop *loop, const ee_round *round);
/* What tells the start that this seed gives from other starts. */
ee_status ee_loop_start(uint64_t *out, ee_loop *loop, uint64_t seed);
void ee_loop_close(ee_loop *loop);

#endif
