#include "agents/learner/map.h"

#include <stddef.h>

enum {
    START = EE_MAP_SIDE / 2 * (EE_MAP_SIDE + 1),
    PLENTY = 8 /* squares of one look in one view */
};

static bool is_inside(int x, int y) {
    return x > 1 && y > 1 && x < EE_MAP_SIDE - 2 && y < EE_MAP_SIDE - 2;
}

/* The square that a place in the view shows from `from`, or 0 off the map. */
static int square_in_view(int from, int heading, int ahead, int right) {
    static const int east[] = {0, 1, 0, -1, 0};
    static const int south[] = {-1, 0, 1, 0, -1};
    const int x = from % EE_MAP_SIDE + ahead * east[heading] + right * east[heading + 1];
    const int y = from / EE_MAP_SIDE + ahead * south[heading] + right * south[heading + 1];
    return is_inside(x, y) ? y * EE_MAP_SIDE + x : 0;
}

/* Until some pair has been seen, anything may have a twin. */
static void mark_twins(ee_learner_map *map) {
    map->twins = 0;
    EE_EACH_THING(thing, map->all) {
        const ee_features it = map->things[thing].features;
        map->twins |= ee_map_fitting(map, (ee_description){it.kind, it.colour}) & ~(1ULL << thing);
    }
    EE_EACH_THING(thing, map->all) {
        uint8_t *marks = &map->things[thing].features.marks;
        *marks =
            !map->twins || map->twins >> thing & 1 ? *marks | EE_MARK_TWIN : *marks & ~EE_MARK_TWIN;
    }
}

static void mark_place(ee_learner_map *map, int square) {
    ee_map_thing *thing = &map->things[map->squares[square].thing];
    const int x = square % EE_MAP_SIDE - START % EE_MAP_SIDE;
    const int y = square / EE_MAP_SIDE - START / EE_MAP_SIDE;
    if (map->squares[square].first_room && !thing->moved) {
        thing->features.marks |= (y < 0) * EE_MARK_AHEAD | (x > 0) * EE_MARK_RIGHT |
                                 (y > 0) * EE_MARK_BEHIND | (x < 0) * EE_MARK_LEFT;
    }
}

/* The first room is all that ground and loose things join to the start, and what borders that. */
static bool spreads(const ee_learner_map *map, int square) {
    return map->squares[square].first_room &&
           (square == START || map->squares[square].look == map->book->ground ||
            ee_map_look(map, square)->take);
}

static void join_first_room(ee_learner_map *map, int square) {
    uint16_t stack[EE_MAP_AREA];
    int count = 0;
    for (int side = 0; side < 4 && !count; side++) {
        stack[0] = (uint16_t)(square + ee_map_step(side));
        count = spreads(map, stack[0]);
    }
    while (count) {
        const int from = stack[--count];
        for (int side = 0; side < 4; side++) {
            const int next = from + ee_map_step(side);
            if (map->squares[next].look && !map->squares[next].first_room) {
                map->squares[next].first_room = true;
                mark_place(map, next);
                stack[count] = (uint16_t)next;
                count += spreads(map, next);
            }
        }
    }
}

/* Returns 0 if there are too many. */
static int add_thing(ee_learner_map *map, ee_sight sight, int square) {
    const int thing = __builtin_ctzll(~(map->all | 1) | 1ULL << (EE_THINGS - 1));
    if (map->all >> thing & 1) {
        return 0;
    }
    map->all |= 1ULL << thing;
    map->stuck &= ~(1ULL << thing);
    map->things[thing] =
        (ee_map_thing){square, ee_rulebook_look(map->book, sight), {sight.kind, sight.colour}};
    map->news = true;
    return thing;
}

static void remove_thing(ee_learner_map *map, ee_map_square *square) {
    map->all &= ~(1ULL << square->thing);
    square->thing = 0;
}

static void write_square(ee_learner_map *map, int at, ee_sight sight) {
    ee_map_square *square = &map->squares[at];
    const bool first = !square->look;
    if (map->things[square->thing].features.kind != sight.kind) {
        remove_thing(map, square);
    }
    square->sight = sight;
    square->look = ee_rulebook_look(map->book, sight);
    map->things[square->thing].look = square->look;
    map->things[square->thing].features.colour = sight.colour;
    map->looks |= 1U << square->look;
    map->lowest = at < map->lowest ? at : map->lowest;
    map->highest = at > map->highest ? at : map->highest;
    if (first) {
        join_first_room(map, at);
    }
}

