/* Saved worlds. One is a header, then the state's bytes as a little-endian machine holds them. */
#include "worlds/minigrid/babyai/task.h"
#include "worlds/minigrid/batch/inside.h"

typedef struct header {
    char magic[7];
    uint8_t version;
    uint8_t layout[8];   /* from SHA-256 of the id and its settings */
    uint8_t checksum[8]; /* from SHA-256 of the state */
} header;

enum {
    SHARED_SETTINGS_SIZE = offsetof(ee_minigrid_settings, rooms_visited) + sizeof(int)
};

_Static_assert(sizeof(ee_minigrid_state) == 56 && SHARED_SETTINGS_SIZE == 92 &&
                   sizeof(ee_babyai_settings) == 64 && sizeof(ee_babyai_task) == 42,
               "a change to one of these structs needs a new version of saved worlds");

size_t ee_batch_saved_size(const ee_minigrid *model) {
    return sizeof(header) + model->state_size;
}

static header header_of(const ee_minigrid *model) {
    header made = {.magic = "EEGRID", .version = 1};
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, model->id);
    ee_hash_add(&hasher, &model->settings, SHARED_SETTINGS_SIZE);
    if (model->level) {
        ee_hash_add(&hasher, &model->settings.babyai, sizeof model->settings.babyai);
    }
    const ee_digest digest = ee_hash_finish(&hasher);
    memcpy(made.layout, digest.bytes, sizeof made.layout);
    return made;
}

static ee_status check_span(const ee_batch *batch, const void *bytes, size_t size, size_t first) {
    EE_TRY(ee_batch_require(batch, "batch"));
    EE_TRY(ee_batch_require(bytes, "the buffer"));
    const size_t each = batch->facts.state_size;
    const size_t count = batch->facts.count;
    if (size == 0 || size % each || first > count || size / each > count - first) {
        return ee_fail(EE_BAD_INPUT, "bad_state",
                       "%zu bytes from world %zu on do not fit %zu worlds of %zu bytes each", size,
                       first, count, each);
    }
    return EE_OK;
}

ee_status ee_batch_save(const ee_batch *batch, void *out, size_t size, size_t first) {
    EE_TRY(check_span(batch, out, size, first));
    const size_t state_size = batch->model->state_size;
    header head = header_of(batch->model);
    for (size_t at = 0, world = first; at < size; at += batch->facts.state_size, world++) {
        const ee_digest digest = ee_sha256(ee_batch_state(batch, world), state_size);
        memcpy(head.checksum, digest.bytes, sizeof head.checksum);
        memcpy((char *)out + at, &head, sizeof head);
        memcpy((char *)out + at + sizeof head, ee_batch_state(batch, world), state_size);
    }
    return EE_OK;
}

static bool is_cell(uint8_t cell) {
    return cell < EE_GRID_CELL_LIMIT && ee_minigrid_classes[cell] != 0 &&
           (ee_grid_kind_of(cell) != EE_GRID_EMPTY || cell == EE_GRID_EMPTY);
}

/* Obstacles move with no check of bounds, so the board must be the scenery and just those balls. */
static bool obstacles_hold(const ee_minigrid *model, ee_minigrid_state *state) {
    const int area = model->width * model->height;
    const uint16_t *squares = ee_grid_obstacle_squares(state, area);
    bool sound = true;
    for (int i = 0; sound && i < model->obstacles; i++) {
        sound = squares[i] < area && state->cells[squares[i]] == EE_GRID_OBSTACLE_CELL &&
                model->scenery[squares[i]] == EE_GRID_EMPTY;
        for (int other = 0; other < i; other++) {
            sound &= squares[other] != squares[i];
        }
    }
    int changed = 0;
    for (int square = 0; square < area; square++) {
        changed += model->scenery[square] != state->cells[square];
    }
    return sound && changed == model->obstacles;
}

