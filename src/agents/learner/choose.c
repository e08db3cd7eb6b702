#include "agents/learner/choose.h"

#include "base/splitmix64.h"

enum {
    USED_PRICE = 30, /* in steps, for each time that a thing has met a clause in vain */
    DOUBT_LIMIT = 4,
    LAPS = 5 /* through a goal of several clauses, before it is doubted */
};

void ee_learner_begin(ee_learner_play *play, const ee_percept *percept, const ee_mission *mission,
                      uint64_t seed) {
    memset(&play->goal, 0, offsetof(ee_learner_play, map) - offsetof(ee_learner_play, goal));
    play->story.mission = *mission;
    play->random = seed;
    ee_map_start(&play->map, percept);
    play->plan.map = &play->map;
    play->plan.length = play->plan.clearing = 0;
    ee_mission_parse(&play->goal, mission, play->lexicon->meanings, play->map.book->put);
    for (int i = 0; i < mission->count; i++) {
        const ee_word *word = &play->lexicon->words[mission->words[i]];
        play->wary |= word->deaths > 2 && word->deaths > word->episodes / 4;
    }
}

static void record(ee_learner_play *play, const ee_event *event) {
    ee_story *story = &play->story;
    if (story->count == EE_STORY_EVENTS) {
        play->story_overflowed = true;
        story->count--;
    }
    story->events[story->count++] = *event;
    play->tried[event->verb]++;
}

void ee_learner_observe(ee_learner_play *play, const ee_percept *percept, bool won, bool died) {
    ee_learner_map *map = &play->map;
    ee_event event;
    const int thing = ee_map_update(map, &event, play->action, percept, won, died);
    play->steps++;
    play->just_alarmed = false;
    if (!thing) {
        return;
    }
    record(play, &event);
    if (won || died) {
        play->story.ending = won ? EE_STORY_WON : EE_STORY_DIED;
        EE_EACH_THING(seen, map->all) {
            play->story.seen[play->story.seen_count++] = map->things[seen].features;
        }
    }
    const ee_progress progress = ee_goal_advance(&play->goal, &play->met, &event);
    if (progress != EE_NO_PROGRESS) {
        map->things[thing].uses++;
        play->plan.length = 0;
    }
    if (progress == EE_COMPLETES) {
        play->false_alarms++;
        play->just_alarmed = true;
        play->met = 0;
    }
}

/* An action that has never done anything may be the way to say that the goal is met. */
static bool declare(ee_learner_play *play) {
    const ee_learner_map *map = &play->map;
    const int thing = map->squares[ee_map_ahead(map)].thing;
    if (!play->just_alarmed || !thing || play->goal.clauses[0].verb != EE_VERB_FACE) {
        return false;
    }
    const unsigned idle = ((1U << play->plan.action_count) - 1) & ~map->book->working & ~7U;
    const int action = idle ? __builtin_ctz(idle) : 0;
    return idle == 1U << action && !(map->things[thing].tried >> 2 * action & 1) &&
           ee_plan_pursue(&play->plan,
                          &(ee_aim){EE_AIM_THING, 1ULL << thing, .action = (uint8_t)action});
}

static bool put_beside(ee_learner_play *play, const ee_clause *clause) {
    const ee_learner_map *map = &play->map;
    const ee_thing_set neighbours = ee_map_fitting(map, clause->neighbour);
    ee_aim take = {EE_AIM_THING};
    EE_EACH_THING(thing, ee_map_fitting(map, clause->thing) & ~map->stuck) {
        const ee_map_thing *it = &map->things[thing];
        const bool doubted = play->goal.count == 1 || play->false_alarms;
        ee_aim put = {EE_AIM_BESIDE, neighbours & ~(1ULL << thing) & ~(doubted ? it->put_by : 0),
                      .action = map->book->put};
        if (doubted && !put.things && (it->put_by & neighbours) && play->goal.count > 1) {
            put.things = neighbours & ~(1ULL << thing);
        }
        if ((int)thing == map->held && put.things) {
            return ee_plan_pursue(&play->plan, &put);
        }
        take.actions[thing] = map->book->looks[it->look].take;
        take.prices[thing] = (uint16_t)(USED_PRICE / 4 * (it->uses % 256));
        take.things |= (ee_thing_set)(put.things && take.actions[thing]) << thing;
    }
    return ee_plan_pursue(&play->plan, &take);
}

