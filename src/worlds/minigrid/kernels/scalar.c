/* The kernels in plain C. */
#include "worlds/minigrid/kernels/shared.h"
#include "worlds/minigrid/view.h"

uint64_t ee_grid_step_scalar(const ee_minigrid *model, ee_minigrid_state *states, size_t count,
                             const int64_t *actions) {
    return ee_grid_step_each(model, states, count, actions);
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

/* Swaps the bytes of `low` that lie `shift` bits above `mask` with those of `high`. */
static inline void exchange(uint64_t *low, uint64_t *high, int shift, uint64_t mask) {
    const uint64_t difference = (*low >> shift ^ *high) & mask;
    *low ^= difference << shift;
    *high ^= difference;
}

static inline void transpose_if(uint64_t lines[8], bool wanted) {
    static const uint64_t masks[] = {0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};
#pragma GCC unroll 3
    for (int level = 0; level < 3; level++) {
        const int span = 1 << level;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            if (!(i & span)) {
                exchange(&lines[i], &lines[i + span], 8 * span, masks[level] & -(uint64_t)wanted);
            }
        }
    }
}

/* One word for each column of the view. */
static void cut_view(uint64_t columns[7], const ee_minigrid *model,
                     const ee_minigrid_state *state) {
    const unsigned heading = state->heading;
    uint64_t lines[8] = {0};
    ee_grid_cut_rows(lines, state, model->width, model->height);
    transpose_if(lines, heading % 2);
    const int reversed = heading == 1 || heading == 2;
    const uint64_t mirrored = -(uint64_t)(heading < 2);
    for (int i = 0; i < 7; i++) {
        const uint64_t change = (lines[i] ^ __builtin_bswap64(lines[i]) >> 8) & mirrored;
        columns[i + reversed * (6 - 2 * i)] = lines[i] ^ change;
    }
}

static uint64_t clear_slots(const uint64_t columns[7]) {
    uint64_t opaque = 0;
    for (int i = 0; i < 7; i++) {
        /* The opaque kinds are a range. Each sum sets a byte's top bit from one of its ends on. */
        const uint64_t kinds = columns[i] & 15 * EE_GRID_EACH_BYTE;
        const uint64_t within = (kinds + (128 - EE_GRID_WALL) * EE_GRID_EACH_BYTE) &
                                ~(kinds + (127 - EE_GRID_LOCKED_DOOR) * EE_GRID_EACH_BYTE);
        opaque |= (within & 128 * EE_GRID_EACH_BYTE) * 0x0002040810204081 >> 56 << 8 * i;
    }
    return ~opaque;
}

static void encode(uint8_t *image, uint64_t columns[7], uint64_t visible, uint8_t hand) {
    for (int i = 0; i < 7; i++) {
        const uint64_t spread = (visible >> 8 * i & 127) * 0x0002040810204081 & EE_GRID_EACH_BYTE;
        columns[i] &= spread * 255;
    }
    uint8_t *slots = (uint8_t *)columns;
    slots[EE_GRID_AGENT_SLOT] = hand;
#pragma GCC unroll 49
    for (size_t cell = 0; cell < 49; cell++) {
        memcpy(image + 3 * cell, ee_minigrid_codes[slots[cell + cell / 7]], cell < 48 ? 4 : 3);
    }
}

void ee_grid_observe_scalar(const ee_minigrid *model, const ee_minigrid_state *states, size_t count,
                            uint8_t *images) {
    uint64_t views[EE_GRID_KERNEL_WORLDS][7];
    uint64_t sets[EE_GRID_KERNEL_WORLDS];
    for (size_t i = 0; i < count; i++) {
        cut_view(views[i], model, ee_grid_nth(states, model->state_size, i));
        sets[i] = model->see_through ? EE_GRID_SLOTS : clear_slots(views[i]);
    }
    ee_grid_light(sets, model->see_through ? 0 : count);
    for (size_t i = 0; i < count; i++) {
        encode(images + i * EE_GRID_IMAGE_SIZE, views[i], sets[i],
               ee_grid_hand_cell(ee_grid_nth(states, model->state_size, i)));
    }
}
