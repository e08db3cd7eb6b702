/* The observer for AVX-512 with byte permutes. A view is one register. */
#include "worlds/minigrid/kernels/shared.h"

#ifdef __x86_64__
#include <immintrin.h>

static const _Alignas(64) int8_t slot_x[4][64] = {EE_GRID_FOUR_TABLES(EE_GRID_SLOT_X, 0)};
static const _Alignas(64) int8_t slot_y[4][64] = {EE_GRID_FOUR_TABLES(EE_GRID_SLOT_Y, 0)};

/* For each 64 bytes of an image: their slots, plus 64 where the byte is a colour. */
#define SLOT_OF(at) ((at) / 3 + (at) / 21 + ((at) % 3 == 1) * 64)
#define FROM_SLOT(part, i) (SLOT_OF(64 * (part) + (i)) % 128)
static const _Alignas(64) int8_t weaves[4][64] = {EE_GRID_FOUR_TABLES(FROM_SLOT, 0)};

/* A shuffle reads only the low four bits of a cell, which are its kind. */
EE_GRID_AVX512 EE_GRID_INLINE __m512i kind_table(int property) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)ee_minigrid_kinds[property]));
}

EE_GRID_AVX512 EE_GRID_INLINE __m512i each_byte(int value) {
    return _mm512_set1_epi8((char)value);
}

/* Loads 128 cells that hold all of the view, and picks, turns and walls it in one permute. */
EE_GRID_AVX512 EE_GRID_INLINE void cut_views(__m512i *views, uint64_t *clear,
                                             const ee_minigrid *model,
                                             const ee_minigrid_state *states, size_t count) {
    const ee_grid_lens lens = ee_grid_lens_of(model);
    const int last_start = (int)(lens.state_size - sizeof *states) - 128;
    const __m512i blocks_view = kind_table(EE_GRID_BLOCKS_VIEW);
    const __m512i row_starts = _mm512_set1_epi64(lens.width * 0x0006050403020100);
    __m512i from_corner[4];
    for (int heading = 0; heading < 4; heading++) {
        const __m512i rows = _mm512_shuffle_epi8(row_starts, _mm512_load_si512(slot_y[heading]));
        from_corner[heading] = _mm512_add_epi8(rows, _mm512_load_si512(slot_x[heading]));
    }
    for (size_t i = 0; i < count; i++) {
        const ee_minigrid_state *state = ee_grid_nth(states, lens.state_size, i);
        const int corner = ee_grid_corner(&lens, state);
        const int wanted = corner > 0 ? corner : 0;
        const int start = wanted < last_start ? wanted : last_start;
        const uint8_t *cells = (const uint8_t *)state + sizeof *state + start;
        const __m512i from =
            _mm512_add_epi8(from_corner[state->heading], each_byte(corner - start));
        const __m512i picked = _mm512_permutex2var_epi8(_mm512_loadu_si512(cells), from,
                                                        _mm512_loadu_si512(cells + 64));
        const __m512i view = _mm512_mask_mov_epi8(each_byte(EE_GRID_WALL_CELL),
                                                  ee_grid_on_board(&lens, state), picked);
        const __m512i opaque = _mm512_shuffle_epi8(blocks_view, view);
        clear[i] = _mm512_testn_epi8_mask(opaque, opaque);
        views[i] = _mm512_mask_set1_epi8(view, UINT64_C(1) << EE_GRID_AGENT_SLOT,
                                         (char)ee_grid_hand_cell(state));
    }
}

EE_GRID_AVX512 EE_GRID_INLINE void encode(uint8_t *image, __m512i cells) {
    const __m512i types = _mm512_shuffle_epi8(kind_table(EE_GRID_TYPE), cells);
    const __m512i states = _mm512_shuffle_epi8(kind_table(EE_GRID_STATE), cells);
    const __m512i colours =
        _mm512_max_epu8(_mm512_srli_epi16(cells, 4) & each_byte(15),
                        _mm512_shuffle_epi8(kind_table(EE_GRID_LEAST_COLOUR), cells));
    __m512i parts[3];
    for (int part = 0; part < 3; part++) {
        const __m512i from = _mm512_load_si512(weaves[part]);
        const __mmask64 every_third = UINT64_C(0x9249249249249249) << (2 - part);
        parts[part] = _mm512_mask_permutexvar_epi8(_mm512_permutex2var_epi8(types, from, colours),
                                                   every_third, from, states);
    }
    _mm512_storeu_si512(image, parts[0]);
    _mm512_storeu_si512(image + 64, parts[1]);
    _mm256_mask_storeu_epi8(image + 128, (1U << (EE_GRID_IMAGE_SIZE - 128)) - 1,
                            _mm512_castsi512_si256(parts[2]));
}

EE_GRID_AVX512 void ee_grid_observe_avx512(const ee_minigrid *model,
                                           const ee_minigrid_state *states, size_t count,
                                           uint8_t *images) {
    const bool see_through = model->see_through;
    __m512i views[EE_GRID_KERNEL_WORLDS];
    uint64_t sets[EE_GRID_KERNEL_WORLDS];
    cut_views(views, sets, model, states, count);
    ee_grid_light(sets, see_through ? 0 : count);
    for (size_t i = 0; i < count; i++) {
        encode(images + i * EE_GRID_IMAGE_SIZE,
               see_through ? views[i] : _mm512_maskz_mov_epi8(sets[i], views[i]));
    }
}

#endif
