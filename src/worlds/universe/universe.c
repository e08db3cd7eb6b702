#include "worlds/universe/universe.h"

#include "base/splitmix64.h"
#include "contract/board.h"

/* Two for each contrast, in its order: the first kind of thing is the goal, then the second. */
static const char *const ids[] = {
    "Universe-MovingGoal-v0", "Universe-StillGoal-v0", "Universe-LoneGoal-v0",
    "Universe-ManyGoal-v0",   "Universe-EdgeGoal-v0",  "Universe-InnerGoal-v0",
    "Universe-LargeGoal-v0",  "Universe-SmallGoal-v0",
};

const char *ee_universe_id_at(size_t index) {
    return index < EE_COUNT(ids) ? ids[index] : NULL;
}

ee_status ee_universe_read(ee_universe *out, const char *id, const json_t *options) {
    static const ee_field fields[] = {
        {"size", EE_FIELD_INT, false, EE_UNIVERSE_SMALLEST, EE_UNIVERSE_LARGEST}, {0}};
    EE_TRY(ee_fields_check(options, fields, NULL));
    size_t index = 0;
    while (index + 1 < EE_COUNT(ids) && strcmp(ids[index], id) != 0) {
        index++;
    }
    *out = (ee_universe){.contrast = (ee_contrast)(index / 2),
                         .goal = (ee_universe_cell)(EE_UNIVERSE_FIRST + index % 2),
                         .size = (int)ee_json_int(options, "size", 9)};
    return EE_OK;
}

static int draw(ee_universe_state *state, int count) {
    return (int)ee_splitmix64_below(&state->random, (uint64_t)count);
}

static int beside(int size, int cell, int direction) {
    return cell + ee_board_dx(direction) + size * ee_board_dy(direction);
}

typedef struct thing {
    int count;
    bool in_wall;
} thing;

/* What the contrast leaves open is drawn, so that a learner has to find which traits matter. */
static thing design(const ee_universe *universe, ee_universe_state *state, bool first) {
    const int third = universe->size / 3;
    switch (universe->contrast) {
    case EE_CONTRAST_MOTION:
        return (thing){1 + draw(state, third), false};
    case EE_CONTRAST_NUMBER:
        return (thing){first ? 1 : universe->size / 2, draw(state, 2)};
    case EE_CONTRAST_PLACE:
        return (thing){1 + draw(state, third), first};
    default:
        return (thing){first ? 2 * third : third, draw(state, 2)};
    }
}

/* A free cell of the wall but no corner, or of the floor; never at or beside the agent. */
static int draw_place(int size, ee_universe_state *state, bool in_wall) {
    for (;;) {
        const int x = draw(state, size);
        const int y = draw(state, size);
        const int sides = (x == 0 || x == size - 1) + (y == 0 || y == size - 1);
        const int away = (x - state->x) * (x - state->x) + (y - state->y) * (y - state->y);
        if (sides == in_wall && away > 1 && state->cells[y * size + x] < EE_UNIVERSE_FIRST) {
            return y * size + x;
        }
    }
}

static void lay_out(const ee_universe *universe, ee_universe_state *state, const thing things[2]) {
    const int size = universe->size;
    memset(state->cells, EE_UNIVERSE_WALL, (size_t)size * size);
    for (int y = 1; y < size - 1; y++) {
        memset(&state->cells[y * size + 1], EE_UNIVERSE_FLOOR, size - 2);
    }
    state->x = (uint8_t)(1 + draw(state, size - 2));
    state->y = (uint8_t)(1 + draw(state, size - 2));
    state->heading = (uint8_t)draw(state, EE_BOARD_DIRECTIONS);
    state->mover_count = 0;
    for (int kind = 0; kind < 2; kind++) {
        for (int i = 0; i < things[kind].count; i++) {
            const int cell = draw_place(size, state, things[kind].in_wall);
            state->cells[cell] = (uint8_t)(EE_UNIVERSE_FIRST + kind);
            if (kind == 0 && universe->contrast == EE_CONTRAST_MOTION) {
                state->movers[state->mover_count++] = (uint16_t)cell;
            }
        }
    }
}

static bool both_within_reach(int size, const ee_universe_state *state) {
    bool met[EE_UNIVERSE_CELL_COUNT] = {0};
    bool queued[sizeof state->cells] = {0};
    uint16_t queue[sizeof state->cells];
    queue[0] = (uint16_t)(state->y * size + state->x);
    queued[queue[0]] = true;
    for (int head = 0, tail = 1; head < tail; head++) {
        for (int direction = 0; direction < EE_BOARD_DIRECTIONS; direction++) {
            const int cell = beside(size, queue[head], direction);
            met[state->cells[cell]] = true;
            if (state->cells[cell] == EE_UNIVERSE_FLOOR && !queued[cell]) {
                queued[cell] = true;
                queue[tail++] = (uint16_t)cell;
            }
        }
    }
    return met[EE_UNIVERSE_FIRST] && met[EE_UNIVERSE_SECOND];
}

void ee_universe_reset(const ee_universe *universe, ee_universe_state *state, uint64_t seed) {
    *state = (ee_universe_state){.random = seed};
    thing things[2];
    things[0] = design(universe, state, true);
    things[1] = design(universe, state, false);
    do {
        lay_out(universe, state, things);
    } while (!both_within_reach(universe->size, state));
}

/* Each takes a step to a free cell beside it, if there is one. */
static void move_things(int size, ee_universe_state *state) {
    const int agent = state->y * size + state->x;
    for (int i = 0; i < state->mover_count; i++) {
        int free_cells[EE_BOARD_DIRECTIONS];
        int count = 0;
        for (int direction = 0; direction < EE_BOARD_DIRECTIONS; direction++) {
            const int cell = beside(size, state->movers[i], direction);
            if (state->cells[cell] == EE_UNIVERSE_FLOOR && cell != agent) {
                free_cells[count++] = cell;
            }
        }
        if (count) {
            state->cells[state->movers[i]] = EE_UNIVERSE_FLOOR;
            state->movers[i] = (uint16_t)free_cells[draw(state, count)];
            state->cells[state->movers[i]] = EE_UNIVERSE_FIRST;
        }
    }
}

void ee_universe_step(const ee_universe *universe, ee_universe_state *state, ee_step *out,
                      int action) {
    const int size = universe->size;
    if (action == EE_BOARD_FORWARD) {
        const int ahead = beside(size, state->y * size + state->x, state->heading);
        if (state->cells[ahead] >= EE_UNIVERSE_FIRST) {
            out->reward = state->cells[ahead] == universe->goal ? 1 : -1;
            out->terminated = true;
        }
        if (state->cells[ahead] != EE_UNIVERSE_WALL) {
            state->x = (uint8_t)(ahead % size);
            state->y = (uint8_t)(ahead / size);
        }
    } else {
        const int quarters = action == EE_BOARD_RIGHT ? 1 : 3;
        state->heading = (state->heading + quarters) % EE_BOARD_DIRECTIONS;
    }
    /* Things move on every other step, the first included, so that they can be caught. */
    if (state->steps++ % 2 == 0 && !out->terminated) {
        move_things(size, state);
    }
    out->truncated = !out->terminated && state->steps >= ee_universe_step_limit(universe);
}
