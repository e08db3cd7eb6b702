/* ee_grid_step_quietly for eight worlds at once. */
#include "worlds/minigrid/kernels/kernels.h"

#ifdef __x86_64__
#include "worlds/minigrid/kernels/lanes.h"

/* Returns the lanes that need all the rules. `eventful` is the model's table by action, with the
 * kinds for a full hand 16 bits up. */
EE_LANES_INLINE __mmask8 step_lanes(const ee_minigrid *model, ee_minigrid_state *states,
                                    ee_lanes actions, ee_lanes eventful) {
    const size_t size = model->state_size;
    const uint64_t width = (uint64_t)model->width;
    ee_lanes words[8];
    ee_lanes_load(words, states, size);
    const ee_lanes agent = words[EE_WORD_AGENT];
    const ee_lanes advanced = ee_lanes_advanced(agent);
    const __mmask8 inside =
        ee_lanes_below(ee_lanes_x(advanced), ee_lanes_all(width)) &
        ee_lanes_below(ee_lanes_y(advanced), ee_lanes_all((uint64_t)model->height));
    const ee_lanes squares =
        ee_lanes_pick(inside, ee_lanes_square(advanced, width), ee_lanes_all(0));
    const ee_lanes places = ee_lanes_times32((ee_lanes){0, 1, 2, 3, 4, 5, 6, 7}, size) + squares;
    const ee_lanes kinds = (ee_lanes)_mm512_i64gather_epi64((__m512i)places, states->cells, 1) & 15;

    const ee_lanes events = ee_lanes_look_up(eventful, actions) >> kinds;
    const __mmask8 full_hand = ee_lanes_any(agent, UINT64_C(255) << 56);
    const __mmask8 left = ee_lanes_any(ee_lanes_pick(full_hand, events >> 16, events), 1) |
                          ee_lanes_any(words[EE_WORD_TASK], UINT64_C(255) << 56) |
                          ee_lanes_last_step(agent, model->max_steps) | (__mmask8)~inside;
    const __mmask8 moves = ee_lanes_equal(actions, ee_lanes_all(EE_MINIGRID_FORWARD)) &
                           ee_lanes_any(ee_lanes_all(EE_GRID_FLOORS) >> kinds, 1);
    const ee_lanes walked =
        ee_lanes_turned(ee_lanes_pick(moves, advanced, agent), (ee_lanes){3, 1}, actions);
    const ee_lanes after = ee_lanes_pick(left, agent, walked + 1);
    /* Going through memory is quicker than a scatter, or than taking the register apart. */
    const volatile union {
        ee_lanes all;
        uint64_t each[EE_LANE_COUNT];
    } spilled = {after};
    for (size_t i = 0; i < EE_LANE_COUNT; i++) {
        const uint64_t word = spilled.each[i];
        memcpy((char *)states + i * size + offsetof(ee_minigrid_state, steps), &word, sizeof word);
    }
    return left;
}

EE_GRID_AVX512 void ee_grid_step_avx512(const ee_minigrid *model, ee_minigrid_state *states,
                                        size_t count, const int64_t *actions, ee_grid_steps *out) {
    ee_lanes eventful[2];
    for (int full = 0; full < 2; full++) {
        eventful[full] =
            (ee_lanes)_mm512_cvtepu16_epi64(_mm_loadu_si128((const void *)model->eventful[full]));
    }
    uint64_t left = 0;
    for (size_t i = 0; i + EE_LANE_COUNT <= count; i += EE_LANE_COUNT) {
        left |= (uint64_t)step_lanes(model, ee_grid_nth_to_change(states, model->state_size, i),
                                     (ee_lanes)_mm512_loadu_si512(actions + i),
                                     eventful[0] | eventful[1] << 16)
                << i;
    }
    ee_grid_step_rest(model, states,
                      left | ee_grid_worlds_from(count - count % EE_LANE_COUNT, count), actions,
                      out);
}

#endif
