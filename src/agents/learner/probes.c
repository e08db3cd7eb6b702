/* Experiments. One on the rules is an action in a context that has none. One on the goal is a verb
 * on a thing: each hypothesis about a word backs the probes that it would have pay, and since no
 * probe has most of them, the one with the most backing parts them best. Both go safest first. */
#include "agents/learner/choose.h"

/* The safest action that has no rule for a look and a hand, or 0. */
static int untried_action(const ee_learner_play *play, int look, int hand) {
    const ee_rulebook *book = play->map.book;
    int best = 0;
    for (int action = EE_GO_FORWARD + (hand > 0); action < play->plan.action_count; action++) {
        const bool safer = !play->fixed_probes && book->kills[action] < book->kills[best];
        if (book->rules[look][hand][action].tries <= play->doubt && (!best || safer)) {
            best = action;
        }
    }
    return best;
}

static bool probe_look(ee_learner_play *play, int look) {
    const int action = play->map.looks >> look & 1 ? untried_action(play, look, 0) : 0;
    const ee_aim aim = {EE_AIM_LOOK, .look = look, .bare_handed = action > EE_GO_FORWARD,
                        .action = (uint8_t)action};
    return action && ee_plan_pursue(&play->plan, &aim);
}

/* Tries what it holds on things that nothing else has moved, or else fetches something to try. */
static bool probe_tools(ee_learner_play *play) {
    const ee_learner_map *map = &play->map;
    ee_aim aim = {EE_AIM_THING};
    ee_thing_set tools = 0;
    EE_EACH_THING(thing, map->all & ~(1ULL << map->held)) {
        const ee_map_thing *it = &map->things[thing];
        const ee_look *look = &map->book->looks[it->look];
        const bool inert = !look->walkable && !look->take && !look->open &&
                           !map->book->rules[it->look][0][EE_GO_FORWARD].works;
        EE_EACH_THING(tool, inert ? map->all : 0) {
            const int action =
                untried_action(play, it->look, ee_map_hand(map, (int)tool, it->square));
            tools |= (ee_thing_set)(action > 0) << tool;
            if (action && (int)tool == map->held) {
                aim.things |= 1ULL << thing;
                aim.actions[thing] = (uint8_t)action;
            }
        }
    }
    if (aim.things) {
        return ee_plan_pursue(&play->plan, &aim);
    }
    return ee_plan_fetch(&play->plan, tools);
}

/* It cannot free its hand for anything else until it has found how to put a thing down. */
static bool probe_putting(ee_learner_play *play) {
    const ee_learner_map *map = &play->map;
    const int ahead = ee_map_ahead(map);
    ee_aim aim = {EE_AIM_LOOK, .look = map->book->ground};
    const bool there = map->squares[ahead].look == aim.look;
    if (there) {
        aim.action = (uint8_t)untried_action(play, aim.look, ee_map_hand(map, map->held, ahead));
    }
    return (aim.action || !there) && ee_plan_pursue(&play->plan, &aim);
}

/* Without ground nothing can be reached, and what is underfoot is the likeliest to be it. */
static bool probe_ground(ee_learner_play *play) {
    const ee_learner_map *map = &play->map;
    for (int i = 0; i <= map->book->count; i++) {
        const ee_aim aim = {EE_AIM_LOOK, .look = i ? i : map->squares[map->at].look,
                            .action = EE_GO_FORWARD};
        if (map->book->rules[aim.look][0][EE_GO_FORWARD].tries <= play->doubt &&
            ee_plan_pursue(&play->plan, &aim)) {
            return true;
        }
    }
    return false;
}

bool ee_probe_rules(ee_learner_play *play) {
    const ee_learner_map *map = &play->map;
    const ee_rulebook *book = map->book;
    bool planned = (map->held && !book->put && probe_putting(play)) ||
                   (!book->ground && probe_ground(play)) ||
                   probe_look(play, map->squares[ee_map_ahead(map)].look);
    for (int look = 1; look <= book->count && !planned; look++) {
        planned = probe_look(play, look);
    }
    return planned || probe_tools(play);
}

bool ee_verb_suits(const ee_learner_play *play, int verb, int thing) {
    const ee_learner_map *map = &play->map;
    const ee_look *look = &map->book->looks[map->things[thing].look];
    const int action = verb / 2;
    if (verb == EE_VERB_FACE) {
        return true;
    }
    if (action < EE_GO_FORWARD || action >= play->plan.action_count) {
        return false;
    }
    if (action == EE_GO_FORWARD) {
        const ee_act_rule *rule = &map->book->rules[map->things[thing].look][0][action];
        return verb == EE_VERB_ENTER && rule->wins > rule->deaths && !look->walkable;
    }
    if (action == map->book->put) {
        return verb % 2 && look->take && !(map->stuck >> thing & 1);
    }
    if (verb % 2) {
        return look->affords >> action & 1 && !(map->stuck >> thing & 1);
    }
    return !(look->affords >> action & 1);
}

