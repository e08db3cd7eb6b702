/* What the learner does next in an episode. */
#ifndef EE_AGENTS_LEARNER_CHOOSE_H
#define EE_AGENTS_LEARNER_CHOOSE_H

#include "agents/learner/plan.h"
#include "agents/learner/replay.h"

/* The caller sets the first two members, the map's book and the plan's count of actions. */
typedef struct ee_learner_play {
    const ee_lexicon *lexicon;
    bool fixed_probes;

    ee_mission_goal goal;
    unsigned met;
    int false_alarms;  /* times that the goal was met and did not pay */
    bool just_alarmed; /* by the last step */
    bool wary;         /* such missions often kill, so it looks around first */
    bool explored;
    uint32_t doubt; /* a rule with no more tries than this counts as untried */
    int action;
    uint32_t tried[EE_VERBS];
    uint64_t steps, random;
    ee_story story;
    bool story_overflowed;
    ee_learner_map map;
    ee_learner_plan plan;
} ee_learner_play;

void ee_learner_begin(ee_learner_play *play, const ee_percept *percept, const ee_mission *mission,
                      uint64_t seed);
int ee_learner_choose(ee_learner_play *play, const ee_percept *percept);
/* Takes in what the chosen action led to. */
void ee_learner_observe(ee_learner_play *play, const ee_percept *percept, bool won, bool died);

/* probes.c. Each makes a plan, or returns false. */

/* Tries an action in a context that has no rule yet. */
bool ee_probe_rules(ee_learner_play *play);
/* Tries a verb on a thing, to see whether the mission is about that. */
bool ee_probe_goals(ee_learner_play *play);
/* Whether a verb can be done to a thing, as far as the rules tell. */
bool ee_verb_suits(const ee_learner_play *play, int verb, int thing);

#endif
