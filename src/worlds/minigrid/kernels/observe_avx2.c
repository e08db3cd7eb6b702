/* The observer for AVX2. A view is two registers, with two columns in each 16-byte lane. */
#include "worlds/minigrid/kernels/shared.h"

#ifdef __x86_64__
#include <immintrin.h>

/* In a shuffle's table, this gives a zero. */
#define NONE (-128)

/* For each heading and each pair of board rows: the slots that the pair fills, and from where. */
#define FROM_PAIR(both, slot)                                                                      \
    ((slot) % 8 < 7 && (slot) < 56 && EE_GRID_SLOT_Y((both) / 4, slot) / 2 == (both) % 4           \
         ? EE_GRID_SLOT_Y((both) / 4, slot) % 2 * 8 + EE_GRID_SLOT_X((both) / 4, slot)             \
         : NONE)
static const _Alignas(32) int8_t sources[16][64] = {
    EE_GRID_FOUR_TABLES(FROM_PAIR, 0), EE_GRID_FOUR_TABLES(FROM_PAIR, 4),
    EE_GRID_FOUR_TABLES(FROM_PAIR, 8), EE_GRID_FOUR_TABLES(FROM_PAIR, 12)};

/* For each channel: the slot of its lane that each of the lane's 42 bytes of image comes from. */
#define FROM_SLOT(channel, at) ((at) % 3 == (channel) && (at) < 42 ? (at) / 3 + (at) / 21 : NONE)
static const int8_t weaves[3][64] = {EE_GRID_SIXTY_FOUR(FROM_SLOT, 0),
                                     EE_GRID_SIXTY_FOUR(FROM_SLOT, 1),
                                     EE_GRID_SIXTY_FOUR(FROM_SLOT, 2)};

EE_GRID_AVX2 EE_GRID_INLINE __m256i both_lanes(const void *sixteen) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(sixteen));
}

/* A shuffle reads only the low four bits of a cell, which are its kind. */
EE_GRID_AVX2 EE_GRID_INLINE __m256i by_kind(int property, __m256i cells) {
    return _mm256_shuffle_epi8(both_lanes(ee_minigrid_kinds[property]), cells);
}

/* Zeroes the cells of four columns that are not in the set. */
EE_GRID_AVX2 EE_GRID_INLINE __m256i keep(__m256i cells, uint32_t slots) {
    const __m256i columns =
        _mm256_setr_epi64x(0, EE_GRID_EACH_BYTE, 2 * EE_GRID_EACH_BYTE, 3 * EE_GRID_EACH_BYTE);
    const __m256i bits = _mm256_set1_epi64x(0x0040201008040201);
    const __m256i sets = _mm256_shuffle_epi8(_mm256_set1_epi32((int)slots), columns);
    return _mm256_sign_epi8(cells, sets & bits);
}

EE_GRID_AVX2 EE_GRID_INLINE __m256i row_in_all(const ee_grid_lens *lens,
                                               const ee_minigrid_state *state, int square) {
    long long cells;
    memcpy(&cells, ee_grid_row_at(lens, state, square), sizeof cells);
    return _mm256_set1_epi64x(cells);
}

/* Returns the clear slots. */
EE_GRID_AVX2 EE_GRID_INLINE uint64_t cut_view(__m256i out[2], const ee_grid_lens *lens,
                                              const ee_minigrid_state *state) {
    const int corner = ee_grid_corner(lens, state);
    const __m256i(*from)[2] = (const void *)sources[4 * (size_t)state->heading];
    __m256i view[2] = {0};
    for (int pair = 0; pair < 4; pair++) {
        const int square = corner + 2 * pair * lens->width;
        __m256i cells = row_in_all(lens, state, square);
        if (pair < 3) {
            cells = _mm256_blend_epi32(cells, row_in_all(lens, state, square + lens->width), 0xcc);
        }
        view[0] |= _mm256_shuffle_epi8(cells, from[pair][0]);
        view[1] |= _mm256_shuffle_epi8(cells, from[pair][1]);
    }
    const uint64_t on_board = ee_grid_on_board(lens, state);
    const __m256i walls = _mm256_set1_epi8(EE_GRID_WALL_CELL);
    uint64_t opaque = 0;
    for (int half = 0; half < 2; half++) {
        const __m256i cells = walls ^ keep(view[half] ^ walls, (uint32_t)(on_board >> 32 * half));
        const __m256i flags = _mm256_slli_epi16(by_kind(EE_GRID_BLOCKS_VIEW, cells), 7);
        opaque |= (uint64_t)(uint32_t)_mm256_movemask_epi8(flags) << 32 * half;
        out[half] = cells;
    }
    return ~opaque;
}

/* Writes the 84 bytes of four columns. */
EE_GRID_AVX2 EE_GRID_INLINE void encode(uint8_t *image, __m256i cells) {
    static const size_t starts[] = {0, 16, 26};
    const __m256i colours = _mm256_srli_epi16(cells, 4) & _mm256_set1_epi8(15);
    const __m256i channels[] = {by_kind(EE_GRID_TYPE, cells),
                                _mm256_max_epu8(colours, by_kind(EE_GRID_LEAST_COLOUR, cells)),
                                by_kind(EE_GRID_STATE, cells)};
    for (size_t i = 0; i < EE_COUNT(starts); i++) {
        __m256i woven = _mm256_setzero_si256();
        for (int channel = 0; channel < 3; channel++) {
            woven |=
                _mm256_shuffle_epi8(channels[channel], both_lanes(weaves[channel] + starts[i]));
        }
        _mm256_storeu2_m128i((void *)(image + 42 + starts[i]), (void *)(image + starts[i]), woven);
    }
}

EE_GRID_AVX2 void ee_grid_observe_avx2(const ee_minigrid *model, const ee_minigrid_state *states,
                                       size_t count, uint8_t *images) {
    const ee_grid_lens lens = ee_grid_lens_of(model);
    const size_t size = lens.state_size;
    const bool see_through = model->see_through;
    __m256i views[EE_GRID_KERNEL_WORLDS][2];
    uint64_t sets[EE_GRID_KERNEL_WORLDS];
    for (size_t i = 0; i < count; i++) {
        const uint64_t clear = cut_view(views[i], &lens, ee_grid_nth(states, size, i));
        sets[i] = see_through ? EE_GRID_SLOTS : clear;
    }
    ee_grid_light(sets, see_through ? 0 : count);
    const __m256i own_square = _mm256_setr_epi64x(0, 0, 0, 0xffLL << 8 * (EE_GRID_AGENT_SLOT % 8));
    for (size_t i = 0; i < count; i++) {
        /* The padding column spills into the next image, so the last takes a detour. */
        uint8_t last[2 * 84];
        uint8_t *image = i + 1 < count ? images + i * EE_GRID_IMAGE_SIZE : last;
        const __m256i hand =
            _mm256_set1_epi8((char)ee_grid_hand_cell(ee_grid_nth(states, size, i)));
        encode(image, _mm256_blendv_epi8(keep(views[i][0], (uint32_t)sets[i]), hand, own_square));
        encode(image + 84, keep(views[i][1], (uint32_t)(sets[i] >> 32)));
        if (image == last) {
            memcpy(images + i * EE_GRID_IMAGE_SIZE, last, EE_GRID_IMAGE_SIZE);
        }
    }
}

#endif
