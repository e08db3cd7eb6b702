/* What the kernels have in common. Each compiles it for its own instructions.
 *
 * A view of 7 by 7 is held as 64 slots, bytes or bits: slot 8 * column + row, where columns run
 * from the agent's left and rows from far to near. Column 7 and row 7 are padding. An observer
 * makes three passes over its worlds: it cuts out their views, finds what is visible in all of
 * them at once, and encodes them. */
#ifndef EE_WORLDS_MINIGRID_KERNELS_SHARED_H
#define EE_WORLDS_MINIGRID_KERNELS_SHARED_H

#include "worlds/minigrid/kernels/kernels.h"
#include "worlds/minigrid/rules.h"

#define EE_GRID_INLINE static inline __attribute__((always_inline))

#define EE_GRID_SLOTS UINT64_C(0x007f7f7f7f7f7f7f)
#define EE_GRID_EACH_BYTE UINT64_C(0x0101010101010101)

enum {
    EE_GRID_AGENT_SLOT = 8 * 3 + 6,
    EE_GRID_IMAGE_SIZE = 7 * 7 * 3
};

/* Constant tables: F(argument, first), F(argument, first + 1) and so on. */
#define EE_GRID_FOUR(F, a, i) F(a, i), F(a, (i) + 1), F(a, (i) + 2), F(a, (i) + 3)
#define EE_GRID_SIXTEEN(F, a, i)                                                                   \
    EE_GRID_FOUR(F, a, i), EE_GRID_FOUR(F, a, (i) + 4), EE_GRID_FOUR(F, a, (i) + 8),               \
        EE_GRID_FOUR(F, a, (i) + 12)
#define EE_GRID_SIXTY_FOUR(F, a)                                                                   \
    {                                                                                              \
        EE_GRID_SIXTEEN(F, a, 0), EE_GRID_SIXTEEN(F, a, 16), EE_GRID_SIXTEEN(F, a, 32),            \
            EE_GRID_SIXTEEN(F, a, 48)                                                              \
    }
#define EE_GRID_FOUR_TABLES(F, a)                                                                  \
    EE_GRID_SIXTY_FOUR(F, a), EE_GRID_SIXTY_FOUR(F, (a) + 1), EE_GRID_SIXTY_FOUR(F, (a) + 2),      \
        EE_GRID_SIXTY_FOUR(F, (a) + 3)

/* Where a slot lies, counted from the north-west corner of the square that the view covers. */
#define EE_GRID_SLOT_X(heading, slot)                                                              \
    ((heading) % 2 ? ((heading) == 3 ? (slot) / 8 : 6 - (slot) / 8)                                \
                   : ((heading) == 2 ? (slot) % 8 : 6 - (slot) % 8))
#define EE_GRID_SLOT_Y(heading, slot) EE_GRID_SLOT_X(((heading) + 3) % 4, slot)

/* That corner, on the board or off it. */
EE_GRID_INLINE ee_grid_point ee_grid_view_corner(const ee_minigrid_state *state) {
    static const uint8_t behind[] = {3, 0, 3, 6, 3};
    return (ee_grid_point){state->x - behind[state->heading + 1],
                           state->y - behind[state->heading]};
}

EE_GRID_INLINE const ee_minigrid_state *ee_grid_nth(const ee_minigrid_state *states, size_t size,
                                                    size_t index) {
    return (const void *)((const char *)states + index * size);
}

EE_GRID_INLINE uint8_t ee_grid_hand_cell(const ee_minigrid_state *state) {
    return state->carried > EE_GRID_EMPTY ? state->carried : EE_GRID_EMPTY;
}

/* The square that the view covers, as the board has it: seven rows of eight cells, with wall for
 * what lies beyond the board. */
EE_GRID_INLINE void ee_grid_cut_rows(uint64_t rows[7], const ee_minigrid_state *state, int width,
                                     int height) {
    const ee_grid_point corner = ee_grid_view_corner(state);
    const int before = corner.x < 0 ? -corner.x : 0;
    const int after = corner.x + 8 > width ? corner.x + 8 - width : 0;
    const uint64_t columns = UINT64_MAX << 8 * before & UINT64_MAX >> 8 * after;
    const uint64_t walls = EE_GRID_WALL_CELL * EE_GRID_EACH_BYTE;
    for (int i = 0; i < 7; i++) {
        const int on_board = -((unsigned)(corner.y + i) < (unsigned)height);
        const int first = ((corner.y + i) * width + corner.x) & on_board;
        uint64_t cells;
        memcpy(&cells, (const uint8_t *)state + sizeof *state + first, sizeof cells);
        rows[i] = walls ^ ((cells ^ walls) & columns & (uint64_t)(int64_t)on_board);
    }
}

/* Turns each set of clear slots into the set of visible ones. The loop has no branch, so that the
 * compiler gives each world a lane of a vector. */
EE_GRID_INLINE void ee_grid_light(uint64_t *sets, size_t count) {
    for (size_t i = 0; i < count; i++) {
        /* Slots at the right end of 1, 2 and 4 clear ones in a row, and at the left end. */
        const uint64_t clear = sets[i] & EE_GRID_SLOTS;
        const uint64_t rightmost_of_2 = clear & clear << 8;
        const uint64_t rightmost_of_4 = rightmost_of_2 & rightmost_of_2 << 16;
        const uint64_t leftmost_of_2 = rightmost_of_2 >> 8;
        const uint64_t leftmost_of_4 = rightmost_of_4 >> 24;
        uint64_t lit = UINT64_C(1) << EE_GRID_AGENT_SLOT;
        uint64_t visible = 0;
#pragma GCC unroll 7
        for (int row = 0; row < 7; row++) {
            uint64_t reached = lit & clear;
            reached |= (reached << 8 | reached >> 8) & clear;
            reached |= (reached << 16 & rightmost_of_2) | (reached >> 16 & leftmost_of_2);
            reached |= (reached << 32 & rightmost_of_4) | (reached >> 32 & leftmost_of_4);
            const uint64_t beside = reached | reached << 8 | reached >> 8;
            visible |= lit | beside;
            lit = beside >> 1;
        }
        sets[i] = visible;
    }
}

EE_GRID_INLINE uint64_t ee_grid_step_each(const ee_minigrid *model, ee_minigrid_state *states,
                                          size_t count, const int64_t *actions) {
    /* The compiler knows that no store changes a copy, and keeps its members in registers. */
    const ee_minigrid copy = *model;
    uint64_t left = 0;
    for (size_t i = 0; i < count; i++) {
        ee_minigrid_state *state = (void *)((char *)states + i * copy.state_size);
        left |= (uint64_t)!ee_grid_step_quietly(&copy, state, (unsigned)actions[i]) << i;
    }
    return left;
}

#endif
