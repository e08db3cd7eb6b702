/* Routes on the map. Doors and blockers have prices, and the first of them on a route is dealt with
 * first: that may take an empty hand or a tool, and so another route. */
#ifndef EE_AGENTS_LEARNER_PLAN_H
#define EE_AGENTS_LEARNER_PLAN_H

#include "agents/learner/map.h"

enum {
    EE_POSES = 4 * EE_MAP_AREA,
    EE_PLAN_STEPS = 256
};

/* What the agent wants ahead of it. */
typedef enum ee_aim_type {
    EE_AIM_THING,  /* one of `things` */
    EE_AIM_BESIDE, /* ground beside one of them */
    EE_AIM_LOOK,
    EE_AIM_UNSEEN,
    EE_AIM_SPARE /* ground where a thing would be in nobody's way */
} ee_aim_type;

typedef struct ee_aim {
    ee_aim_type type;
    ee_thing_set things;
    int look;
    bool bare_handed;
    bool hands_off;             /* it passes no obstacle on the way */
    uint8_t action;             /* to take there, or 0 */
    uint8_t actions[EE_THINGS]; /* in its place, for a thing that has one */
    uint16_t prices[EE_THINGS]; /* in steps */
} ee_aim;

typedef struct ee_learner_plan {
    const ee_learner_map *map;
    int action_count;

    int length, next;
    uint8_t steps[EE_PLAN_STEPS];
    int square, look; /* where it leads, and what was there */
    int clearing;     /* an obstacle for which the hand was emptied: a thing, or 0 */

    uint32_t search;
    struct {
        uint32_t search;
        uint16_t cost;
        uint8_t action;
    } poses[EE_POSES];
    uint32_t queue[EE_POSES];
} ee_learner_plan;

/* Each makes a plan for the next part of the job, or returns false. */
bool ee_plan_pursue(ee_learner_plan *plan, const ee_aim *aim);
bool ee_plan_fetch(ee_learner_plan *plan, ee_thing_set things);
bool ee_plan_put_down(ee_learner_plan *plan);
/* Goes on with the obstacle that it had begun to clear. */
bool ee_plan_resume(ee_learner_plan *plan);

/* Whether the plan has a next step, and nothing has been seen that could change it. */
bool ee_plan_holds(const ee_learner_plan *plan);

#endif
