/* The kernels in plain C. */
#include "worlds/minigrid/kernels/shared.h"
#include "worlds/minigrid/view.h"

void ee_grid_step_rest(const ee_minigrid *model, ee_minigrid_state *states, uint64_t worlds,
                       const int64_t *actions, ee_grid_steps *out) {
    for (; worlds; worlds &= worlds - 1) {
        const size_t i = (size_t)__builtin_ctzll(worlds);
        ee_minigrid_state *state = ee_grid_nth_to_change(states, model->state_size, i);
        if (state->ended) {
            out->idle |= UINT64_C(1) << i;
        } else {
            out->outcomes[i] = ee_grid_step_fully(model, state, (unsigned)actions[i]);
            out->ending |= (uint64_t)state->ended << i;
        }
    }
}

void ee_grid_step_scalar(const ee_minigrid *model, ee_minigrid_state *states, size_t count,
                         const int64_t *actions, ee_grid_steps *out) {
    uint64_t left = 0;
    for (size_t i = 0; i < count; i++) {
        ee_minigrid_state *state = ee_grid_nth_to_change(states, model->state_size, i);
        left |= (uint64_t)!ee_grid_step_quietly(model, state, (unsigned)actions[i]) << i;
    }
    ee_grid_step_rest(model, states, left, actions, out);
}

static uint64_t slots_within(int place, int extent, unsigned heading) {
    uint64_t slots = 0;
    for (unsigned slot = 0; slot < 64; slot++) {
        const int at =
            place - ee_grid_corner_distance(heading) + (int)EE_GRID_SLOT_X(heading, slot);
        slots |= (uint64_t)(at >= 0 && at < extent) << slot;
    }
    return slots & EE_GRID_SLOTS;
}

void ee_grid_chart_edges(ee_minigrid *model) {
    for (unsigned heading = 0; heading < 4; heading++) {
        for (int x = 0; x < model->width; x++) {
            model->on_board[x][heading] = slots_within(x, model->width, heading);
        }
        for (int y = 0; y < model->height; y++) {
            model->on_board[model->width + y][heading] =
                slots_within(y, model->height, (heading + 3) % 4);
        }
    }
}

void ee_grid_observe_any_size(const ee_minigrid *model, const ee_minigrid_state *states,
                              size_t count, uint8_t *images) {
    const size_t area = (size_t)model->view_size * (size_t)model->view_size;
    for (size_t i = 0; i < count; i++) {
        uint8_t view[EE_GRID_VIEW_AREA_LIMIT];
        ee_grid_view(model, ee_grid_nth(states, model->state_size, i), view);
        ee_grid_encode(images + i * 3 * area, view, area);
    }
}

/* For each of seven bits, a byte of ones or of zeros. */
static inline uint64_t bytes_of(uint64_t bits) {
    return ((bits & 127) * 0x0002040810204081 & EE_GRID_EACH_BYTE) * 255;
}

/* Writes the view as a word for each column, and returns its clear slots. */
static uint64_t cut_view(uint64_t columns[7], const ee_grid_lens *lens,
                         const ee_minigrid_state *state) {
    static const uint8_t far_left[] = {6, 6 * 8 + 6, 6 * 8, 0};
    static const ptrdiff_t strides[] = {1, 8, -1, -8};
    uint8_t window[7 * 8];
    const int corner = ee_grid_corner(lens, state);
    for (int y = 0; y < 7; y++) {
        memcpy(&window[(size_t)y * 8], ee_grid_row_at(lens, state, corner + y * lens->width), 8);
    }
    const ptrdiff_t ahead = strides[state->heading];
    const ptrdiff_t right = strides[(state->heading + 1) % 4];
    const uint64_t on_board = ee_grid_on_board(lens, state);
    const uint64_t walls = EE_GRID_WALL_CELL * EE_GRID_EACH_BYTE;
    uint64_t opaque = 0;
    for (int i = 0; i < 7; i++) {
        const uint8_t *far = window + far_left[state->heading] + i * right;
        uint64_t cells = 0;
        for (int row = 0; row < 7; row++) {
            cells |= (uint64_t)far[-row * ahead] << 8 * row;
        }
        columns[i] = walls ^ ((cells ^ walls) & bytes_of(on_board >> 8 * i));
        /* The opaque kinds are a range. Each sum sets a byte's top bit from one of its ends on. */
        const uint64_t kinds = columns[i] & 15 * EE_GRID_EACH_BYTE;
        const uint64_t within = (kinds + (128 - EE_GRID_WALL) * EE_GRID_EACH_BYTE) &
                                ~(kinds + (127 - EE_GRID_LOCKED_DOOR) * EE_GRID_EACH_BYTE);
        opaque |= (within & 128 * EE_GRID_EACH_BYTE) * 0x0002040810204081 >> 56 << 8 * i;
    }
    return ~opaque;
}

static void encode(uint8_t *image, const uint64_t columns[7], uint64_t visible, uint8_t hand) {
#pragma GCC unroll 7
    for (size_t i = 0; i < 7; i++) {
        const uint64_t cells = columns[i] & bytes_of(visible >> 8 * i);
#pragma GCC unroll 7
        for (size_t row = 0; row < 7; row++) {
            const size_t at = 3 * (7 * i + row);
            const uint8_t cell =
                8 * i + row == EE_GRID_AGENT_SLOT ? hand : (uint8_t)(cells >> 8 * row);
            memcpy(image + at, ee_minigrid_codes[cell], at + 4 < EE_GRID_IMAGE_SIZE ? 4 : 3);
        }
    }
}

void ee_grid_observe_scalar(const ee_minigrid *model, const ee_minigrid_state *states, size_t count,
                            uint8_t *images) {
    const ee_grid_lens lens = ee_grid_lens_of(model);
    uint64_t views[EE_GRID_KERNEL_WORLDS][7];
    uint64_t sets[EE_GRID_KERNEL_WORLDS];
    for (size_t i = 0; i < count; i++) {
        const uint64_t clear = cut_view(views[i], &lens, ee_grid_nth(states, lens.state_size, i));
        sets[i] = model->see_through ? EE_GRID_SLOTS : clear;
    }
    ee_grid_light(sets, model->see_through ? 0 : count);
    for (size_t i = 0; i < count; i++) {
        encode(images + i * EE_GRID_IMAGE_SIZE, views[i], sets[i],
               ee_grid_hand_cell(ee_grid_nth(states, lens.state_size, i)));
    }
}
