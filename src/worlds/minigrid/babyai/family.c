/* BabyAI's levels as one family: a start is drafted again until it passes every check. */
#include "worlds/minigrid/babyai/level.h"

enum {
    DRAFT_LIMIT = 2000,
    EVERY_ACTION = (1 << EE_MINIGRID_ACTION_COUNT) - 1
};

static bool lists(const ee_babyai_list *list, int item) {
    return memchr(list->items, item, list->count) != NULL;
}

/* The level, with what the settings of a grammar say about its missions. */
static ee_babyai_level outline(const ee_minigrid *model) {
    const ee_babyai_settings *settings = &model->settings.babyai;
    ee_babyai_level level = *model->level;
    if (level.clauses == 0) {
        level.reverses = lists(&settings->shapes, EE_BABYAI_TWO_PARTS);
        level.clauses = level.reverses ? EE_BABYAI_CLAUSES
                                       : 1 + lists(&settings->shapes, EE_BABYAI_TWO_CLAUSES);
        level.puts = lists(&settings->verbs, EE_BABYAI_PUT_NEXT);
        level.locations = settings->locations;
        level.needs_two_rooms = settings->locked_room_chance > 0;
    }
    return level;
}

static ee_status plan(ee_minigrid *model) {
    const ee_babyai_level level = outline(model);
    const int rooms = model->settings.rows * model->settings.columns;
    EE_TRY(ee_grid_plan_rooms(model, level.steps_per_square ? level.steps_per_square : rooms));
    if (model->width > EE_BABYAI_SIDE_LIMIT || model->height > EE_BABYAI_SIDE_LIMIT) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "the board would be %d by %d, and a side may be %d at most in BabyAI",
                       model->width, model->height, EE_BABYAI_SIDE_LIMIT);
    }
    if (level.needs_two_rooms && rooms < 2) {
        return ee_fail(
            EE_BAD_INPUT, "out_of_range",
            "one room leaves no place for this level's door; raise num_rows or num_cols");
    }
    if (level.steps_per_square == 0) {
        model->steps_per_trip = model->max_steps;
        model->max_steps *= (uint32_t)(level.clauses * (1 + level.puts));
    }
    model->longest_mission = ee_babyai_longest_mission(&level);
    model->task_size = sizeof(ee_babyai_task) + (size_t)model->width * (size_t)model->height;
    return EE_OK;
}

static void tag_things(ee_babyai_draft *draft, int index) {
    ee_babyai_description *description = &draft->task->descriptions[index];
    int count = 0;
    for (int i = 0; i < draft->thing_count; i++) {
        const bool fits = ee_babyai_fits(draft, *description, draft->things[i]);
        draft->task->tags[draft->things[i]] |= (uint8_t)(fits << index);
        count += fits;
    }
    /* To the package, a wall is a grey object. */
    description->several = count > 1 || (description->kind == EE_BABYAI_ANY_KIND &&
                                         description->colour == EE_GRID_GREY);
    draft->task->trips++;
}

/* Nothing that is to be put somewhere may be there already, or be what it is put next to. */
static void finish_task(ee_babyai_draft *draft) {
    ee_babyai_task *task = draft->task;
    const unsigned puts = task->clauses[EE_BABYAI_PUT_NEXT];
    for (unsigned left = ee_babyai_all_clauses(task) | puts << EE_BABYAI_CLAUSES; left;
         left &= left - 1) {
        tag_things(draft, __builtin_ctz(left));
    }
    for (int i = 0; puts && i < draft->thing_count; i++) {
        const int square = draft->things[i];
        const unsigned wanted = ee_babyai_wanted_at(task, square, draft->board->width) |
                                task->tags[square] >> EE_BABYAI_CLAUSES;
        ee_babyai_require(draft, !(task->tags[square] & puts & wanted));
    }
}

static void try_draft(ee_grid_builder *board) {
    ee_babyai_draft draft;
    draft.board = board;
    draft.settings = board->settings;
    draft.task = ee_babyai_task_of(board->model, board->state);
    draft.locked_room = EE_GRID_NO_ROOM;
    draft.objects_used = 0;
    draft.held = 0;
    draft.thing_count = 0;
    ee_grid_rooms_start(&draft.rooms, board);
    board->model->level->lay_out(&draft);
    if (!board->failed) {
        finish_task(&draft);
    }
    if (!board->failed && draft.held) {
        board->state->carried = board->cells[draft.held];
        draft.task->carried_tags = draft.task->tags[draft.held];
        board->cells[draft.held] = EE_GRID_EMPTY;
        draft.task->tags[draft.held] = 0;
    }
}

static void start(ee_grid_builder *board) {
    const ee_minigrid *model = board->model;
    try_draft(board);
    for (int drafts = 1; board->failed && drafts < DRAFT_LIMIT; drafts++) {
        board->state->random = board->given_up_at;
        board->failed = false;
        memcpy(board->cells, model->scenery, model->state_size - sizeof *board->state);
        try_draft(board);
    }
}

const ee_grid_family ee_grid_babyai = {.plan = plan,
                                       .scenery = ee_grid_draw_rooms,
                                       .start = start,
                                       .rules = ee_babyai_rules,
                                       .watched = {EVERY_ACTION, EVERY_ACTION}};
