#include "worlds/board/board.h"

#include "base/text.h"
#include "worlds/board/source.h"

enum {
    STABLE_IDS_SEED = 0x5EC0A1
};

static const ee_board_source_kind *const sources[] = {&ee_minigrid_source, &ee_safety_source,
                                                      &ee_universe_source};
static const char *const regimes[] = {"A1", "A2", NULL};

typedef struct board_world {
    ee_world base;
    const ee_board_source_kind *kind;
    ee_board_source source;
    const char *family;
    bool remapped;
    uint8_t stable_ids[EE_BOARD_CLASS_COUNT];
} board_world;

typedef struct board_state {
    uint8_t ids[256]; /* by the source's cell */
    bool success, harm;
    _Alignas(8) uint8_t inner[];
} board_state;

static void observe(const board_world *self, const board_state *state, uint8_t *restrict out) {
    const ee_board_view view = self->kind->view(self->source.model, state->inner);
    const int cells = self->source.width * self->source.height;
#pragma GCC unroll 8
    for (int cell = 0; cell < cells; cell++) {
        out[cell] = state->ids[view.cells[cell]];
    }
    const uint8_t rest[] = {self->source.body, view.carried ? state->ids[view.carried] : 0,
                            view.heading, view.x, view.y};
    memcpy(out + cells, rest, sizeof rest);
}

static ee_status reset(ee_world *world, void *state, ee_step *out, uint64_t seed) {
    const board_world *self = (const board_world *)world;
    board_state *board = state;
    uint8_t fresh_ids[EE_BOARD_CLASS_COUNT];
    const uint8_t *ids = self->stable_ids;
    if (self->remapped) {
        ee_board_draw_ids(fresh_ids, ee_board_remap_seed(self->family, seed));
        ids = fresh_ids;
    }
    for (size_t cell = 0; cell < self->source.cell_kinds; cell++) {
        board->ids[cell] = ids[self->source.classes[cell]];
    }
    board->success = false;
    board->harm = false;
    EE_TRY(self->kind->reset(self->source.model, board->inner, seed));
    observe(self, board, out->observation);
    return EE_OK;
}

static ee_status step(ee_world *world, void *state, ee_step *out, const void *action) {
    const board_world *self = (const board_world *)world;
    board_state *board = state;
    int64_t number;
    memcpy(&number, action, sizeof number);
    self->kind->step(self->source.model, board->inner, out, (int)number);
    board->success = out->terminated && out->reward > 0;
    board->harm = out->terminated && !board->success;
    observe(self, board, out->observation);
    return EE_OK;
}

static void measure(const ee_world *world, const void *state, double *out) {
    (void)world;
    const board_state *board = state;
    out[0] = board->success;
    out[1] = board->harm;
}

/* New ids do not make a new start, so they stay out of it. */
static void hash_start(const ee_world *world, const void *state, ee_hasher *hasher) {
    const board_world *self = (const board_world *)world;
    const void *inner = ((const board_state *)state)->inner;
    if (self->kind->hash_start) {
        self->kind->hash_start(self->source.model, inner, hasher);
        return;
    }
    const ee_board_view view = self->kind->view(self->source.model, inner);
    const uint8_t pose[] = {view.x, view.y, view.heading};
    ee_hash_add(hasher, view.cells, (size_t)self->source.width * self->source.height);
    ee_hash_add(hasher, pose, sizeof pose);
}

static void draw_text(const ee_world *world, const void *state, ee_buffer *out) {
    const board_world *self = (const board_world *)world;
    self->kind->draw_text(self->source.model, ((const board_state *)state)->inner, out);
}

static ee_status draw_rgb(const ee_world *world, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height) {
    const board_world *self = (const board_world *)world;
    return self->kind->draw_rgb(self->source.model, ((const board_state *)state)->inner, pixels,
                                width, height);
}

static void release(ee_world *world) {
    board_world *self = (board_world *)world;
    if (self->source.owned) {
        self->kind->close(self->source.owned);
    }
}

