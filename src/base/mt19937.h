/* The Mersenne Twister, with the seeding and the draws of CPython's `random`. */
#ifndef EE_BASE_MT19937_H
#define EE_BASE_MT19937_H

#include <stddef.h>
#include <stdint.h>

enum {
    EE_MT19937_WORDS = 624
};

typedef struct ee_mt19937 {
    uint32_t words[EE_MT19937_WORDS];
    uint32_t next;
} ee_mt19937;

/* The reference's init_genrand, as in numpy.random.RandomState(seed). */
void ee_mt19937_init(ee_mt19937 *generator, uint32_t seed);

/* The reference's init_by_array over the seed's words, as in random.Random(seed). */
void ee_mt19937_seed(ee_mt19937 *generator, uint64_t seed);

uint32_t ee_mt19937_next(ee_mt19937 *generator);

/* randrange(n), for n of at least 1. Even n = 1 consumes outputs. */
uint64_t ee_mt19937_below(ee_mt19937 *generator, uint64_t n);

/* sample(pool, count), as CPython draws it from a small pool. The pool is used up. */
void ee_mt19937_sample(ee_mt19937 *generator, uint8_t *out, size_t count, uint8_t *pool,
                       size_t pool_size);

/* random(): 53 bits in [0, 1). */
double ee_mt19937_uniform(ee_mt19937 *generator);

#endif