/* How often a verb has paid under the mission's words. An act that fails is the least likely to. */
static double verb_backing(const ee_learner_play *play, int verb) {
    const ee_mission *mission = &play->story.mission;
    const double prior = verb % 2 || !(play->map.book->working >> verb / 2 & 1) ? 0.25 : 0.01;
    double sum = prior / (8.0 + play->tried[verb]) / 64;
    for (int i = 0; i < mission->count; i++) {
        const ee_word *word = &play->lexicon->words[mission->words[i]];
        sum += (word->verbs[verb] + prior) / (8.0 + word->tried[verb] + play->tried[verb]);
    }
    return sum;
}

/* How well the mission's words have gone with a thing's kind and colour in wins. */
static double thing_backing(const ee_learner_play *play, ee_features thing) {
    const ee_mission *mission = &play->story.mission;
    double kind = 0.2;
    double colour = 0.2;
    for (int i = 0; i < mission->count; i++) {
        const ee_word *word = &play->lexicon->words[mission->words[i]];
        const double of_kind = word->kinds[thing.kind] / (word->wins + 1.0);
        const double of_colour = word->colours[thing.colour] / (word->wins + 1.0);
        kind = of_kind > kind ? of_kind : kind;
        colour = of_colour > colour ? of_colour : colour;
    }
    return kind * kind * colour * colour;
}

static double safety(const ee_learner_map *map, int thing, int action) {
    const int look = map->things[thing].look;
    const ee_act_rule *rule = &map->book->rules[look][0][action];
    const double alive = (rule->tries - rule->deaths + 1.0) / (rule->tries + 1.0);
    /* What is removed cannot be tried again. */
    return alive * alive * (action && action == map->book->looks[look].remove ? 0.01 : 1);
}

/* Prices an aim's things by their worth, and drops those that are far behind. Returns the most. */
static double price_by_worth(const ee_learner_play *play, ee_aim *aim, const double *worth) {
    double most = 0;
    EE_EACH_THING(thing, aim->things) {
        most = worth[thing] > most ? worth[thing] : most;
    }
    EE_EACH_THING(thing, aim->things) {
        const double behind = most / worth[thing];
        const double price = play->fixed_probes ? 100.0 * (double)thing : 6 * (behind - 1);
        aim->prices[thing] = (uint16_t)(price < 10000 ? price : 10000);
    }
    return most;
}

bool ee_probe_goals(ee_learner_play *play) {
    const ee_learner_map *map = &play->map;
    const int put = map->book->put ? 2 * map->book->put + 1 : 0;
    double backing[EE_THINGS];
    double mean = 0;
    EE_EACH_THING(thing, map->all) {
        backing[thing] = thing_backing(play, map->things[thing].features);
        mean += backing[thing] / __builtin_popcountll(map->all);
    }
    ee_aim aim = {EE_AIM_THING};
    ee_aim beside = {EE_AIM_BESIDE, .action = map->book->put};
    double worth[EE_THINGS] = {0};
    double of_putting = 0; /* what it holds */
    for (int verb = EE_VERB_FACE; verb < 2 * play->plan.action_count; verb++) {
        const double of_verb = verb_backing(play, verb);
        EE_EACH_THING(thing, map->all) {
            const ee_map_thing *it = &map->things[thing];
            const ee_thing_set others = map->all & ~it->put_by & ~(1ULL << thing);
            if (!ee_verb_suits(play, verb, (int)thing) ||
                (verb == put ? !others : it->tried >> verb & 1)) {
                continue;
            }
            const int action = verb == put ? map->book->looks[it->look].take : verb / 2;
            double value = of_verb * backing[thing] * safety(map, (int)thing, action);
            if (verb == put) {
                double best = 0;
                EE_EACH_THING(other, others) {
                    best = backing[other] > best ? backing[other] : best;
                }
                value *= best / mean / 2;
                if ((int)thing == map->held) {
                    beside.things = others;
                    of_putting = value;
                }
            }
            if (play->fixed_probes ? !worth[thing] : value > worth[thing]) {
                worth[thing] = value;

                aim.things |= 1ULL << thing;
                aim.actions[thing] = (uint8_t)action;
            }
        }
    }
    price_by_worth(play, &beside, backing);
    const double most = price_by_worth(play, &aim, worth);
    const ee_learner_plan *plan = &play->plan;
    bool planned = of_putting * 30 <= most && ee_plan_pursue(&play->plan, &aim);
    /* If its hand has to be emptied anyway, that may as well be a probe. */
    if (beside.things && (!planned || plan->steps[plan->length - 1] == beside.action)) {
        planned = ee_plan_pursue(&play->plan, &beside);
        if (!planned) {
            play->map.things[map->held].put_by = UINT64_MAX;
            planned = ee_plan_pursue(&play->plan, &aim);
        }
    }
    return planned;
}
