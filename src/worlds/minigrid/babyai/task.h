/* A BabyAI episode's mission, and how far the agent has got with it.
 *
 * A mission has up to four clauses, numbered in the order in which they are due: 0 and 1 are its
 * first part, which may be missing, and 2 and 3 its last. A set of clauses has a bit for each.
 * Description i says what clause i acts on, and description 4 + i what it puts that next to. */
#ifndef EE_WORLDS_MINIGRID_BABYAI_TASK_H
#define EE_WORLDS_MINIGRID_BABYAI_TASK_H

#include "worlds/minigrid/family.h"

enum {
    EE_BABYAI_CLAUSES = 4,
    EE_BABYAI_LAST_PART = 2, /* its first clause */
    EE_BABYAI_ANY_KIND = 0,
    EE_BABYAI_ANY_COLOUR = EE_GRID_COLOUR_COUNT,
    EE_BABYAI_DOOR = EE_GRID_CLOSED_DOOR /* in any state */
};

typedef enum ee_babyai_verb {
    EE_BABYAI_GO_TO,
    EE_BABYAI_PICK_UP,
    EE_BABYAI_OPEN,
    EE_BABYAI_PUT_NEXT,
    EE_BABYAI_VERB_COUNT
} ee_babyai_verb;

/* In the agent's first room, as seen from where it starts. */
typedef enum ee_babyai_location {
    EE_BABYAI_ANYWHERE,
    EE_BABYAI_LEFT,
    EE_BABYAI_RIGHT,
    EE_BABYAI_FRONT,
    EE_BABYAI_BEHIND,
    EE_BABYAI_LOCATION_COUNT
} ee_babyai_location;

typedef struct ee_babyai_description {
    uint8_t kind, colour, location;
    uint8_t several; /* more than one thing fits it */
} ee_babyai_description;

typedef struct ee_babyai_task {
    ee_babyai_description descriptions[2 * EE_BABYAI_CLAUSES];
    uint8_t reversed;                      /* it names its last part first, with "after you" */
    uint8_t clauses[EE_BABYAI_VERB_COUNT]; /* those of each verb */
    uint8_t strict;                        /* those that a wrong door or object fails */
    uint8_t done;                          /* those that stay met */
    uint8_t trips;                         /* one for each description in use */
    uint8_t carried_tags;
    uint8_t stale; /* an empty square may have tags */
    /* By square: the descriptions that the thing on it fitted at the start, a bit each. A thing
     * that goes leaves its tags behind until the next drop action. */
    uint8_t tags[];
} ee_babyai_task;

/* The task follows the board. */
static inline ee_babyai_task *ee_babyai_task_of(const ee_minigrid *model,
                                                const ee_minigrid_state *state) {
    return (ee_babyai_task *)(state->cells + (ptrdiff_t)model->width * model->height);
}

static inline unsigned ee_babyai_all_clauses(const ee_babyai_task *task) {
    return task->clauses[0] | task->clauses[1] | task->clauses[2] | task->clauses[3];
}

/* The clauses that want something put next to a square, which is inside the outer wall. */
static inline unsigned ee_babyai_wanted_at(const ee_babyai_task *task, int square, int width) {
    const uint8_t *tags = task->tags + square;
    return (unsigned)(tags[-1] | tags[1] | tags[-width] | tags[width]) >> EE_BABYAI_CLAUSES;
}

/* verifier.c */

ee_minigrid_outcome ee_babyai_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                    unsigned action);

/* Whether the rules can run on a loaded state, and its mission can be spelled. */
bool ee_babyai_is_sound(const ee_minigrid *model, const ee_minigrid_state *state);

/* words.c */

void ee_babyai_spell(const ee_babyai_task *task, char out[EE_MINIGRID_MISSION_SIZE]);

#endif
