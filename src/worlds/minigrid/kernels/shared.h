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

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read as bytes, low first");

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

/* How far that corner is west of the agent. For north, pass the heading plus 3. */
EE_GRID_INLINE int ee_grid_corner_distance(unsigned heading) {
    return 0x3630 >> 4 * (heading % 4) & 15;
}

/* The members of a model that observers need, in a form that can stay in registers. */
typedef struct ee_grid_lens {
    size_t state_size;
    int width, area;
    int corners[4]; /* by heading: from the agent's square to the corner's */
    uint64_t (*by_x)[4], (*by_y)[4];
} ee_grid_lens;

EE_GRID_INLINE ee_grid_lens ee_grid_lens_of(const ee_minigrid *model) {
    ee_grid_lens lens = {.state_size = model->state_size,
                         .width = model->width,
                         .area = model->width * model->height,
                         .by_x = model->on_board,
                         .by_y = model->on_board + model->width};
    for (unsigned heading = 0; heading < 4; heading++) {
        lens.corners[heading] =
            -ee_grid_corner_distance(heading + 3) * lens.width - ee_grid_corner_distance(heading);
    }
    return lens;
}

/* The number that the corner's square has, or would have on a board that went on. */
EE_GRID_INLINE int ee_grid_corner(const ee_grid_lens *lens, const ee_minigrid_state *state) {
    return state->y * lens->width + state->x + lens->corners[state->heading];
}

EE_GRID_INLINE uint64_t ee_grid_on_board(const ee_grid_lens *lens, const ee_minigrid_state *state) {
    return lens->by_x[state->x][state->heading] & lens->by_y[state->y][state->heading];
}

EE_GRID_INLINE const ee_minigrid_state *ee_grid_nth(const ee_minigrid_state *states, size_t size,
                                                    size_t index) {
    return (const void *)((const char *)states + index * size);
}

EE_GRID_INLINE ee_minigrid_state *ee_grid_nth_to_change(ee_minigrid_state *states, size_t size,
                                                        size_t index) {
    return (void *)((char *)states + index * size);
}

EE_GRID_INLINE uint8_t ee_grid_hand_cell(const ee_minigrid_state *state) {
    return state->carried > EE_GRID_EMPTY ? state->carried : EE_GRID_EMPTY;
}

/* Eight bytes from `square` on. Those that are off the board hold anything. */
EE_GRID_INLINE const uint8_t *ee_grid_row_at(const ee_grid_lens *lens,
                                             const ee_minigrid_state *state, int square) {
    const unsigned at = (unsigned)square + sizeof *state;
    return (const uint8_t *)state + (at < lens->area + sizeof *state ? at : 0);
}

/* Spreads the light along every row, and notes the slots that are in it or beside it. */
EE_GRID_INLINE void ee_grid_spread(uint8_t beside[7], uint8_t reached[7], const uint8_t clear[7]) {
#pragma GCC unroll 6
    for (int i = 0; i < 6; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it cannot follow words read as bytes */
        reached[i + 1] |= reached[i] & clear[i + 1];
    }
#pragma GCC unroll 6
    for (int i = 5; i >= 0; i--) {
        reached[i] |= reached[i + 1] & clear[i];
    }
#pragma GCC unroll 7
    for (int i = 0; i < 7; i++) {
        beside[i] = reached[i - (i > 0)] | reached[i] | reached[i + (i < 6)];
    }
}

/* Turns each set of clear slots into the set of visible ones. Light that reaches a clear slot shows
 * its neighbours in the row, and enters the three slots beyond. The loop has no branch and works on
 * a byte for each column, so that the compiler runs it for 16 to 64 worlds at once. */
EE_GRID_INLINE void ee_grid_light(uint64_t *sets, size_t count) {
    uint8_t *columns = (uint8_t *)sets;
    for (size_t world = 0; world < count; world++, columns += 8) {
        uint8_t reached[7] = {[EE_GRID_AGENT_SLOT / 8] = 1 << EE_GRID_AGENT_SLOT % 8};
        uint8_t beside[7];
#pragma GCC unroll 7
        for (int row = 0; row < 7; row++) {
            ee_grid_spread(beside, reached, columns);
#pragma GCC unroll 7
            for (int i = 0; i < 7; i++) {
                reached[i] |= beside[i] >> 1 & columns[i];
            }
        }
#pragma GCC unroll 7
        for (int i = 0; i < 7; i++) {
            columns[i] = beside[i] | beside[i] >> 1;
        }
        columns[7] = 0;
    }
}

#endif
