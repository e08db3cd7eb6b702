/* Guesses at what a level wants. Each is that the objects of one colour should come close to those
 * of another, or to differently shaped ones of their own. The guesses take turns, and those that
 * held when a level was won get more turns in the next. */
#ifndef EE_AGENTS_GRAPH_GOALS_H
#define EE_AGENTS_GRAPH_GOALS_H

#include "agents/perception/objects.h"

enum {
    EE_GOAL_PAIRS = EE_ARC_COLORS * EE_ARC_COLORS,
    EE_GOAL_MATCH_ALL = EE_GOAL_PAIRS, /* every colour should come close to its own */
    EE_GOAL_CLEAR,                     /* plus a colour, of which nothing should be left */
    EE_GOALS = EE_GOAL_CLEAR + EE_ARC_COLORS,
    EE_NO_GOAL = EE_GOALS,
    EE_NO_GAP = UINT16_MAX
};

/* For each guess, how far a state is from it in eighths of a cell, or EE_NO_GAP if a colour is
 * absent. */
typedef struct ee_gaps {
    uint16_t of[EE_GOALS];
    uint32_t layouts[EE_ARC_COLORS]; /* a hash of where each colour's pieces are */
    uint16_t anchors[EE_ARC_COLORS]; /* where its largest piece is */
} ee_gaps;

typedef struct ee_goal {
    float belief;                /* from the levels won */
    float prior;                 /* from how this level looks */
    uint16_t first, least, most; /* of its gaps in this level */
    uint16_t turns;
    bool idle; /* the last level that had its colours was won without it */
} ee_goal;

/* Starts zeroed. */
typedef struct ee_goals {
    ee_goal guesses[EE_GOALS];
    uint16_t first_anchors[EE_ARC_COLORS];
    uint16_t stirred[EE_ARC_COLORS]; /* in how many states each colour lay otherwise */
    uint16_t states;
    int current; /* or EE_NO_GOAL, while it explores freely */
    int patience;
} ee_goals;

/* Starts a level from its first scene. */
void ee_goals_start(ee_goals *goals, const ee_objects *scene);
/* Measures a new state, and takes note of it. */
void ee_goals_see(ee_goals *goals, ee_gaps *gaps, const ee_objects *scene);
/* Equal for states that differ only in what the guess is not about. */
uint32_t ee_goals_layout(const ee_goals *goals, int guess, const ee_gaps *gaps);
/* Counts one experiment, and moves on to another guess when this one's turn is over. */
void ee_goals_spend(ee_goals *goals);
/* Learns from the scene in which a level was won. */
void ee_goals_credit(ee_goals *goals, const ee_objects *scene);

#endif
