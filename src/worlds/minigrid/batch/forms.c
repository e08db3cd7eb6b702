/* The forms of an observation. */
#include "worlds/minigrid/batch/inside.h"
#include "worlds/minigrid/view.h"

enum {
    AGENT_TYPE = 10,
    TYPE_COUNT = 11,
    ONE_HOT_SIZE = TYPE_COUNT + EE_GRID_COLOUR_COUNT + 3,
    LETTER_COUNT = 28, /* a to z, space and comma */
    FLAT_LETTERS = 96,
    SPELLING_SIZE = FLAT_LETTERS * LETTER_COUNT
};

static size_t view_area(const ee_minigrid *model) {
    return (size_t)model->view_size * (size_t)model->view_size;
}

ee_status ee_batch_shape_form(ee_batch *batch, int tile_size) {
    if (batch->form == EE_FORM_FLAT && batch->model->longest_mission > FLAT_LETTERS) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "the flat form holds %d letters, and a mission of %s may have %d; choose "
                       "another form, or in Python use FlatObsWrapper with that maxStrLen",
                       FLAT_LETTERS, batch->model->id, batch->model->longest_mission);
    }
    const size_t view = (size_t)batch->model->view_size;
    const size_t width = (size_t)batch->model->width;
    const size_t height = (size_t)batch->model->height;
    const size_t tile = (size_t)tile_size;
    const size_t shapes[][3] = {[EE_FORM_PARTIAL] = {view, view, 3},
                                [EE_FORM_FULL] = {width, height, 3},
                                [EE_FORM_ONE_HOT] = {view, view, ONE_HOT_SIZE},
                                [EE_FORM_FLAT] = {view * view * 3 + SPELLING_SIZE, 1, 1},
                                [EE_FORM_RGB] = {height * tile, width * tile, 3},
                                [EE_FORM_RGB_PARTIAL] = {view * tile, view * tile, 3}};
    const size_t *shape = shapes[batch->form];
    batch->facts.rank = batch->form == EE_FORM_FLAT ? 1 : 3;
    batch->facts.observation_size = shape[0] * shape[1] * shape[2];
    memcpy(batch->facts.shape, shape, batch->facts.rank * sizeof *shape);
    return EE_OK;
}

void ee_batch_encode_board(const ee_minigrid *model, const ee_minigrid_state *state, uint8_t *out) {
    const int width = model->width;
    const int height = model->height;
    for (int x = 0; x < width; x++) {
        for (int y = 0; y < height; y++, out += 3) {
            memcpy(out, ee_minigrid_codes[state->cells[y * width + x]], 3);
        }
    }
}

static void write_full(const ee_minigrid *model, const ee_minigrid_state *state, uint8_t *out) {
    const uint8_t agent[] = {AGENT_TYPE, EE_GRID_RED, state->heading};
    const int square = state->x * model->height + state->y;
    ee_batch_encode_board(model, state, out);
    memcpy(out + sizeof agent * (size_t)square, agent, sizeof agent);
}

static void write_one_hot(const ee_minigrid *model, const ee_minigrid_state *state, uint8_t *out) {
    uint8_t image[3 * EE_GRID_VIEW_AREA_LIMIT];
    const size_t area = view_area(model);
    ee_minigrid_observe(model, state, image);
    memset(out, 0, area * ONE_HOT_SIZE);
    for (const uint8_t *code = image; code < image + 3 * area; code += 3, out += ONE_HOT_SIZE) {
        out[code[0]] = 1;
        out[TYPE_COUNT + code[1]] = 1;
        out[TYPE_COUNT + EE_GRID_COLOUR_COUNT + code[2]] = 1;
    }
}

static void write_flat(const ee_batch *batch, size_t world, uint8_t *out) {
    const ee_minigrid_state *state = ee_batch_state(batch, world);
    ee_minigrid_observe(batch->model, state, out);
    out += 3 * view_area(batch->model);
    memset(out, 0, SPELLING_SIZE);
    const size_t mission = batch->model->level ? world : state->mission;
    for (const char *letter = ee_batch_mission(batch, (int32_t)mission); *letter; letter++) {
        out[*letter >= 'a' ? *letter - 'a' : 26 + (*letter == ',')] = 1;
        out += LETTER_COUNT;
    }
}

ee_status ee_batch_write_form(const ee_batch *batch, ee_grid_painter *painter, uint8_t *out,
                              size_t first, size_t count) {
    const ee_minigrid *model = batch->model;
    if (batch->form == EE_FORM_PARTIAL) {
        model->observe(model, ee_batch_state(batch, first), count, out);
        return EE_OK;
    }
    for (size_t i = 0; i < count; i++, out += batch->facts.observation_size) {
        const ee_minigrid_state *state = ee_batch_state(batch, first + i);
        switch (batch->form) {
        case EE_FORM_FULL:
            write_full(model, state, out);
            break;
        case EE_FORM_ONE_HOT:
            write_one_hot(model, state, out);
            break;
        case EE_FORM_FLAT:
            write_flat(batch, first + i, out);
            break;
        case EE_FORM_RGB:
            EE_TRY(ee_grid_paint_board(painter, out, model, state, true));
            break;
        default:
            EE_TRY(ee_grid_paint_view(painter, out, model, state));
        }
    }
    return EE_OK;
}