static void take_in(ee_learner_map *map, const ee_percept *percept) {
    int counts[EE_LOOKS] = {0};
    for (int right = -percept->reach; right <= percept->reach; right++) {
        for (int ahead = !right; ahead <= percept->depth; ahead++) {
            const ee_sight sight = ee_percept_at(percept, ahead, right);
            const int at =
                ee_sight_seen(sight) ? square_in_view(map->at, map->heading, ahead, right) : 0;
            if (!at) {
                continue;
            }
            ee_map_square *square = &map->squares[at];
            if (!ee_sight_equal(square->sight, sight)) {
                map->restless |= square->thing && at != START;
                write_square(map, at, sight);
            }
            ee_look *look = &map->book->looks[square->look];
            if (++counts[square->look] == PLENTY && !look->plentiful) {
                look->plentiful = true;
                ee_rulebook_derive(map->book);
            }
            if (!look->scenery && !square->thing) {
                square->thing = (uint8_t)add_thing(map, sight, at);
                mark_place(map, at);
            }
        }
    }
    EE_EACH_THING(thing, map->all & ~(1ULL << map->held)) {
        if (map->book->looks[map->things[thing].look].scenery) {
            remove_thing(map, &map->squares[map->things[thing].square]);
        }
    }
    /* The hand is empty when it looks like the ground, and is taken to be until that is known. */
    map->hand = *percept->own;
    const int carried = ee_rulebook_look(map->book, map->hand);
    if (!map->book->looks[carried].carried) {
        map->book->looks[carried].carried = true;
        ee_rulebook_derive(map->book);
    }
    if (map->book->ground && !map->held && carried != map->book->ground) {
        map->held = add_thing(map, map->hand, 0);
        map->things[map->held].moved = true;
    }
    if (map->news) {
        mark_twins(map);
    }
}

void ee_map_start(ee_learner_map *map, const ee_percept *percept) {
    ee_rulebook *book = map->book;
    memset(&map->squares[map->lowest], 0,
           (size_t)(map->highest - map->lowest + 1) * sizeof *map->squares);
    memset(map, 0, offsetof(ee_learner_map, squares));
    map->book = book;
    map->at = map->lowest = map->highest = START;
    map->squares[START].first_room = true;
    map->squares[START].look = book->ground ? book->ground : ee_rulebook_look(book, *percept->own);
    take_in(map, percept);
}

/* How badly the view fits the map from a square. Things may have moved, and scenery has not. */
static int misfit(const ee_learner_map *map, const ee_percept *percept, int from, int of_things) {
    int sum = 0;
    for (int right = -percept->reach; right <= percept->reach; right++) {
        for (int ahead = !right; ahead <= percept->depth; ahead++) {
            const ee_sight sight = ee_percept_at(percept, ahead, right);
            const int at = square_in_view(from, map->heading, ahead, right);
            const ee_sight known = map->squares[at].sight;
            if (ee_sight_seen(sight) && ee_sight_seen(known) && !ee_sight_equal(sight, known)) {
                const ee_look *look = &map->book->looks[ee_rulebook_look(map->book, sight)];
                sum += look->scenery && ee_map_look(map, at)->scenery ? 10 : of_things;
            }
        }
    }
    return sum;
}

static bool has_moved(const ee_learner_map *map, const ee_percept *percept) {
    const int ahead = ee_map_ahead(map);
    const ee_sight before = map->squares[ahead].sight;
    const bool same = ee_sight_equal(ee_percept_at(percept, 1, 0), before);
    if (ee_map_look(map, ahead)->walkable) {
        /* Only something that has just come into the way can have stopped it. */
        return same || misfit(map, percept, ahead, 0) <= misfit(map, percept, map->at, 0);
    }
    return !same || misfit(map, percept, ahead, 1) <
                        misfit(map, percept, map->at, 1) + ee_sight_equal(before, map->hand);
}

