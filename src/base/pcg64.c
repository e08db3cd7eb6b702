#include "base/pcg64.h"

enum {
    POOL_WORDS = 4
};

/* SeedSequence's hash, whose constant moves on with every use. */
static uint32_t scramble(uint32_t word, uint32_t *constant, uint32_t multiplier) {
    word ^= *constant;
    *constant *= multiplier;
    word *= *constant;
    return word ^ word >> 16;
}

static void fill_pool(uint32_t pool[POOL_WORDS], uint64_t seed) {
    const uint32_t entropy[POOL_WORDS] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    const uint32_t multiplier = 0x931e8875;
    uint32_t constant = 0x43b0d7e5;
    for (int i = 0; i < POOL_WORDS; i++) {
        pool[i] = scramble(entropy[i], &constant, multiplier);
    }
    for (int from = 0; from < POOL_WORDS; from++) {
        for (int to = 0; to < POOL_WORDS; to++) {
            if (to != from) {
                const uint32_t mixed = 0xca01f9dd * pool[to] -
                                       0x4973f715U * scramble(pool[from], &constant, multiplier);
                pool[to] = mixed ^ mixed >> 16;
            }
        }
    }
}

void ee_pcg64_seed(ee_pcg64 *generator, uint64_t seed) {
    uint32_t pool[POOL_WORDS];
    fill_pool(pool, seed);
    uint64_t words[4] = {0};
    uint32_t constant = 0x8b51f9dd;
    for (int i = 0; i < 8; i++) {
        words[i / 2] |= (uint64_t)scramble(pool[i % POOL_WORDS], &constant, 0x58f38ded)
                        << (i % 2 * 32);
    }
    const __uint128_t increment = ((__uint128_t)words[2] << 64 | words[3]) << 1 | 1;
    const __uint128_t state = ((__uint128_t)words[0] << 64 | words[1]) + increment;
    *generator = (ee_pcg64){.low = (uint64_t)state,
                            .high = (uint64_t)(state >> 64),
                            .increment_low = (uint64_t)increment,
                            .increment_high = (uint64_t)(increment >> 64)};
    ee_pcg64_next(generator);
}

void ee_pcg64_shuffle(ee_pcg64 *generator, uint8_t *items, uint32_t count) {
    for (; count > 1; count--) {
        const uint32_t last = count - 1;
        const uint32_t mask = UINT32_MAX >> __builtin_clz(last);
        uint32_t other;
        do {
            other = ee_pcg64_next32(generator) & mask;
        } while (other > last);
        const uint8_t item = items[other];
        items[other] = items[last];
        items[last] = item;
    }
}
