/* One episode's map, kept by dead reckoning, and the things on it. */
#ifndef EE_AGENTS_LEARNER_MAP_H
#define EE_AGENTS_LEARNER_MAP_H

#include "agents/learner/mission.h"
#include "agents/learner/rules.h"

enum {
    EE_MAP_SIDE = 128, /* the agent starts in the middle, and starts a new map at the edge */
    EE_MAP_AREA = EE_MAP_SIDE * EE_MAP_SIDE
};

/* A bit for each thing. */
typedef uint64_t ee_thing_set;

/* Runs through a set, as `thing`. */
#define EE_EACH_THING(thing, set)                                                                  \
    for (ee_thing_set rest_##thing = (set), thing;                                                 \
         rest_##thing && ((thing) = (ee_thing_set)__builtin_ctzll(rest_##thing), true);            \
         rest_##thing &= rest_##thing - 1)

typedef struct ee_map_square {
    ee_sight sight;
    uint8_t look, thing;
    bool first_room;
    uint8_t handled; /* how often something was taken from it or put on it */
} ee_map_square;

typedef struct ee_map_thing {
    int square; /* 0 in the hand */
    uint8_t look;
    ee_features features;
    bool moved;
    uint32_t tried;      /* a bit for each verb */
    ee_thing_set put_by; /* the things that it has been put beside */
    int uses;            /* in meeting a clause */
} ee_map_thing;

typedef struct ee_learner_map {
    ee_rulebook *book;
    int at, heading;     /* headings go clockwise */
    int lowest, highest; /* squares that have been written */
    ee_sight hand;
    int held;       /* a thing */
    uint32_t looks; /* a bit for each that has been seen */
    ee_thing_set all, twins;
    ee_thing_set stuck; /* a rule that was expected to work on them did not */
    bool restless;      /* things move by themselves here */
    bool news;          /* the last step showed a new thing */
    unsigned survived;  /* a bit for each effect that the agent has had */
    ee_map_thing things[EE_THINGS];
    ee_map_square squares[EE_MAP_AREA];
} ee_learner_map;

static inline int ee_map_step(int heading) {
    static const int steps[] = {-EE_MAP_SIDE, 1, EE_MAP_SIDE, -1};
    return steps[heading & 3];
}

static inline int ee_map_ahead(const ee_learner_map *map) {
    return map->at + ee_map_step(map->heading);
}

static inline const ee_look *ee_map_look(const ee_learner_map *map, int square) {
    return &map->book->looks[map->squares[square].look];
}

/* The map must be zeroed or used. Its `book` is kept. */
void ee_map_start(ee_learner_map *map, const ee_percept *percept);
/* Takes in what an action led to, and counts it in the rules. Returns the thing that the step had
 * to do with, and then fills `event`; or 0. */
int ee_map_update(ee_learner_map *map, ee_event *event, int action, const ee_percept *percept,
                  bool won, bool died);
/* The hand of a rule, for holding `tool` before `square`. */
int ee_map_hand(const ee_learner_map *map, int tool, int square);
ee_thing_set ee_map_fitting(const ee_learner_map *map, ee_description description);

#endif