/* Whether the rules can run on it. It need not be a state that play can reach. */
static bool is_sound(const ee_minigrid *model, ee_minigrid_state *state) {
    const int area = model->width * model->height;
    if (state->random.has_spare > 1 || state->random.increment_low % 2 == 0) {
        return false;
    }
    if (state->ended == EE_BATCH_UNSTARTED) {
        return true;
    }
    bool sound = state->ended <= 1 && (state->ended || state->steps < INT32_MAX) &&
                 state->x < model->width && state->y < model->height && state->heading < 4 &&
                 (model->level || state->mission < model->mission_count) &&
                 state->marks[0] < area && state->marks[1] < area &&
                 (!state->carried ||
                  (is_cell(state->carried) && ee_grid_is(state->carried, EE_GRID_PORTABLE)));
    for (int square = 0; square < area; square++) {
        sound &= is_cell(state->cells[square]);
    }
    return sound &&
           ee_grid_is(state->cells[state->y * model->width + state->x],
                      EE_GRID_FLOORS | EE_GRID_ENDINGS) &&
           (model->obstacles == 0 || obstacles_hold(model, state)) &&
           (!model->level || ee_babyai_is_sound(model, state));
}

/* NULL, or what is wrong. The state is copied to `scratch` because the caller's may be unaligned.
 */
static const char *objection(const ee_minigrid *model, const header *expected, const char *saved,
                             ee_minigrid_state *scratch) {
    header head;
    memcpy(&head, saved, sizeof head);
    memcpy(scratch, saved + sizeof head, model->state_size);
    const ee_digest digest = ee_sha256(scratch, model->state_size);
    if (memcmp(head.magic, expected->magic, sizeof head.magic) != 0) {
        return "is not a saved MiniGrid world";
    }
    if (head.version != expected->version) {
        return "has a version that this library does not read";
    }
    if (memcmp(head.layout, expected->layout, sizeof head.layout) != 0) {
        return "was saved under another id or other arguments";
    }
    if (memcmp(head.checksum, digest.bytes, sizeof head.checksum) != 0) {
        return "is damaged";
    }
    return is_sound(model, scratch) ? NULL : "holds an impossible world";
}

ee_status ee_batch_load(ee_batch *batch, const void *states, size_t size, size_t first) {
    EE_TRY(check_span(batch, states, size, first));
    const ee_minigrid *model = batch->model;
    const size_t each = batch->facts.state_size;
    const header expected = header_of(model);
    EE_AUTO_FREE ee_minigrid_state *scratch = ee_alloc(1, model->state_size);
    if (!scratch) {
        return EE_LACKING;
    }
    for (size_t i = 0; i < size / each; i++) {
        const char *wrong = objection(model, &expected, (const char *)states + i * each, scratch);
        if (wrong) {
            return ee_fail(EE_BAD_INPUT, "bad_state", "state %zu %s; this batch is of %s", i, wrong,
                           model->id);
        }
    }
    for (size_t i = 0; i < size / each; i++) {
        memcpy(ee_batch_state(batch, first + i), (const char *)states + i * each + sizeof(header),
               model->state_size);
    }
    batch->all_started = false;
    return EE_OK;
}

ee_status ee_batch_place(ee_batch *batch, size_t world, int x, int y, int direction) {
    EE_TRY(ee_batch_require_started(batch, world));
    const ee_minigrid *model = batch->model;
    ee_minigrid_state *state = ee_batch_state(batch, world);
    if (direction < 0 || direction > 3) {
        return ee_fail(EE_BAD_INPUT, "out_of_range", "the direction is %d; it must be from 0 to 3",
                       direction);
    }
    if (x < 0 || x >= model->width || y < 0 || y >= model->height ||
        !ee_grid_is(state->cells[y * model->width + x], EE_GRID_FLOORS | EE_GRID_ENDINGS)) {
        return ee_fail(EE_BAD_INPUT, "out_of_range",
                       "the agent cannot stand on (%d, %d); choose a square that it could walk on",
                       x, y);
    }
    state->x = (uint8_t)x;
    state->y = (uint8_t)y;
    state->heading = (uint8_t)direction;
    return EE_OK;
}
