/* A step of Dynamic-Obstacles for eight worlds at once, generators included.
 *
 * A lane holds the squares of a world's balls, a byte each, so no try touches the board. What is
 * too rare to be worth a branch (a draw that Lemire's method rejects, a ball that is boxed in)
 * leaves that world as it was, for the scalar rules. */
#include "worlds/minigrid/kernels/kernels.h"

#ifdef __x86_64__
#include "worlds/minigrid/kernels/lanes.h"

enum {
    ROUND_LIMIT = 100 /* tries for all balls together; within it, none reaches its own limit */
};

typedef struct group {
    ee_lanes words[8];
    ee_lanes low, high, output; /* the generator runs on in every lane, so it waits for no try */
    ee_lanes agent_square;
    ee_lanes balls_before;
    ee_lanes balls;     /* the next to move is in the low byte; one that has moved goes on top */
    ee_lanes unmoved;   /* how many */
    ee_lanes spare;     /* in the high half */
    __m512i least_draw; /* of each 32-bit half */
    __mmask8 has_spare;
} group;

/* A bit for each of 256 squares. */
EE_LANES_INLINE ee_lanes squares_other_than(const ee_minigrid *model, uint8_t cell) {
    ee_lanes set = {0};
    for (size_t i = 0; i < 4 && 64 * i < model->state_size; i++) {
        set[i] = _mm512_cmpneq_epu8_mask(_mm512_loadu_si512(model->scenery + 64 * i),
                                         _mm512_set1_epi8((char)cell));
    }
    return set;
}

/* These two are not 0 in the lanes where they hold. Masks would take longer to combine. */

EE_LANES_INLINE ee_lanes is_in(ee_lanes set, ee_lanes squares) {
    const __m512i words = (__m512i)ee_lanes_look_up(set, squares >> 6);
    return (ee_lanes)_mm512_rorv_epi64(words, (__m512i)squares) & 1;
}

EE_LANES_INLINE ee_lanes holds_ball(ee_lanes balls, ee_lanes squares) {
    const __m512i low_bytes = _mm512_set4_epi64(8 * EE_GRID_EACH_BYTE, 0, 8 * EE_GRID_EACH_BYTE, 0);
    const __m512i differences = _mm512_shuffle_epi8((__m512i)squares, low_bytes) ^ (__m512i)balls;
    return (ee_lanes)_mm512_subs_epu8(_mm512_set1_epi8(1), differences);
}

/* ee_pcg64_next. Only the lanes in `active` keep the new state. */
EE_LANES_INLINE ee_lanes next_outputs(group *all, __mmask8 active) {
    ee_lanes *words = all->words;
    const uint64_t by_low = (uint64_t)EE_PCG64_MULTIPLIER;
    const uint64_t by_high = (uint64_t)(EE_PCG64_MULTIPLIER >> 64);
    const ee_lanes old = all->low;
    const ee_lanes bottom = ee_lanes_times32(old, by_low);
    const ee_lanes across = ee_lanes_times32(old >> 32, by_low) + (bottom >> 32);
    const ee_lanes middle = ee_lanes_times32(old, by_low >> 32) + (across & UINT32_MAX);
    const ee_lanes top =
        ee_lanes_times32(old >> 32, by_low >> 32) + (across >> 32) + (middle >> 32);
    const ee_lanes low = (middle << 32 | (bottom & UINT32_MAX)) + words[EE_WORD_INCREMENT_LOW];
    ee_lanes high = top + old * by_high + all->high * by_low + words[EE_WORD_INCREMENT_HIGH];
    high = ee_lanes_pick(ee_lanes_below(low, words[EE_WORD_INCREMENT_LOW]), high + 1, high);
    all->low = low;
    all->high = high;
    words[EE_WORD_LOW] = ee_lanes_pick(active, low, words[EE_WORD_LOW]);
    words[EE_WORD_HIGH] = ee_lanes_pick(active, high, words[EE_WORD_HIGH]);
    return (ee_lanes)_mm512_rorv_epi64((__m512i)(high ^ low), (__m512i)(high >> 58));
}

