#include "agents/learner/plan.h"

#include <stdlib.h>

/* In steps. */
enum {
    NEVER = 30000,
    DOOR_PRICE = 5,
    MOVER_PRICE = 3,
    BLOCKER_PRICE = 12,
    TOOL_PRICE = 12,
    UNTESTED_PRICE = 12, /* for an effect that this episode has yet to show harmless */
    IN_THE_WAY_PRICE = 30,

    DEPTH_LIMIT = 5,
    ROUTES = 4
};

static int distance(int a, int b) {
    return abs(a % EE_MAP_SIDE - b % EE_MAP_SIDE) + abs(a / EE_MAP_SIDE - b / EE_MAP_SIDE);
}

static ee_thing_set tools_for(const ee_learner_map *map, int square) {
    ee_thing_set tools = 0;
    EE_EACH_THING(thing, map->all) {
        tools |=
            (ee_thing_set)(ee_map_hand(map, (int)thing, square) == ee_map_look(map, square)->tool)
            << thing;
    }
    return tools;
}

static int untested(const ee_learner_map *map, ee_act_effect effect) {
    return map->survived >> effect & 1 ? 0 : UNTESTED_PRICE;
}

static int obstacle_price(const ee_learner_plan *plan, int square, bool may_use_hand) {
    const ee_learner_map *map = plan->map;
    const ee_look *look = ee_map_look(map, square);
    if (look->open && look->open < plan->action_count) {
        if (!look->tool || ee_map_hand(map, map->held, square) == look->tool) {
            return DOOR_PRICE + untested(map, EE_DOES_CHANGE);
        }
        int least = NEVER;
        EE_EACH_THING(tool, may_use_hand ? tools_for(map, square) : 0) {
            const int lies = map->things[tool].square;
            const int price = TOOL_PRICE + distance(map->at, lies) + distance(lies, square);
            least = price < least ? price : least;
        }
        return least + untested(map, EE_DOES_CHANGE);
    }
    if (map->restless && square != ee_map_ahead(map)) {
        return MOVER_PRICE;
    }
    if (look->take && look->take < plan->action_count && may_use_hand) {
        return BLOCKER_PRICE * (map->held ? 2 : 1) + 2 * untested(map, EE_DOES_TAKE);
    }
    return NEVER;
}

/* A thing is in the way before a door, or where it parts the free squares around it. */
static int spare_price(const ee_learner_map *map, int square) {
    int price = 6 * map->squares[square].handled;
    int parts = 0;
    for (int side = 0; side < 4; side++) {
        const int next = square + ee_map_step(side);
        const int turn = ee_map_step(side + 1);
        const ee_look *look = ee_map_look(map, next);
        parts += look->walkable && !(ee_map_look(map, next + turn)->walkable &&
                                     ee_map_look(map, square + turn)->walkable);
        if (map->squares[next].thing) {
            price += look->take ? 2 : IN_THE_WAY_PRICE;
        }
        price += map->squares[next].look ? 0 : 3;
    }
    return price + (parts > 1 ? IN_THE_WAY_PRICE : 0);
}

static int aim_price(const ee_learner_map *map, const ee_aim *aim, ee_thing_set things, int at) {
    const ee_map_square *square = &map->squares[at];
    int least = NEVER;
    switch (aim->type) {
    case EE_AIM_THING:
        return things >> square->thing & 1 ? aim->prices[square->thing] : NEVER;
    case EE_AIM_LOOK:
        return square->look == aim->look ? 0 : NEVER;
    case EE_AIM_UNSEEN:
        return square->look ? NEVER : 0;
    case EE_AIM_SPARE:
        return square->look == map->book->ground ? spare_price(map, at) : NEVER;
    case EE_AIM_BESIDE:
        for (int side = 0; side < 4 && square->look == map->book->ground; side++) {
            const int other = map->squares[at + ee_map_step(side)].thing;
            least = things >> other & 1 && aim->prices[other] < least ? aim->prices[other] : least;
        }
    }
    return least;
}

/* The poses that a search has yet to visit, each as cost << 16 | pose. Those that are one step from
 * a visited one come in order, and so only the few on obstacles need sorting. */