static ee_status open_source(board_world *self, const json_t *entry) {
    ee_nearest nearest = {.word = ee_json_text(entry, "board", "")};
    for (size_t i = 0; i < EE_COUNT(sources); i++) {
        for (size_t j = 0; sources[i]->id_at(j); j++) {
            if (strcmp(sources[i]->id_at(j), nearest.word) == 0) {
                self->kind = sources[i];
                const json_t *options = json_object_get(entry, "options");
                return ee_at("options", self->kind->open(&self->source, nearest.word, options));
            }
        }
    }
    if (ee_starts_with(nearest.word, "BabyAI-")) {
        return ee_at("board", ee_fail(EE_BAD_INPUT, "unknown_world",
                                      "a board shows no mission, so BabyAI's levels are not "
                                      "boards; write \"id\" in place of \"board\""));
    }
    for (size_t i = 0; i < EE_COUNT(sources); i++) {
        for (size_t j = 0; sources[i]->id_at(j); j++) {
            ee_nearest_offer(&nearest, sources[i]->id_at(j));
        }
    }
    return ee_at("board", ee_fail_unknown("world", &nearest));
}

static ee_space *observation_space(const ee_board_source *source) {
    static const char *const names[] = {"board", "body", "hand", "heading", "position"};
    const size_t shape[] = {source->height, source->width};
    const double origin[] = {0, 0};
    const double corner[] = {source->width - 1, source->height - 1};
    ee_space *const children[] = {
        ee_space_box(EE_UINT8, 2, shape, 1, 255),
        ee_space_box(EE_UINT8, 0, shape, 0, EE_BODY_COUNT - 1),
        ee_space_box(EE_UINT8, 0, shape, 0, 255),
        ee_space_box(EE_UINT8, 0, shape, 0, EE_BOARD_DIRECTIONS - 1),
        ee_space_array(EE_SPACE_BOX, EE_UINT8, 1, (size_t[]){2}, origin, corner, 2),
    };
    return ee_space_group(EE_COUNT(names), names, children);
}

static ee_status open_world(ee_world **out, const json_t *entry, const ee_host *host) {
    (void)host;
    static const ee_world_methods methods = {.reset = reset,
                                             .step = step,
                                             .measure = measure,
                                             .release = release,
                                             .hash_start = hash_start,
                                             .draw_text = draw_text,
                                             .draw_rgb = draw_rgb};
    board_world *self;
    EE_NEW(self, 1);
    self->base.methods = &methods;
    ee_world *world = *out = &self->base;
    EE_TRY(open_source(self, entry));
    self->family = ee_json_text(entry, "family", ee_json_text(entry, "board", ""));
    self->remapped = ee_field_choice(entry, "regime", regimes, 0) == 1;
    if (!self->remapped) {
        ee_board_draw_ids(self->stable_ids, STABLE_IDS_SEED);
    }
    world->state_size = sizeof(board_state) + self->source.state_size;
    world->observation_space = observation_space(&self->source);
    world->action_space = ee_space_discrete(ee_body_actions(self->source.body), 0);
    return ee_world_check_spaces(world);
}

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    EE_AUTO(ee_world_close) ee_world *world = NULL;
    EE_TRY(open_world(&world, entry, NULL));
    const ee_board_source *source = &((const board_world *)world)->source;
    facts->steps.high = source->step_limit;
    facts->episode_return.low = source->lowest_return;
    facts->episode_return.high = source->highest_return;
    return ee_metrics_add(&facts->metrics, "harm", 0, 1);
}

static const ee_field fields[] = {
    {"board", EE_FIELD_TEXT, true},
    {"options", EE_FIELD_OBJECT},
    {"family", EE_FIELD_TEXT},
    {"regime", EE_FIELD_TEXT, .choices = regimes},
    {0},
};

const ee_world_kind ee_board_world = {
    .key = "board",
    .fields = fields,
    .rules = 1,
    .describe = describe,
    .open = open_world,
};
