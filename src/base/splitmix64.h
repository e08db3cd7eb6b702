/* SplitMix64. Its whole state is one word, which starts as the seed. */
#ifndef EE_BASE_SPLITMIX64_H
#define EE_BASE_SPLITMIX64_H

#include <stdint.h>

static inline uint64_t ee_splitmix64_next(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

/* `next mod n`, drawn again while it falls in the incomplete last run of n values. */
static inline uint64_t ee_splitmix64_below(uint64_t *state, uint64_t n) {
    const uint64_t highest = UINT64_MAX - (0 - n) % n;
    uint64_t draw;
    do {
        draw = ee_splitmix64_next(state);
    } while (draw > highest);
    return draw % n;
}

#endif