typedef struct frontier {
    int first, last; /* in the plan's queue */
    int count;
    uint32_t priced[4 * EE_THINGS]; /* the cheapest is last */
} frontier;

static inline void offer(ee_learner_plan *plan, frontier *open, int pose, int cost, int price,
                         int action) {
    cost += price;
    if (cost >= NEVER ||
        (plan->poses[pose].search == plan->search && plan->poses[pose].cost <= cost)) {
        return;
    }
    plan->poses[pose].search = plan->search;
    plan->poses[pose].cost = (uint16_t)cost;
    plan->poses[pose].action = (uint8_t)action;
    const uint32_t key = (uint32_t)cost << 16 | (uint32_t)pose;
    if (!price) {
        plan->queue[open->last++] = key;
        return;
    }
    int at = open->count++;
    for (; at && open->priced[at - 1] < key; at--) {
        open->priced[at] = open->priced[at - 1];
    }
    open->priced[at] = key;
}

/* UINT32_MAX if there is none. */
static uint32_t take_cheapest(const ee_learner_plan *plan, frontier *open) {
    const uint32_t next = open->first < open->last ? plan->queue[open->first] : UINT32_MAX;
    if (open->count && open->priced[open->count - 1] < next) {
        return open->priced[--open->count];
    }
    open->first++;
    return next;
}

static int turned(int pose, int by) {
    return (pose & ~3) | ((pose + by) & 3);
}

/* Dijkstra's search over poses, each 4 * square + heading. Returns the best, or 0. */
static int search(ee_learner_plan *plan, const ee_aim *aim, ee_thing_set banned) {
    const ee_learner_map *map = plan->map;
    const ee_thing_set things = aim->things & ~banned;
    if (!things && (aim->type == EE_AIM_THING || aim->type == EE_AIM_BESIDE)) {
        return 0;
    }
    int least = things ? NEVER : 0;
    EE_EACH_THING(thing, things) {
        least = aim->prices[thing] < least ? aim->prices[thing] : least;
    }
    int best = 0;
    int best_cost = NEVER;
    frontier open = {0};
    plan->search++;
    offer(plan, &open, 4 * map->at + map->heading, 0, 0, 0);
    for (uint32_t key; (int)((key = take_cheapest(plan, &open)) >> 16) + least < best_cost;) {
        const int pose = (int)(key & 0xffff);
        const int cost = (int)(key >> 16);
        if (cost > plan->poses[pose].cost) {
            continue;
        }
        const int ahead = pose / 4 + ee_map_step(pose);
        const int thing = map->squares[ahead].thing;
        const int total = cost + aim_price(map, aim, things, ahead);
        if (total < best_cost) {
            best_cost = total;
            best = pose;
        }
        if (ee_map_look(map, ahead)->walkable) {
            offer(plan, &open, 4 * ahead + pose % 4, cost + 1, 0, EE_GO_FORWARD);
        } else if (thing && !aim->hands_off && !((banned | map->stuck) >> thing & 1)) {
            const int price = obstacle_price(plan, ahead, aim->type != EE_AIM_SPARE);
            offer(plan, &open, 4 * ahead + pose % 4, cost + 1, price, EE_GO_FORWARD);
        }
        offer(plan, &open, turned(pose, 3), cost + 1, 0, EE_GO_LEFT);
        offer(plan, &open, turned(pose, 1), cost + 1, 0, EE_GO_RIGHT);
    }
    return best;
}

/* Makes the plan lead towards a pose. True if it stops short, before an obstacle. */
static bool trace(ee_learner_plan *plan, int pose) {
    const ee_learner_map *map = plan->map;
    uint8_t backwards[NEVER];
    int count = 0;
    bool blocked = false;
    plan->square = pose / 4 + ee_map_step(pose);
    while (plan->poses[pose].cost) {
        const int action = backwards[count++] = plan->poses[pose].action;
        const ee_look *look = ee_map_look(map, pose / 4);
        if (action != EE_GO_FORWARD) {
            pose = turned(pose, action == EE_GO_LEFT ? 1 : 3);
            continue;
        }
        if (!look->walkable && (look->open || !map->restless || pose / 4 == ee_map_ahead(map))) {
            blocked = true;
            plan->square = pose / 4;
            count = 0;
        }
        pose -= 4 * ee_map_step(pose);
    }
    plan->look = map->squares[plan->square].look;
    plan->next = plan->length = 0;
    while (count && plan->length < EE_PLAN_STEPS) {
        plan->steps[plan->length++] = backwards[--count];
    }
    return blocked;
}

