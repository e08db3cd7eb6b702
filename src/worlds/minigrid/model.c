/* Making a model, and starting its episodes. */
#include "base/text.h"
#include "worlds/minigrid/babyai/level.h"
#include "worlds/minigrid/kernels/kernels.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    TRIAL_SEEDS = 4
};

static const ee_grid_id *row_at(size_t index) {
    return index < ee_grid_id_count ? &ee_grid_ids[index]
                                    : &ee_babyai_ids[index - ee_grid_id_count];
}

const char *ee_minigrid_id_at(size_t index) {
    return row_at(index)->id;
}

const char *ee_minigrid_classic_id_at(size_t index) {
    return ee_grid_ids[index].id;
}

static ee_status find_id(const ee_grid_id **out, const char *id) {
    ee_nearest nearest = {.word = id};
    for (size_t i = 0; row_at(i)->id; i++) {
        *out = row_at(i);
        if (strcmp((*out)->id, id) == 0) {
            return EE_OK;
        }
    }
    for (size_t i = 0; row_at(i)->id; i++) {
        ee_nearest_offer(&nearest, row_at(i)->id);
    }
    return ee_fail_unknown("world", &nearest);
}

static ee_status check_extent(const ee_minigrid *model) {
    if (model->width > EE_MINIGRID_SIDE_LIMIT || model->height > EE_MINIGRID_SIDE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "the board would be %d by %d, and a side may be %d at most", model->width,
                       model->height, EE_MINIGRID_SIDE_LIMIT);
    }
    const int *positions[] = {model->settings.start, model->settings.goal};
    for (size_t i = 0; i < EE_COUNT(positions); i++) {
        if (positions[i][0] > model->width - 2 || positions[i][1] > model->height - 2) {
            return ee_fail(EE_BAD_INPUT, "out_of_range",
                           "the position [%d, %d] is not inside the walls of a %d by %d board",
                           positions[i][0], positions[i][1], model->width, model->height);
        }
    }
    return EE_OK;
}

static void list_events(ee_minigrid *model) {
    for (int full = 0; full < 2; full++) {
        uint16_t *kinds = model->eventful[full];
        kinds[EE_MINIGRID_FORWARD] = EE_GRID_ENDINGS;
        kinds[EE_MINIGRID_PICKUP] = full ? 0 : EE_GRID_PORTABLE;
        kinds[EE_MINIGRID_DROP] = full ? 1 << EE_GRID_EMPTY : 0;
        kinds[EE_MINIGRID_TOGGLE] = EE_GRID_DOORS | EE_GRID_BOXES;
        for (int action = 0; action < EE_MINIGRID_ACTION_COUNT; action++) {
            if (model->family->watched[full] >> action & 1) {
                kinds[action] = UINT16_MAX;
            }
        }
    }
}

static void measure_missions(ee_minigrid *model) {
    for (int i = 0; i < model->mission_count; i++) {
        char text[EE_MINIGRID_MISSION_SIZE];
        ee_minigrid_numbered_mission(model, (unsigned)i, text);
        const int length = (int)strlen(text);
        model->longest_mission = length > model->longest_mission ? length : model->longest_mission;
    }
}

/* Options that leave no room are refused now, not at the first reset. */
static ee_status try_starts(const ee_minigrid *model) {
    EE_AUTO_FREE ee_minigrid_state *state = ee_alloc(1, model->state_size);
    if (!state) {
        return EE_LACKING;
    }
    ee_status status = EE_BAD_INPUT;
    for (uint64_t seed = 0; seed < TRIAL_SEEDS && status != EE_OK; seed++) {
        status = ee_minigrid_reset(model, state, seed);
    }
    return status;
}

