/* Counts of evidence: which objects follow our actions, and what touching a colour does. */
#ifndef EE_AGENTS_PERCEPTION_HYPOTHESES_H
#define EE_AGENTS_PERCEPTION_HYPOTHESES_H

#include "agents/perception/changes.h"

enum {
    EE_FOLLOWERS = 64,
    EE_SHIFTS = 4,
    EE_BY_CLICK = EE_ARC_COLORS /* in place of the colour that touched */
};

typedef struct ee_shift {
    int dx, dy;
    uint32_t seen;
} ee_shift;

/* Objects of one look that have moved. */
typedef struct ee_follower {
    ee_object object;                           /* as it last stood */
    ee_shift shifts[EE_ARC_ACTIONS][EE_SHIFTS]; /* for each action, the most often seen first */
} ee_follower;

typedef enum ee_effect {
    EE_EFFECT_BLOCKED,
    EE_EFFECT_PASSED,
    EE_EFFECT_PUSHED,
    EE_EFFECT_REMOVED,
    EE_EFFECT_NOTHING, /* this and the next are a click's */
    EE_EFFECT_CHANGED,
    EE_EFFECT_LEVEL,
    EE_EFFECT_GAME_OVER,
    EE_EFFECTS
} ee_effect;

extern const char *const ee_effect_names[EE_EFFECTS];

/* Starts zeroed. */
typedef struct ee_guesses {
    uint32_t tries[EE_ARC_ACTIONS];
    size_t follower_count;
    ee_follower followers[EE_FOLLOWERS];
    uint32_t contacts[EE_ARC_COLORS + 1][EE_ARC_COLORS][EE_EFFECTS]; /* by, touched, effect */
} ee_guesses;

typedef struct ee_transition {
    ee_arc_action action;
    const ee_objects *before, *after;
    const ee_changes *changes;
    bool level_won, game_over;
} ee_transition;

void ee_guesses_update(ee_guesses *hypotheses, const ee_transition *transition);

#endif