static ee_aim aim_to_take(const ee_learner_plan *plan, ee_thing_set things) {
    const ee_learner_map *map = plan->map;
    ee_aim aim = {EE_AIM_THING};
    EE_EACH_THING(thing, things & ~map->stuck & ~(1ULL << map->held)) {
        aim.actions[thing] = map->book->looks[map->things[thing].look].take;
        aim.things |= (ee_thing_set)(aim.actions[thing] > 0) << thing;
    }
    return aim;
}

/* With no step to take, it turns: to face the thing anew, or to let a mover pass. */
static void finish(ee_learner_plan *plan, int action) {
    if ((action || !plan->length) && plan->length < EE_PLAN_STEPS) {
        plan->steps[plan->length++] = (uint8_t)(action < plan->action_count ? action : EE_GO_LEFT);
    }
}

static int clearing_action(const ee_look *look) {
    return look->open ? look->open : look->take;
}

static bool pursue(ee_learner_plan *plan, const ee_aim *aim, ee_thing_set banned, int depth) {
    const ee_learner_map *map = plan->map;
    for (int route = 0; route < ROUTES && depth < DEPTH_LIMIT; route++) {
        const int pose = search(plan, aim, banned);
        if (!pose) {
            break;
        }
        const bool blocked = trace(plan, pose);
        const int thing = map->squares[plan->square].thing;
        const ee_look *look = ee_map_look(map, plan->square);
        int action = aim->actions[thing] ? aim->actions[thing] : aim->action;
        action = blocked ? clearing_action(look) : action;
        banned |= 1ULL << thing;
        bool planned = true;
        if (action && action == look->open && look->tool && (blocked || !aim->bare_handed) &&
            ee_map_hand(map, map->held, plan->square) != look->tool) {
            const ee_aim tools = aim_to_take(plan, tools_for(map, plan->square));
            planned = pursue(plan, &tools, banned, depth + 1);
        } else if (map->held && action &&
                   (action == look->take || (aim->bare_handed && !blocked))) {
            planned = ee_plan_put_down(plan);
        } else {
            finish(plan, action);
            return true;
        }
        if (planned) {
            plan->clearing = blocked && !depth ? thing : plan->clearing;
            return true;
        }
    }
    plan->length = 0;
    return false;
}

bool ee_plan_pursue(ee_learner_plan *plan, const ee_aim *aim) {
    return pursue(plan, aim, 0, 0);
}

bool ee_plan_fetch(ee_learner_plan *plan, ee_thing_set things) {
    const ee_aim aim = aim_to_take(plan, things);
    return ee_plan_pursue(plan, &aim);
}

bool ee_plan_put_down(ee_learner_plan *plan) {
    const uint8_t put = plan->map->book->put;
    return put && ee_plan_pursue(plan, &(ee_aim){EE_AIM_SPARE, .action = put});
}

bool ee_plan_resume(ee_learner_plan *plan) {
    const ee_learner_map *map = plan->map;
    const int thing = plan->clearing;
    const ee_look *look = &map->book->looks[map->things[thing].look];
    const ee_aim aim = {EE_AIM_THING, 1ULL << thing & map->all & ~map->stuck,
                        .action = (uint8_t)clearing_action(look)};
    if (thing && thing != map->held && !look->walkable && aim.action && pursue(plan, &aim, 0, 1)) {
        return true;
    }
    plan->clearing = 0;
    return false;
}

bool ee_plan_holds(const ee_learner_plan *plan) {
    const ee_learner_map *map = plan->map;
    return plan->next < plan->length && !map->news && !map->restless &&
           map->squares[plan->square].look == plan->look;
}
