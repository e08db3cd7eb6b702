/* What a program can ask about the game without acting. docs/experiments/echo.md gives each
 * answer's shape. Every answer is a new value, or NULL if memory ran out. */
#ifndef EE_AGENTS_PROGRAMMER_SENSES_H
#define EE_AGENTS_PROGRAMMER_SENSES_H

#include "agents/perception/hypotheses.h"
#include "base/json.h"

typedef struct ee_senses {
    ee_arc_view view;
    bool acted;
    bool level_won; /* by the last action */
    ee_objects before, now;
    ee_changes changes;
    ee_guesses hypotheses;
} ee_senses;

/* Takes in the opening frame, or what an action led to. */
void ee_senses_begin(ee_senses *senses, const ee_arc_view *view);
void ee_senses_update(ee_senses *senses, ee_arc_action action, const ee_arc_view *view);

/* The state, the levels and the actions on offer. */
json_t *ee_senses_status(const ee_senses *senses);
/* The same, with the frame and the animation, each frame as the hex of its bytes. */
json_t *ee_senses_observe(const ee_senses *senses);
json_t *ee_senses_objects(const ee_senses *senses);
json_t *ee_senses_changes(const ee_senses *senses);
json_t *ee_senses_agency(const ee_senses *senses);
json_t *ee_senses_contacts(const ee_senses *senses);

/* Answers {"grid", "start", "goal", "wall_colors"}, which may hold anything. */
json_t *ee_senses_plan(const json_t *request);

#endif
