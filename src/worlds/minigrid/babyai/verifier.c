/* Judging each step against a BabyAI mission. */
#include "worlds/minigrid/babyai/task.h"

enum {
    FIRST_PART = 3,
    LAST_PART = 3 << EE_BABYAI_LAST_PART
};

/* What one action did, as sets of clauses. */
typedef struct findings {
    unsigned met;
    unsigned met_anew; /* as judged by a part that begins now, and so recalls an empty hand */
    unsigned tried;    /* it used their verb, on anything */
} findings;

static int square_ahead(const ee_minigrid *model, const ee_minigrid_state *state) {
    return (state->y + ee_grid_step_y(state->heading)) * model->width + state->x +
           ee_grid_step_x(state->heading);
}

static void forget_what_went(const ee_minigrid *model, const uint8_t *restrict cells,
                             uint8_t *restrict tags) {
    const int area = model->width * model->height;
    for (int square = 0; square < area; square++) {
        tags[square] = cells[square] == EE_GRID_EMPTY ? 0 : tags[square];
    }
}

/* Takes an action of the hand, and moves the tags with the things. */
static findings handle(const ee_minigrid *model, ee_minigrid_state *state, ee_babyai_task *task,
                       unsigned action) {
    const int square = square_ahead(model, state);
    const uint8_t faced = state->cells[square];
    ee_grid_act(model, state, action);
    const bool changed = state->cells[square] != faced;
    findings found = {0};
    if (action == EE_MINIGRID_PICKUP && state->carried) {
        task->carried_tags = changed ? task->tags[square] : task->carried_tags;
        task->stale |= changed;
        found.tried = task->clauses[EE_BABYAI_PICK_UP];
        found.met_anew = found.tried & task->carried_tags;
        found.met = changed ? found.met_anew : 0;
    } else if (action == EE_MINIGRID_DROP) {
        if (task->stale) {
            forget_what_went(model, state->cells, task->tags);
            task->stale = false;
        }
        if (changed) {
            task->tags[square] = task->carried_tags;
            found.met = task->clauses[EE_BABYAI_PUT_NEXT] & task->carried_tags &
                        ee_babyai_wanted_at(task, square, model->width);
            task->carried_tags = 0;
        }
    } else if (action == EE_MINIGRID_TOGGLE && ee_grid_is(faced, EE_GRID_DOORS)) {
        found.tried = task->clauses[EE_BABYAI_OPEN];
        if (ee_grid_kind_of(state->cells[square]) == EE_GRID_OPEN_DOOR) {
            found.met = found.tried & task->tags[square];
            found.met_anew = found.met;
        }
    } else if (changed) { /* a box is opened */
        state->cells[square] = state->prize ? state->prize : EE_GRID_EMPTY;
        task->stale = true;
    }
    return found;
}

typedef enum progress {
    UNDER_WAY,
    ACHIEVED,
    FAILED
} progress;

static progress judge(ee_babyai_task *task, findings found) {
    const unsigned first = ee_babyai_all_clauses(task) & FIRST_PART;
    const unsigned last = ee_babyai_all_clauses(task) & LAST_PART;
    unsigned broken = task->strict & found.tried & ~found.met;
    if (first & ~task->done) {
        task->done |= found.met & first;
        if (first & ~task->done) {
            return broken & first ? FAILED : UNDER_WAY;
        }
        found.met = found.met_anew;
        broken = 0;
    }
    /* A lone last clause is judged afresh on each step after the end. */
    if (last == LAST_PART) {
        task->done |= found.met & last;
    }
    if (!(last & ~(task->done | found.met))) {
        return ACHIEVED;
    }
    return broken & last ? FAILED : UNDER_WAY;
}

uint32_t ee_minigrid_step_limit(const ee_minigrid *model, const ee_minigrid_state *state) {
    return model->steps_per_trip ? model->steps_per_trip * ee_babyai_task_of(model, state)->trips
                                 : model->max_steps;
}

ee_minigrid_outcome ee_babyai_rules(const ee_minigrid *model, ee_minigrid_state *state,
                                    unsigned action) {
    ee_babyai_task *task = ee_babyai_task_of(model, state);
    findings found = {0};
    if (action >= EE_MINIGRID_PICKUP && action <= EE_MINIGRID_TOGGLE) {
        found = handle(model, state, task, action);
    } else {
        ee_grid_act(model, state, action);
    }
    const unsigned faced = task->clauses[EE_BABYAI_GO_TO] & task->tags[square_ahead(model, state)];
    found.met |= faced;
    found.met_anew |= faced;
    const progress result = judge(task, found);
    const uint32_t limit = ee_minigrid_step_limit(model, state);
    return (ee_minigrid_outcome){.reward = result == ACHIEVED ? ee_grid_reward(state, limit) : 0,
                                 .terminated = result != UNDER_WAY,
                                 .truncated = state->steps >= limit};
}

static bool is_description(ee_babyai_description description) {
    return (description.kind == EE_BABYAI_ANY_KIND || description.kind == EE_BABYAI_DOOR ||
            (description.kind >= EE_GRID_KEY && description.kind <= EE_GRID_BOX)) &&
           description.colour <= EE_BABYAI_ANY_COLOUR &&
           description.location < EE_BABYAI_LOCATION_COUNT;
}

bool ee_babyai_is_sound(const ee_minigrid *model, const ee_minigrid_state *state) {
    const ee_babyai_task *task = ee_babyai_task_of(model, state);
    bool sound = task->trips > 0 && (!state->prize || (state->prize < EE_GRID_CELL_LIMIT &&
                                                       ee_grid_is(state->prize, EE_GRID_KEYS)));
    for (size_t i = 0; i < EE_COUNT(task->descriptions); i++) {
        sound &= is_description(task->descriptions[i]);
    }
    for (int y = 0; y < model->height; y++) {
        const int stride = y == 0 || y == model->height - 1 ? 1 : model->width - 1;
        for (int x = 0; x < model->width; x += stride) {
            sound &= state->cells[y * model->width + x] == EE_GRID_WALL_CELL;
        }
    }
    if (!sound) {
        return false;
    }
    char mission[EE_MINIGRID_MISSION_SIZE];
    ee_babyai_spell(task, mission);
    return strlen(mission) <= (size_t)model->longest_mission;
}