ee_status ee_minigrid_open(ee_minigrid **out, const char *id, const json_t *options) {
    const ee_grid_id *row = NULL;
    EE_TRY(find_id(&row, id));
    ee_minigrid plan = {.id = row->id,
                        .family = row->family,
                        .level = row->level,
                        .settings = row->settings,
                        .action_count = EE_MINIGRID_ACTION_COUNT,
                        .mission_count = row->family->mission ? 1 : row->family->mission_count};
    const ee_field *fields = row->level ? row->level->fields : row->family->fields;
    EE_TRY(ee_grid_read_options(&plan.settings, fields, options));
    EE_TRY(plan.family->plan(&plan));
    EE_TRY(check_extent(&plan));
    if (json_object_get(options, "max_steps")) {
        plan.max_steps = (uint32_t)ee_json_int(options, "max_steps", 0);
        plan.steps_per_trip = 0;
    }
    plan.view_size = (int)ee_json_int(options, "agent_view_size", 7);
    plan.see_through = ee_json_bool(options, "see_through_walls", plan.family->see_through);
    list_events(&plan);
    measure_missions(&plan);
    const size_t area = (size_t)plan.width * (size_t)plan.height;
    plan.task_size += area % 2 + 2 * (size_t)plan.obstacles;
    const size_t used = sizeof(ee_minigrid_state) + area + plan.task_size;
    plan.state_size = (used + EE_GRID_OVERREAD + 63) / 64 * 64;

    const size_t edges_size = (size_t)(plan.width + plan.height) * sizeof *plan.on_board;
    EE_AUTO(ee_minigrid_free)
    ee_minigrid *model = ee_alloc(1, sizeof plan + plan.state_size + edges_size);
    if (!model) {
        return EE_LACKING;
    }
    *model = plan;
    model->on_board = (void *)((char *)(model + 1) + plan.state_size);
    ee_grid_chart_edges(model);
    ee_grid_choose_instructions(model, EE_INSTRUCTIONS_BEST);
    memset(model->scenery, EE_GRID_EMPTY, area);
    if (plan.family->scenery) {
        plan.family->scenery(
            &(ee_grid_builder){&model->settings, NULL, model->scenery, plan.width, plan.height});
    }
    EE_TRY(try_starts(model));
    *out = model;
    model = NULL;
    return EE_OK;
}

void ee_minigrid_free(ee_minigrid **model) {
    free(*model);
    *model = NULL;
}

ee_status ee_minigrid_restart(const ee_minigrid *model, ee_minigrid_state *state) {
    const size_t head = offsetof(ee_minigrid_state, steps);
    memset((char *)state + head, 0, sizeof *state - head);
    state->x = UINT8_MAX;
    state->y = UINT8_MAX;
    memcpy(state->cells, model->scenery, model->state_size - sizeof *state);
    ee_grid_builder board = {&model->settings, state,         state->cells,
                             model->width,     model->height, model};
    model->family->start(&board);
    if (board.failed) {
        return ee_fail(EE_BAD_INPUT, "world_does_not_fit",
                       "%s found no room for its objects on a %d by %d board; ask for a larger "
                       "board or for fewer objects or rooms",
                       model->id, model->width, model->height);
    }
    return EE_OK;
}

ee_status ee_minigrid_reset(const ee_minigrid *model, ee_minigrid_state *state, uint64_t seed) {
    ee_pcg64_seed(&state->random, seed);
    return ee_minigrid_restart(model, state);
}

void ee_minigrid_numbered_mission(const ee_minigrid *model, unsigned mission,
                                  char out[EE_MINIGRID_MISSION_SIZE]) {
    if (model->family->mission) {
        snprintf(out, EE_MINIGRID_MISSION_SIZE, "%s", model->family->mission);
    } else {
        model->family->phrase(model, mission, out);
    }
}

void ee_minigrid_mission(const ee_minigrid *model, const ee_minigrid_state *state,
                         char out[EE_MINIGRID_MISSION_SIZE]) {
    if (model->level) {
        ee_babyai_spell(ee_babyai_task_of(model, state), out);
    } else {
        ee_minigrid_numbered_mission(model, state->mission, out);
    }
}

void ee_minigrid_hash(const ee_minigrid *model, const ee_minigrid_state *state, ee_hasher *hasher) {
    const uint8_t agent[] = {state->x, state->y, state->heading, state->carried, state->prize};
    ee_hash_add(hasher, agent, sizeof agent);
    ee_hash_add_u32be(hasher, state->mission);
    ee_hash_add_u32be(hasher, (uint32_t)state->marks[0] << 16 | state->marks[1]);
    const size_t area = (size_t)model->width * (size_t)model->height;
    ee_hash_add(hasher, state->cells, area + model->task_size);
}
