/* drive_pcg64 SEED N: prints draws below N, singly and in pairs, then a shuffle and an output. */
#include "base/pcg64.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

int main(int count, char **arguments) {
    uint64_t seed = 0;
    uint64_t n = 0;
    if (count != 3 || !ee_parse_u64(&seed, arguments[1]) || !ee_parse_u64(&n, arguments[2])) {
        return 2;
    }
    ee_pcg64 generator;
    ee_pcg64_seed(&generator, seed);
    for (int i = 0; i < 51; i++) {
        printf("%" PRIu32 "\n", ee_pcg64_below(&generator, (uint32_t)n));
        uint32_t pair[2];
        ee_pcg64_two_below(&generator, pair, (uint32_t)n + 1, 3);
        printf("%" PRIu32 "\n%" PRIu32 "\n", pair[0], pair[1]);
    }
    uint8_t items[20];
    for (size_t i = 0; i < sizeof items; i++) {
        items[i] = (uint8_t)i;
    }
    ee_pcg64_shuffle(&generator, items, sizeof items);
    for (size_t i = 0; i < sizeof items; i++) {
        printf("%d\n", items[i]);
    }
    printf("%" PRIu64 "\n", ee_pcg64_next(&generator));
    return 0;
}
