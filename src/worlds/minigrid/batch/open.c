/* Making a batch, and what can be asked about it and its worlds. */
#include "worlds/minigrid/batch/inside.h"

#include <stdlib.h>

enum {
    WORLD_LIMIT = 1 << 24,
    THREAD_LIMIT = 1024,
    ARGUMENTS_LIMIT = 1 << 16,
    DEFAULT_TILE_SIZE = 8
};

const char *ee_batch_id(size_t index) {
    size_t count = 0;
    while (count < index && ee_minigrid_id_at(count)) {
        count++;
    }
    return ee_minigrid_id_at(count);
}

ee_status ee_batch_require_sized(const void *given, size_t size, const char *type) {
    EE_TRY(ee_batch_require(given, type));
    if (*(const size_t *)given != size) {
        return ee_fail(EE_BAD_INPUT, "wrong_size",
                       "the size in this %s is %zu, and this library knows only %zu; set it to the "
                       "struct's sizeof, and use the headers that came with the library",
                       type, *(const size_t *)given, size);
    }
    return EE_OK;
}

static ee_status require_range(const char *name, size_t value, size_t low, size_t high) {
    if (value < low || value > high) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "`%s` is %td; it must be from %zu to %zu",
                       name, (ptrdiff_t)value, low, high);
    }
    return EE_OK;
}

static ee_status check_options(const ee_batch_options *options) {
    EE_TRY(ee_batch_require_sized(options, sizeof *options, "ee_batch_options"));
    EE_TRY(ee_batch_require(options->id, "id"));
    EE_TRY(require_range("count", options->count, 1, WORLD_LIMIT));
    EE_TRY(require_range("threads", options->threads, 0, THREAD_LIMIT));
    EE_TRY(require_range("form", options->form, 0, EE_FORM_RGB_PARTIAL));
    EE_TRY(require_range("autoreset", options->autoreset, 0, EE_AUTORESET_DISABLED));
    EE_TRY(require_range("instructions", options->instructions, 0, EE_INSTRUCTIONS_AVX512));
    return require_range("tile_size", (size_t)options->tile_size, 0, EE_GRID_TILE_LIMIT);
}

static ee_status open_model(ee_minigrid **out, const ee_batch_options *options) {
    json_auto_t *arguments = NULL;
    if (options->arguments) {
        const size_t length = strlen(options->arguments);
        EE_TRY(require_range("strlen(arguments)", length, 0, ARGUMENTS_LIMIT));
        EE_TRY(ee_json_parse(&arguments, options->arguments, length, "the arguments"));
    }
    const ee_status status = ee_minigrid_open(out, options->id, arguments);
    return status != EE_OK && ee_last_error()->place[0] ? ee_json_locate(status, options->id, NULL)
                                                        : status;
}

static ee_status make_states(ee_batch *batch) {
    uint64_t entropy = 0;
    EE_TRY(ee_random_secret(&entropy, sizeof entropy));
    batch->states = aligned_alloc(64, batch->facts.count * batch->model->state_size);
    if (!batch->states) {
        return ee_fail_memory();
    }
    for (size_t world = 0; world < batch->facts.count; world++) {
        ee_minigrid_state *state = ee_batch_state(batch, world);
        memset(state, 0, batch->model->state_size);
        ee_pcg64_seed(&state->random, entropy + world);
        state->ended = EE_BATCH_UNSTARTED;
    }
    return EE_OK;
}

static ee_status make_shares(ee_batch *batch, size_t threads, int tile_size) {
    /* Whole chunks keep two threads from writing flags to one cache line. Pictures are slow enough
     * to be worth sharing out singly. */
    const bool pictures = batch->form >= EE_FORM_RGB;
    const size_t unit = pictures ? 1 : EE_BATCH_CHUNK;
    const size_t units = (batch->facts.count + unit - 1) / unit;
    const size_t count = threads < units ? threads : units;
    EE_NEW(batch->shares, count);
    batch->share_count = count;
    for (size_t i = 0; i < count; i++) {
        ee_batch_share *share = &batch->shares[i];
        share->first = units * i / count * unit;
        share->end = i + 1 < count ? units * (i + 1) / count * unit : batch->facts.count;
        if (pictures) {
            EE_TRY(ee_grid_painter_open(&share->painter, tile_size));
        }
    }
    return EE_OK;
}

static ee_status fill(ee_batch *batch, const ee_batch_options *options) {
    EE_TRY(open_model(&batch->model, options));
    const ee_minigrid *model = batch->model;
    const int tile_size = options->tile_size ? options->tile_size : DEFAULT_TILE_SIZE;
    batch->form = options->form;
    batch->autoreset = options->autoreset;
    batch->facts = (ee_batch_facts){
        .size = sizeof batch->facts,
        .count = options->count,
        .state_size = ee_batch_saved_size(model),
        .width = model->width,
        .height = model->height,
        .view_size = model->view_size,
        .max_steps = (int)model->max_steps,
        .action_count = model->action_count,
        .mission_count = model->level ? 2 * (int)options->count : model->mission_count,
        .instructions = ee_grid_choose_instructions(batch->model, options->instructions)};
    EE_TRY(ee_batch_shape_form(batch, tile_size));
    EE_NEW(batch->missions,
           (size_t)batch->facts.mission_count * ((size_t)model->longest_mission + 1));
    for (int i = 0; i < model->mission_count; i++) {
        char text[EE_MINIGRID_MISSION_SIZE];
        ee_minigrid_numbered_mission(model, (unsigned)i, text);
        memcpy(ee_batch_mission_text(batch, (size_t)i), text, strlen(text) + 1);
    }
    EE_TRY(make_states(batch));
    return make_shares(batch, options->threads ? options->threads : 1, tile_size);
}