/* One try for the next ball of each world. Returns the lanes that need more. */
EE_LANES_INLINE __mmask8 try_moves(group *all, ee_lanes scenery, uint64_t width) {
    const __mmask8 active = ee_lanes_any(all->unmoved, UINT64_MAX);
    const ee_lanes output = next_outputs(all, active);
    const ee_lanes draws = ee_lanes_pick(all->has_spare, output << 32 | all->output >> 32, output);
    all->output = output;
    all->spare = ee_lanes_pick(active, output, all->spare);
    all->least_draw = _mm512_min_epu32(all->least_draw, (__m512i)draws);
    const ee_lanes across = ee_lanes_times32(draws, 3) >> 32;
    const ee_lanes down = ee_lanes_times32(draws >> 32, 3) >> 32;
    const ee_lanes to = (all->balls & 255) + (ee_lanes_times32(down, width) + across - (width + 1));
    const __m512i blocked = (__m512i)(is_in(scenery, to) | holds_ball(all->balls, to));
    const __mmask8 moves = _mm512_mask_testn_epi64_mask(
        _mm512_mask_cmpneq_epu64_mask(active, (__m512i)to, (__m512i)all->agent_square), blocked,
        blocked);
    all->balls = ee_lanes_pick(moves, all->balls >> 8 | to << 56, all->balls);
    all->unmoved = ee_lanes_pick(moves, all->unmoved - 1, all->unmoved);
    return ee_lanes_any(all->unmoved, UINT64_MAX);
}

EE_LANES_INLINE __mmask8 ball_mask(const ee_minigrid *model) {
    return (__mmask8)((1U << model->obstacles) - 1);
}

EE_LANES_INLINE void load_group(group *all, const ee_minigrid *model, ee_minigrid_state *states) {
    ee_lanes_load(all->words, states, model->state_size);
    __m512i balls = _mm512_setzero_si512();
    for (size_t i = 0; i < EE_LANE_COUNT; i++) {
        const uint16_t *squares = ee_grid_obstacle_squares(
            ee_grid_nth_to_change(states, model->state_size, i), model->width * model->height);
        const __m128i bytes = _mm_cvtepi16_epi8(_mm_maskz_loadu_epi16(ball_mask(model), squares));
        balls = _mm512_mask_broadcastq_epi64(balls, (__mmask8)(1U << i), bytes);
    }
    const __mmask8 ended = ee_lanes_any(all->words[EE_WORD_TASK], UINT64_C(255) << 56);
    all->agent_square = ee_lanes_square(all->words[EE_WORD_AGENT], (uint64_t)model->width);
    all->balls_before = (ee_lanes)balls;
    all->balls = (ee_lanes)balls;
    all->unmoved = ee_lanes_pick(ended, ee_lanes_all(0), ee_lanes_all((uint64_t)model->obstacles));
    all->spare = all->words[EE_WORD_SPARE] << 32;
    all->output = all->spare;
    all->low = all->words[EE_WORD_LOW];
    all->high = all->words[EE_WORD_HIGH];
    all->has_spare = ee_lanes_any(all->words[EE_WORD_SPARE], UINT64_C(1) << 32);
    all->least_draw = _mm512_set1_epi32(-1);
}

EE_LANES_INLINE void store_world(const ee_minigrid *model, ee_minigrid_state *state, ee_lanes words,
                                 const uint8_t *before, const uint8_t *after) {
    const int count = model->obstacles;
    uint16_t *squares = ee_grid_obstacle_squares(state, model->width * model->height);
    _mm_mask_storeu_epi16(squares, ball_mask(model),
                          _mm_cvtepu8_epi16(_mm_loadl_epi64((const void *)after)));
    _mm512_storeu_si512(state, (__m512i)words);
    /* Unused bytes name square 0, a corner, which is then given its wall back. */
    for (int i = 0; i < 8; i++) {
        state->cells[before[i]] = EE_GRID_EMPTY;
    }
    for (int i = 0; i < 8; i++) {
        state->cells[after[i]] = EE_GRID_OBSTACLE_CELL;
    }
    if (count < 8) {
        state->cells[0] = EE_GRID_WALL_CELL;
    }
}

