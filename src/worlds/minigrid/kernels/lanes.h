/* Eight worlds side by side in AVX-512 registers, a 64-bit lane each. For x86-64 only. */
#ifndef EE_WORLDS_MINIGRID_KERNELS_LANES_H
#define EE_WORLDS_MINIGRID_KERNELS_LANES_H

#include "worlds/minigrid/kernels/shared.h"

#include <immintrin.h>

#define EE_LANES_INLINE EE_GRID_AVX512 EE_GRID_INLINE

enum {
    EE_LANE_COUNT = 8
};

/* Unsigned, so that C's operators wrap and shift as they do on uint64_t. */
typedef uint64_t ee_lanes __attribute__((vector_size(64)));

/* The words that a state begins with. */
enum {
    EE_WORD_LOW,
    EE_WORD_HIGH,
    EE_WORD_INCREMENT_LOW,
    EE_WORD_INCREMENT_HIGH,
    EE_WORD_SPARE, /* and has_spare */
    EE_WORD_AGENT, /* steps, x, y, heading, carried */
    EE_WORD_TASK   /* `ended` is its top byte */
};
_Static_assert(offsetof(ee_minigrid_state, steps) == 40 && offsetof(ee_minigrid_state, x) == 44 &&
                   offsetof(ee_minigrid_state, carried) == 47 &&
                   offsetof(ee_minigrid_state, ended) == 55,
               "the words above are those of a state");

EE_LANES_INLINE ee_lanes ee_lanes_all(uint64_t value) {
    return (ee_lanes){0} + value;
}

EE_LANES_INLINE __mmask8 ee_lanes_any(ee_lanes value, uint64_t bits) {
    return _mm512_test_epi64_mask((__m512i)value, (__m512i)ee_lanes_all(bits));
}

EE_LANES_INLINE __mmask8 ee_lanes_equal(ee_lanes a, ee_lanes b) {
    return _mm512_cmpeq_epu64_mask((__m512i)a, (__m512i)b);
}

EE_LANES_INLINE __mmask8 ee_lanes_below(ee_lanes a, ee_lanes b) {
    return _mm512_cmplt_epu64_mask((__m512i)a, (__m512i)b);
}

EE_LANES_INLINE ee_lanes ee_lanes_pick(__mmask8 where, ee_lanes chosen, ee_lanes otherwise) {
    return (ee_lanes)_mm512_mask_mov_epi64((__m512i)otherwise, where, (__m512i)chosen);
}

/* The products of the low halves. */
EE_LANES_INLINE ee_lanes ee_lanes_times32(ee_lanes a, uint64_t b) {
    return (ee_lanes)_mm512_mul_epu32((__m512i)a, (__m512i)ee_lanes_all(b));
}

/* table[index % 8] */
EE_LANES_INLINE ee_lanes ee_lanes_look_up(ee_lanes table, ee_lanes index) {
    return (ee_lanes)_mm512_permutexvar_epi64((__m512i)index, (__m512i)table);
}

/* Turns eight words of each world into each word of eight worlds, and back. */
EE_LANES_INLINE void ee_lanes_transpose(ee_lanes words[8]) {
    const __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
#pragma GCC unroll 3
    for (int round = 0; round < 3; round++) {
        ee_lanes dealt[8];
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            dealt[i] = (ee_lanes)_mm512_permutex2var_epi64(
                (__m512i)words[i % 4 * 2], i < 4 ? even : odd, (__m512i)words[i % 4 * 2 + 1]);
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            words[i] = dealt[i];
        }
    }
}

EE_LANES_INLINE void ee_lanes_load(ee_lanes words[8], const ee_minigrid_state *states,
                                   size_t size) {
#pragma GCC unroll 8
    for (size_t i = 0; i < EE_LANE_COUNT; i++) {
        words[i] = (ee_lanes)_mm512_loadu_si512(ee_grid_nth(states, size, i));
    }
    ee_lanes_transpose(words);
}

/* These take and give the word EE_WORD_AGENT. */

EE_LANES_INLINE ee_lanes ee_lanes_x(ee_lanes agent) {
    return agent >> 32 & 255;
}

EE_LANES_INLINE ee_lanes ee_lanes_y(ee_lanes agent) {
    return agent >> 40 & 255;
}

EE_LANES_INLINE ee_lanes ee_lanes_square(ee_lanes agent, uint64_t width) {
    return ee_lanes_times32(ee_lanes_y(agent), width) + ee_lanes_x(agent);
}

/* One square on. A coordinate of -1 becomes 255. */
EE_LANES_INLINE ee_lanes ee_lanes_advanced(ee_lanes agent) {
    const ee_lanes moves = (ee_lanes){0x0001, 0x0100, 0x00ff, 0xff00} << 32;
    return (ee_lanes)_mm512_add_epi8((__m512i)agent, (__m512i)ee_lanes_look_up(moves, agent >> 48));
}

/* `quarter_turns` is a table by action. */
EE_LANES_INLINE ee_lanes ee_lanes_turned(ee_lanes agent, ee_lanes quarter_turns, ee_lanes actions) {
    return (agent + ee_lanes_look_up(quarter_turns << 48, actions)) & ~(UINT64_C(4) << 48);
}

/* The lanes in which the next step truncates. */
EE_LANES_INLINE __mmask8 ee_lanes_last_step(ee_lanes agent, uint32_t max_steps) {
    return ee_lanes_below(ee_lanes_all(max_steps), (agent & UINT32_MAX) + 2);
}

/* The set of the worlds from `first` up to `count`, of which there are fewer than 64. */
static inline uint64_t ee_grid_worlds_from(size_t first, size_t count) {
    return first < count ? ((UINT64_C(1) << (count - first)) - 1) << first : 0;
}

#endif
