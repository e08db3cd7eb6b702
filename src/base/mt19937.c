#include "base/mt19937.h"

enum {
    N = EE_MT19937_WORDS,
    M = 397
};

void ee_mt19937_init(ee_mt19937 *generator, uint32_t seed) {
    for (uint32_t i = 0; i < N; i++) {
        generator->words[i] = seed;
        seed = 1812433253U * (seed ^ seed >> 30) + i + 1;
    }
    generator->next = 0;
}

void ee_mt19937_seed(ee_mt19937 *generator, uint64_t seed) {
    const uint32_t key[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    const uint32_t key_mask = key[1] ? 1 : 0;
    uint32_t *words = generator->words;
    ee_mt19937_init(generator, 19650218U);
    uint32_t previous = words[0];
    uint32_t i = 1;
    for (uint32_t k = 0; k < N; k++) {
        const uint32_t j = k & key_mask;
        previous = words[i] = (words[i] ^ (previous ^ previous >> 30) * 1664525U) + key[j] + j;
        i = i + 1 < N ? i + 1 : 1;
    }
    for (uint32_t k = 0; k < N - 1; k++) {
        previous = words[i] = (words[i] ^ (previous ^ previous >> 30) * 1566083941U) - i;
        i = i + 1 < N ? i + 1 : 1;
    }
    words[0] = 0x80000000U;
}

/* Twists one word at a time: most streams here end long before they have used all 624. */
uint32_t ee_mt19937_next(ee_mt19937 *generator) {
    uint32_t *words = generator->words;
    const uint32_t i = generator->next;
    generator->next = i + 1 < N ? i + 1 : 0;
    const uint32_t mixed = (words[i] & 0x80000000U) | (words[generator->next] & 0x7fffffffU);
    uint32_t y = words[i + M < N ? i + M : i + M - N] ^ mixed >> 1 ^ (-(mixed & 1) & 0x9908b0dfU);
    words[i] = y;
    y ^= y >> 11;
    y ^= y << 7 & 0x9d2c5680U;
    y ^= y << 15 & 0xefc60000U;
    return y ^ y >> 18;
}

uint64_t ee_mt19937_below(ee_mt19937 *generator, uint64_t n) {
    const int bits = 64 - __builtin_clzll(n);
    uint64_t draw;
    do {
        draw = ee_mt19937_next(generator);
        if (bits <= 32) {
            draw >>= 32 - bits;
        } else {
            draw |= (uint64_t)(ee_mt19937_next(generator) >> (64 - bits)) << 32;
        }
    } while (draw >= n);
    return draw;
}

void ee_mt19937_sample(ee_mt19937 *generator, uint8_t *out, size_t count, uint8_t *pool,
                       size_t pool_size) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t position = ee_mt19937_below(generator, pool_size - i);
        out[i] = pool[position];
        pool[position] = pool[pool_size - i - 1];
    }
}

double ee_mt19937_uniform(ee_mt19937 *generator) {
    const uint32_t high = ee_mt19937_next(generator) >> 5;
    const uint32_t low = ee_mt19937_next(generator) >> 6;
    return (high * 67108864.0 + low) / 9007199254740992.0;
}
