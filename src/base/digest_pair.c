/* Two hashes in step. The processor's SHA-256 instruction waits for its own last result, so a
 * second hash runs in the gaps at almost no cost. OpenSSL does not export its way of doing that. */
#include "base/digest.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>

enum {
    BLOCK = 64
};

#define WITH_SHA __attribute__((target("sha,sse4.1")))

static _Alignas(16) const uint32_t ROUND_CONSTANTS[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

/* Asking costs microseconds in a virtual machine. */
static bool has_instructions(void) {
    static _Thread_local bool asked, answer;
    if (!asked) {
        unsigned words[4] = {0};
        __get_cpuid_count(7, 0, &words[0], &words[1], &words[2], &words[3]);
        answer = (words[1] & bit_SHA) != 0;
        asked = true;
    }
    return answer;
}

/* The eight words of a hash, in the order that the instruction takes them. */
typedef struct chain {
    __m128i abef, cdgh;
} chain;

static inline WITH_SHA chain load(const SHA_LONG *words) {
    const __m128i cdab = _mm_shuffle_epi32(_mm_loadu_si128((const void *)words), 0xB1);
    const __m128i efgh = _mm_shuffle_epi32(_mm_loadu_si128((const void *)(words + 4)), 0x1B);
    return (chain){_mm_alignr_epi8(cdab, efgh, 8), _mm_blend_epi16(efgh, cdab, 0xF0)};
}

static inline WITH_SHA void store(SHA_LONG *words, chain from) {
    const __m128i feba = _mm_shuffle_epi32(from.abef, 0x1B);
    const __m128i dchg = _mm_shuffle_epi32(from.cdgh, 0xB1);
    _mm_storeu_si128((void *)words, _mm_blend_epi16(feba, dchg, 0xF0));
    _mm_storeu_si128((void *)(words + 4), _mm_alignr_epi8(dchg, feba, 8));
}

static inline WITH_SHA void four_rounds(chain *state, __m128i schedule[4], const uint8_t *block,
                                        size_t group) {
    __m128i *words = &schedule[group % 4];
    if (group < 4) {
        const __m128i big_endian = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
        *words = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(block + 16 * group)), big_endian);
    } else {
        const __m128i last = schedule[(group + 3) % 4];
        const __m128i sum = _mm_add_epi32(_mm_sha256msg1_epu32(*words, schedule[(group + 1) % 4]),
                                          _mm_alignr_epi8(last, schedule[(group + 2) % 4], 4));
        *words = _mm_sha256msg2_epu32(sum, last);
    }
    const __m128i keyed =
        _mm_add_epi32(*words, _mm_load_si128((const void *)&ROUND_CONSTANTS[4 * group]));
    state->cdgh = _mm_sha256rnds2_epu32(state->cdgh, state->abef, keyed);
    state->abef = _mm_sha256rnds2_epu32(state->abef, state->cdgh, _mm_shuffle_epi32(keyed, 0x0E));
}

static WITH_SHA void compress(SHA256_CTX *const contexts[2], const uint8_t *const bytes[2],
                              size_t blocks) {
    chain states[2] = {load(contexts[0]->h), load(contexts[1]->h)};
    for (size_t at = 0; at < blocks * BLOCK; at += BLOCK) {
        chain working[2] = {states[0], states[1]};
        __m128i schedules[2][4];
#pragma GCC unroll 16
        for (size_t group = 0; group < 16; group++) {
            four_rounds(&working[0], schedules[0], bytes[0] + at, group);
            four_rounds(&working[1], schedules[1], bytes[1] + at, group);
        }
        for (size_t i = 0; i < 2; i++) {
            states[i].abef = _mm_add_epi32(states[i].abef, working[i].abef);
            states[i].cdgh = _mm_add_epi32(states[i].cdgh, working[i].cdgh);
        }
    }
    store(contexts[0]->h, states[0]);
    store(contexts[1]->h, states[1]);
}

/* Both hold as many bytes of an unfinished block, and `size` finishes it. */
static void add_in_step(SHA256_CTX *const contexts[2], const uint8_t *const bytes[2], size_t size) {
    const size_t held = contexts[0]->num;
    const size_t head = BLOCK - held;
    const size_t tail = (size - head) % BLOCK;
    uint8_t *const blocks[2] = {(uint8_t *)contexts[0]->data, (uint8_t *)contexts[1]->data};
    memcpy(blocks[0] + held, bytes[0], head);
    memcpy(blocks[1] + held, bytes[1], head);
    compress(contexts, (const uint8_t *const *)blocks, 1);
    compress(contexts, (const uint8_t *[]){bytes[0] + head, bytes[1] + head},
             (size - head) / BLOCK);
    for (size_t i = 0; i < 2; i++) {
        memcpy(blocks[i], bytes[i] + size - tail, tail);
        const uint64_t bits = ((uint64_t)contexts[i]->Nh << 32 | contexts[i]->Nl) + 8 * size;
        contexts[i]->Nl = (SHA_LONG)bits;
        contexts[i]->Nh = (SHA_LONG)(bits >> 32);
        contexts[i]->num = (unsigned)tail;
    }
}
#endif

void ee_hash_add_pair(ee_hasher *const hashers[2], const void *const bytes[2], size_t size) {
#ifdef __x86_64__
    SHA256_CTX *const contexts[2] = {&hashers[0]->context, &hashers[1]->context};
    if (size >= BLOCK && contexts[0]->num == contexts[1]->num && has_instructions()) {
        add_in_step(contexts, (const uint8_t *[]){bytes[0], bytes[1]}, size);
        return;
    }
#endif
    ee_hash_add(hashers[0], bytes[0], size);
    ee_hash_add(hashers[1], bytes[1], size);
}