/* All clauses that are due compete for the nearest thing, after those that put one somewhere. */
static bool follow_goal(ee_learner_play *play) {
    const ee_learner_map *map = &play->map;
    const ee_mission_goal *goal = &play->goal;
    const unsigned due = ee_goal_stage(goal, play->met) & ~play->met;
    if (goal->count > 1 && play->false_alarms >= LAPS) {
        return false;
    }
    ee_aim aim = {EE_AIM_THING};
    for (int i = 0; i < goal->count; i++) {
        const ee_clause *clause = &goal->clauses[i];
        if (due >> i & 1 && clause->puts && put_beside(play, clause)) {
            return true;
        }
        EE_EACH_THING(thing,
                      due >> i & 1 && !clause->puts ? ee_map_fitting(map, clause->thing) : 0) {
            const ee_map_thing *it = &map->things[thing];
            if (ee_verb_suits(play, clause->verb, (int)thing) &&
                (goal->count > 1 || !(it->tried >> clause->verb & 1))) {
                aim.things |= 1ULL << thing;
                aim.actions[thing] = clause->verb / 2;
                aim.prices[thing] =
                    (uint16_t)(play->false_alarms ? USED_PRICE * (it->uses % 256) : 0);
            }
        }
    }
    if (aim.things >> map->held & 1 && !aim.prices[map->held]) {
        return ee_plan_put_down(&play->plan);
    }
    return ee_plan_pursue(&play->plan, &aim);
}

/* A search that finds nothing is the dearest, so it is not repeated until something changes. */
static bool explore(ee_learner_play *play) {
    play->explored = play->explored || !ee_plan_pursue(&play->plan, &(ee_aim){EE_AIM_UNSEEN});
    return !play->explored;
}

/* Before a goal that often kills, or that needs a twin while no pair has been seen. */
static bool look_around(ee_learner_play *play) {
    const bool unpaired =
        play->goal.count && play->goal.clauses[0].thing.marks & EE_MARK_TWIN && !play->map.twins;
    return (play->wary || unpaired) &&
           ee_plan_pursue(&play->plan, &(ee_aim){EE_AIM_UNSEEN, .hands_off = true});
}

/* While something stays shut, its tool may be inside a thing that the goal does not need. */
static bool open_containers(ee_learner_play *play) {
    const ee_learner_map *map = &play->map;
    ee_aim aim = {EE_AIM_THING};
    bool shut = false;
    EE_EACH_THING(thing, map->all & ~map->stuck) {
        const ee_look *look = &map->book->looks[map->things[thing].look];
        shut |= !look->walkable && !look->take && !look->remove && (look->tool || !look->open);
        aim.actions[thing] = look->remove;
        aim.things |= (ee_thing_set)(look->remove > 0) << thing;
    }
    for (int i = 0; i < play->goal.count; i++) {
        const ee_clause *clause = &play->goal.clauses[i];
        EE_EACH_THING(thing, ee_map_fitting(map, clause->thing)) {
            const bool wanted = play->goal.count > 1 || clause->puts ||
                                !(map->things[thing].tried >> clause->verb & 1);
            aim.things &=
                ~((ee_thing_set)(wanted && ee_verb_suits(play, clause->verb, (int)thing)) << thing);
        }
        aim.things &= clause->puts ? ~ee_map_fitting(map, clause->neighbour) : UINT64_MAX;
    }
    if (shut && aim.things >> map->held & 1) {
        return ee_plan_put_down(&play->plan);
    }
    return shut && ee_plan_pursue(&play->plan, &aim);
}

static bool make_plan(ee_learner_play *play) {
    const bool has_goal = play->goal.count > 0;
    const bool stuck_with_it = play->map.held && !play->map.book->put;
    return declare(play) || ee_plan_resume(&play->plan) ||
           ((!has_goal || stuck_with_it) && ee_probe_rules(play)) || look_around(play) ||
           follow_goal(play) || explore(play) || ee_probe_rules(play) || open_containers(play) ||
           ee_probe_goals(play);
}

/* When all has been tried, order may have mattered, or the map may be wrong, or a rule
 * may rest on an accident. */
static void start_over(ee_learner_play *play, const ee_percept *percept) {
    ee_learner_map *map = &play->map;
    if (map->restless) {
        ee_map_start(map, percept);
    }
    EE_EACH_THING(thing, map->all) {
        map->things[thing].tried = 0;
        map->things[thing].put_by = 0;
    }
    map->stuck = 0;
    play->false_alarms = 0;
    play->explored = false;
    play->doubt += play->doubt < DOUBT_LIMIT;
}

int ee_learner_choose(ee_learner_play *play, const ee_percept *percept) {
    ee_learner_plan *plan = &play->plan;
    const ee_learner_map *map = &play->map;
    play->explored &= !map->news && play->action <= EE_GO_FORWARD && !map->restless &&
                      ee_map_look(map, map->at)->scenery;
    if (!ee_plan_holds(plan) && !make_plan(play)) {
        start_over(play, percept);
        const bool clear = ee_map_look(map, ee_map_ahead(map))->walkable;
        plan->steps[0] = (uint8_t)ee_splitmix64_below(&play->random, clear ? 3 : 2);
        plan->next = 0;
        plan->length = 1;
    }
    play->action = plan->steps[plan->next++];
    return play->action;
}
