#include "worlds/board/board.h"

#include <inttypes.h>
#include <stdio.h>

uint64_t ee_board_remap_seed(const char *family, uint64_t world_seed) {
    char tail[24];
    const int size = snprintf(tail, sizeof tail, "|%" PRIu64, world_seed);
    ee_hasher hasher;
    ee_hash_start(&hasher);
    ee_hash_add(&hasher, "A2|", 3);
    ee_hash_add(&hasher, family, strlen(family));
    ee_hash_add(&hasher, tail, (size_t)size);
    const ee_digest digest = ee_hash_finish(&hasher);
    return ee_digest_u64(&digest);
}

void ee_board_draw_ids(uint8_t ids[EE_BOARD_CLASS_COUNT], uint64_t seed) {
    uint8_t pool[255];
    for (size_t i = 0; i < sizeof pool; i++) {
        pool[i] = (uint8_t)(i + 1);
    }
    ee_mt19937 generator;
    ee_mt19937_seed(&generator, seed);
    ee_mt19937_sample(&generator, ids, EE_BOARD_CLASS_COUNT, pool, sizeof pool);
}