ee_status ee_batch_open(ee_batch **out, const ee_batch_options *options) {
    EE_TRY(ee_batch_require(out, "out"));
    *out = NULL;
    EE_TRY(check_options(options));
    EE_NEW(*out, 1);
    const ee_status status = fill(*out, options);
    if (status != EE_OK) {
        ee_batch_close(*out);
        *out = NULL;
    }
    return status;
}

void ee_batch_close(ee_batch *batch) {
    if (!batch) {
        return;
    }
    ee_crew_free(&batch->crew);
    for (size_t i = 0; i < batch->share_count; i++) {
        ee_grid_painter_free(&batch->shares[i].painter);
    }
    ee_grid_painter_free(&batch->painter);
    ee_minigrid_free(&batch->model);
    free(batch->shares);
    free(batch->missions);
    free(batch->states);
    free(batch);
}

ee_status ee_batch_describe(const ee_batch *batch, ee_batch_facts *out) {
    EE_TRY(ee_batch_require(batch, "batch"));
    EE_TRY(ee_batch_require_sized(out, sizeof *out, "ee_batch_facts"));
    *out = batch->facts;
    return EE_OK;
}

void ee_batch_note_mission(const ee_batch *batch, size_t number, size_t world) {
    char text[EE_MINIGRID_MISSION_SIZE] = "";
    if (ee_batch_state(batch, world)->ended != EE_BATCH_UNSTARTED) {
        ee_minigrid_mission(batch->model, ee_batch_state(batch, world), text);
    }
    memcpy(ee_batch_mission_text(batch, number), text, strlen(text) + 1);
}

const char *ee_batch_mission(const ee_batch *batch, int32_t mission) {
    if (!batch || mission < 0 || mission >= batch->facts.mission_count) {
        return NULL;
    }
    const size_t number = (size_t)mission;
    if (batch->model->level && number < batch->facts.count) {
        ee_batch_note_mission(batch, number, number);
    }
    return ee_batch_mission_text(batch, number);
}

ee_status ee_batch_require_started(const ee_batch *batch, size_t world) {
    EE_TRY(ee_batch_require(batch, "batch"));
    EE_TRY(require_range("world", world, 0, batch->facts.count - 1));
    if (ee_batch_state(batch, world)->ended == EE_BATCH_UNSTARTED) {
        return ee_fail(EE_BAD_INPUT, "reset_needed", "world %zu has no episode; reset it first",
                       world);
    }
    return EE_OK;
}

ee_status ee_batch_inspect(const ee_batch *batch, ee_batch_world *out, size_t world) {
    EE_TRY(ee_batch_require_started(batch, world));
    EE_TRY(ee_batch_require_sized(out, sizeof *out, "ee_batch_world"));
    const ee_minigrid_state *state = ee_batch_state(batch, world);
    const uint8_t *hand = ee_minigrid_codes[state->carried];
    *out = (ee_batch_world){.size = sizeof *out,
                            .x = state->x,
                            .y = state->y,
                            .direction = state->heading,
                            .carrying = {hand[0], hand[1], hand[2]},
                            .mission = batch->model->level ? (int)world : state->mission,
                            .ended = state->ended,
                            .steps = state->steps};
    return EE_OK;
}

static ee_status require_room(const uint8_t *out, size_t size, size_t needed) {
    EE_TRY(ee_batch_require(out, "out"));
    if (size != needed) {
        return ee_fail(EE_BAD_INPUT, "wrong_size", "the buffer has %zu bytes; it must have %zu",
                       size, needed);
    }
    return EE_OK;
}

ee_status ee_batch_grid(const ee_batch *batch, uint8_t *out, size_t size, size_t world) {
    EE_TRY(ee_batch_require_started(batch, world));
    EE_TRY(require_room(out, size, (size_t)batch->facts.width * (size_t)batch->facts.height * 3));
    ee_batch_encode_board(batch->model, ee_batch_state(batch, world), out);
    return EE_OK;
}

ee_status ee_batch_render(ee_batch *batch, uint8_t *out, size_t size, size_t world,
                          ee_batch_picture picture, int tile_size) {
    EE_TRY(ee_batch_require_started(batch, world));
    EE_TRY(require_range("picture", picture, 0, EE_PICTURE_VIEW));
    EE_TRY(require_range("tile_size", (size_t)tile_size, 1, EE_GRID_TILE_LIMIT));
    const ee_minigrid *model = batch->model;
    const int squares = picture == EE_PICTURE_VIEW ? model->view_size * model->view_size
                                                   : model->width * model->height;
    EE_TRY(require_room(out, size, (size_t)squares * (size_t)tile_size * (size_t)tile_size * 3));
    if (!batch->painter || batch->painter_tile_size != tile_size) {
        ee_grid_painter_free(&batch->painter);
        EE_TRY(ee_grid_painter_open(&batch->painter, tile_size));
        batch->painter_tile_size = tile_size;
    }
    const ee_minigrid_state *state = ee_batch_state(batch, world);
    if (picture == EE_PICTURE_VIEW) {
        return ee_grid_paint_view(batch->painter, out, model, state);
    }
    return ee_grid_paint_board(batch->painter, out, model, state,
                               picture == EE_PICTURE_HIGHLIGHTED);
}