static ee_act_effect handle(ee_learner_map *map, const ee_percept *percept) {
    const int ahead = ee_map_ahead(map);
    ee_map_square *square = &map->squares[ahead];
    const ee_sight now = ee_percept_at(percept, 1, 0);
    if (ee_sight_equal(now, square->sight)) {
        return EE_DOES_NOTHING;
    }
    ee_act_effect effect = now.kind == square->sight.kind ? EE_DOES_CHANGE : EE_DOES_REMOVE;
    if (!ee_sight_equal(*percept->own, map->hand)) {
        effect = map->held ? EE_DOES_PUT : EE_DOES_TAKE;
        const int taken = square->thing;
        square->thing = (uint8_t)map->held;
        square->handled += square->handled < UINT8_MAX;
        map->things[map->held].square = ahead;
        map->things[taken].square = 0;
        map->things[taken].moved = true;
        map->held = taken;
    }
    write_square(map, ahead, now);
    return effect;
}

static void note_neighbours(ee_learner_map *map, ee_event *event, int thing) {
    for (int side = -1; side <= 1; side++) {
        const int other = map->squares[ee_map_ahead(map) + ee_map_step(map->heading + side)].thing;
        if (other) {
            event->neighbours[event->neighbour_count++] = map->things[other].features;
            map->things[thing].put_by |= 1ULL << other;
        }
    }
}

int ee_map_update(ee_learner_map *map, ee_event *event, int action, const ee_percept *percept,
                  bool won, bool died) {
    const int ahead = ee_map_ahead(map);
    const ee_map_square before = map->squares[ahead];
    const bool was_walkable = ee_map_look(map, ahead)->walkable;
    const int hand = action > EE_GO_FORWARD ? ee_map_hand(map, map->held, ahead) : 0;
    int thing = before.thing;
    *event = (ee_event){.thing = map->things[thing].features};
    ee_act_effect effect = EE_DOES_NOTHING;
    map->news = false;
    if (action < EE_GO_FORWARD) {
        map->heading = (map->heading + (action == EE_GO_RIGHT ? 1 : 3)) & 3;
    } else if (action > EE_GO_FORWARD) {
        effect = handle(map, percept);
    } else if (has_moved(map, percept)) {
        effect = EE_DOES_MOVE;
        map->at = ahead;
    }
    const uint8_t result = map->squares[ahead].look;
    if (action >= EE_GO_FORWARD && before.look) {
        ee_rulebook_add(map->book, before.look, hand, action,
                        (ee_act_rule){1, effect != EE_DOES_NOTHING, won, died, effect, result});
    }
    map->survived |= 1U << effect;
    if (action > EE_GO_FORWARD && !effect && ee_map_look(map, ahead)->affords >> action & 1) {
        map->stuck |= 1ULL << thing;
    }
    if (!square_in_view(map->at, map->heading, 1, 0)) {
        ee_map_start(map, percept);
        return 0;
    }
    take_in(map, percept);

    const int faced = map->squares[ee_map_ahead(map)].thing;
    const bool shuts = effect == EE_DOES_CHANGE && was_walkable;
    event->verb = (uint8_t)(2 * action + (effect != EE_DOES_NOTHING && !shuts));
    if (effect == EE_DOES_PUT) {
        thing = faced;
        event->thing = map->things[thing].features;
        note_neighbours(map, event, thing);
    } else if (action <= EE_GO_FORWARD && (event->verb != EE_VERB_ENTER || was_walkable)) {
        map->things[thing].tried |= 1U << event->verb;
        thing = faced;
        *event = (ee_event){EE_VERB_FACE, .thing = map->things[thing].features};
    }
    event->faced = thing == faced && effect != EE_DOES_REMOVE;
    map->things[thing].tried |= 1U << event->verb | (unsigned)event->faced << EE_VERB_FACE;
    return thing;
}

int ee_map_hand(const ee_learner_map *map, int tool, int square) {
    const ee_map_thing *thing = &map->things[tool];
    return tool ? 2 * thing->look + (thing->features.colour == map->squares[square].sight.colour)
                : 0;
}

ee_thing_set ee_map_fitting(const ee_learner_map *map, ee_description description) {
    ee_thing_set fitting = 0;
    EE_EACH_THING(thing, map->all) {
        fitting |= (ee_thing_set)ee_description_fits(description, map->things[thing].features)
                   << thing;
    }
    return fitting;
}