/* Moves the agents, and writes back every world whose balls have all moved. Returns the others. */
EE_LANES_INLINE __mmask8 finish_group(group *all, const ee_minigrid *model,
                                      ee_minigrid_state *states, ee_lanes actions, ee_lanes scenery,
                                      ee_grid_steps *out, size_t first) {
    const __m512i rejected =
        _mm512_maskz_set1_epi32(_mm512_testn_epi32_mask(all->least_draw, all->least_draw), 1);
    const __mmask8 left = ee_lanes_any(
        all->unmoved | (ee_lanes)rejected | all->words[EE_WORD_TASK] >> 56, UINT64_MAX);
    const ee_lanes balls = all->balls >> (64 - 8 * model->obstacles);
    const ee_lanes agent = all->words[EE_WORD_AGENT];
    const ee_lanes advanced = ee_lanes_advanced(agent);
    const ee_lanes ahead = ee_lanes_square(advanced, (uint64_t)model->width);
    const int goal_square = (model->height - 1) * model->width - 2;
    const __mmask8 forward = ee_lanes_equal(actions, ee_lanes_all(EE_MINIGRID_FORWARD));
    const __mmask8 wins = forward & ee_lanes_equal(ahead, ee_lanes_all((uint64_t)goal_square));
    const ee_lanes wall = ee_lanes_pick(wins, ee_lanes_all(0), is_in(scenery, ahead));
    const __mmask8 collides =
        forward & ee_lanes_any(wall | holds_ball(all->balls_before, ahead), UINT64_MAX);
    const __mmask8 moves =
        forward & ee_lanes_equal(wall | holds_ball(balls, ahead), ee_lanes_all(0));
    const __mmask8 truncates = ee_lanes_last_step(agent, model->max_steps);
    const __mmask8 ends = (wins | collides | truncates) & (__mmask8)~left;

    ee_lanes *words = all->words;
    words[EE_WORD_SPARE] = (words[EE_WORD_SPARE] & UINT64_C(1) << 32) | all->spare >> 32;
    words[EE_WORD_AGENT] = 1 + ee_lanes_turned(ee_lanes_pick(moves, advanced, agent),
                                               (ee_lanes){3, 1, 0, 3, 3, 3, 3}, actions);
    words[EE_WORD_TASK] |= ee_lanes_pick(ends, ee_lanes_all(UINT64_C(1) << 56), ee_lanes_all(0));
    ee_lanes_transpose(words);
    for (unsigned rest = (uint8_t)~left; rest; rest &= rest - 1) {
        const size_t i = (size_t)__builtin_ctz(rest);
        store_world(model, ee_grid_nth_to_change(states, model->state_size, first + i), words[i],
                    (const uint8_t *)&all->balls_before + 8 * i, (const uint8_t *)&balls + 8 * i);
    }
    for (unsigned rest = ends; rest; rest &= rest - 1) {
        const size_t i = (size_t)__builtin_ctz(rest);
        const bool collided = collides >> i & 1;
        ee_minigrid_outcome *outcome = &out->outcomes[first + i];
        const ee_minigrid_outcome other = {collided ? -1 : 0, collided};
        *outcome =
            wins >> i & 1
                ? ee_grid_finish(model, ee_grid_nth(states, model->state_size, first + i), true)
                : other;
        outcome->truncated = truncates >> i & 1;
    }
    out->ending |= (uint64_t)ends << first;
    return left;
}

EE_GRID_AVX512 void ee_grid_step_obstacles_avx512(const ee_minigrid *model,
                                                  ee_minigrid_state *states, size_t count,
                                                  const int64_t *actions, ee_grid_steps *out) {
    const ee_lanes scenery = squares_other_than(model, EE_GRID_EMPTY);
    uint64_t left = 0;
    size_t first = 0;
    for (; first + EE_LANE_COUNT <= count; first += EE_LANE_COUNT) {
        group all;
        load_group(&all, model, ee_grid_nth_to_change(states, model->state_size, first));
        __mmask8 waiting = 1;
        for (int round = 0; waiting && round < ROUND_LIMIT; round++) {
            waiting = try_moves(&all, scenery, (uint64_t)model->width);
        }
        const ee_lanes chosen = (ee_lanes)_mm512_loadu_si512(actions + first);
        left |= (uint64_t)finish_group(&all, model, states, chosen, scenery, out, first) << first;
    }
    ee_grid_step_rest(model, states, left | ee_grid_worlds_from(first, count), actions, out);
}

#endif
