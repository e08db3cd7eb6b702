/* PCG64 (XSL-RR), with the seeding and the draws of numpy.random.default_rng(seed). */
#ifndef EE_BASE_PCG64_H
#define EE_BASE_PCG64_H

#include <stddef.h>
#include <stdint.h>

#define EE_PCG64_MULTIPLIER ((__uint128_t)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645)

typedef struct ee_pcg64 {
    uint64_t low, high;
    uint64_t increment_low, increment_high; /* odd */
    uint32_t spare;                         /* the high half of an output, if has_spare is 1 */
    uint32_t has_spare;
} ee_pcg64;

/* Seeds through NumPy's SeedSequence. */
void ee_pcg64_seed(ee_pcg64 *generator, uint64_t seed);

/* The next 64 bits. A spare half stays where it is. */
static inline uint64_t ee_pcg64_next(ee_pcg64 *generator) {
    const __uint128_t state =
        ((__uint128_t)generator->high << 64 | generator->low) * EE_PCG64_MULTIPLIER +
        ((__uint128_t)generator->increment_high << 64 | generator->increment_low);
    generator->low = (uint64_t)state;
    generator->high = (uint64_t)(state >> 64);
    const uint64_t folded = generator->high ^ generator->low;
    const unsigned turn = (unsigned)(generator->high >> 58);
    return folded >> turn | folded << (-turn & 63);
}

/* Each output serves two of these, low half first. */
static inline uint32_t ee_pcg64_next32(ee_pcg64 *generator) {
    generator->has_spare ^= 1;
    if (!generator->has_spare) {
        return generator->spare;
    }
    const uint64_t output = ee_pcg64_next(generator);
    generator->spare = (uint32_t)(output >> 32);
    return (uint32_t)output;
}

/* integers(n) and choice(n), by Lemire's rejection, for n of at least 1. n = 1 draws nothing. */
static inline uint32_t ee_pcg64_below(ee_pcg64 *generator, uint32_t n) {
    if (n == 1) {
        return 0;
    }
    uint64_t scaled;
    do {
        scaled = (uint64_t)ee_pcg64_next32(generator) * n;
    } while (__builtin_expect((uint32_t)scaled < n, 0) && (uint32_t)scaled < -n % n);
    return (uint32_t)(scaled >> 32);
}

/* Two of those draws, for n and m of at least 2. They take one output whether or not a half is
 * spare, unless one of them comes near to rejection. */
static inline void ee_pcg64_two_below(ee_pcg64 *generator, uint32_t out[2], uint32_t n,
                                      uint32_t m) {
    ee_pcg64 ahead = *generator;
    const uint64_t output = ee_pcg64_next(&ahead);
    const uint64_t halves = ahead.has_spare ? output << 32 | ahead.spare : output;
    const uint64_t first = (halves & UINT32_MAX) * n;
    const uint64_t second = (halves >> 32) * m;
    if (__builtin_expect((uint32_t)first < n || (uint32_t)second < m, 0)) {
        out[0] = ee_pcg64_below(generator, n);
        out[1] = ee_pcg64_below(generator, m);
        return;
    }
    generator->low = ahead.low;
    generator->high = ahead.high;
    generator->spare = (uint32_t)(output >> 32);
    out[0] = (uint32_t)(first >> 32);
    out[1] = (uint32_t)(second >> 32);
}

/* shuffle() of a list, which rejects by a mask. */
void ee_pcg64_shuffle(ee_pcg64 *generator, uint8_t *items, uint32_t count);

#endif
