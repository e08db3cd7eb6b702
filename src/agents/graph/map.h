/* The states seen in one level, the moves that each offers, and where they led. */
#ifndef EE_AGENTS_GRAPH_MAP_H
#define EE_AGENTS_GRAPH_MAP_H

#include "agents/graph/goals.h"
#include "agents/graph/tiling.h"

enum {
    EE_MAP_STATES = 4096,
    EE_MAP_MOVES = 160, /* of one state */
    EE_MAP_TRAITS = 3,
    EE_MAP_TALLIES = 1 << 16,
    EE_NOWHERE = -1
};

typedef struct ee_graph_move {
    uint64_t foreseen; /* the code of the state that it should lead to, or 0 */
    uint32_t kind;     /* equal for one key, or for clicks on objects that look alike */
    uint32_t spot;     /* equal for one kind at one place */
    uint32_t setting;  /* see ee_rules_setting */
    int16_t target;    /* the state that it led to, or else the foreseen one, or EE_NOWHERE */
    uint8_t id, x, y;
    uint8_t color;
    uint8_t tries;
    uint8_t surprises; /* how often it led elsewhere than before */
    uint8_t time_outs; /* how often the counter ran out as it was taken */
    bool refills;      /* it filled the counter up */
    bool scenery;      /* a click on a large area */
    bool listed;       /* among its state's exits */
} ee_graph_move;

typedef struct ee_state {
    uint64_t code;
    uint32_t rules_tried; /* see ee_subject */
    /* The kind and spot of the move that found it, and the state of that move or EE_NOWHERE. */
    uint32_t arrival, arrival_spot;
    int16_t parent;
    /* Its objects, each at its place, that were the least explored when it was found. */
    uint16_t traits[EE_MAP_TRAITS];
    uint8_t move_count, exit_count;
    uint8_t exits[EE_MAP_MOVES]; /* the moves that have or had a target */
    ee_gaps gaps;
    uint8_t frame[EE_ARC_CELLS]; /* with the counters hidden */
    ee_graph_move moves[EE_MAP_MOVES];
} ee_state;

/* Starts zeroed. */
typedef struct ee_map {
    int count;
    int16_t slots[4 * EE_MAP_STATES];     /* a state's number plus 1, by its code */
    uint16_t experiments[EE_MAP_TALLIES]; /* how many were made in states with each trait */
    bool tried[EE_MAP_TALLIES];           /* each spot in each layout; see ee_goals_layout */
    ee_state states[EE_MAP_STATES];
} ee_map;

void ee_map_clear(ee_map *map);

/* The state's number, or EE_NOWHERE. */
int ee_map_find(const ee_map *map, uint64_t code);

/* Adds a new state to a map that has room, and returns its number. The caller fills in its frame,
 * gaps, and how it was found. */
int ee_map_add(ee_map *map, uint64_t code, const ee_objects *scene, const ee_tiling *board,
               const uint8_t *action_mask, uint64_t *generator);

void ee_state_link(ee_state *state, ee_graph_move *move, int target);

/* Counts an experiment made in this scene. */
void ee_map_count_experiment(ee_map *map, const ee_objects *scene);

static inline bool *ee_map_tried(ee_map *map, uint32_t layout, const ee_graph_move *move) {
    return &map->tried[(layout + move->spot) % EE_MAP_TALLIES];
}

/* Up to 1: how little has been tried around the state's rarest objects. */
float ee_map_freshness(const ee_map *map, const ee_state *state);

#endif
