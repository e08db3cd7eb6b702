#include "base/digest.h"
#include "base/mt19937.h"
#include "support/check.h"

TEST(a_pair_hashes_as_openssl_does_one_by_one) {
    ee_mt19937 random;
    ee_mt19937_seed(&random, 1);
    uint8_t bytes[1024];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)ee_mt19937_below(&random, 256);
    }
    ee_hasher paired[2];
    ee_hasher alone[2];
    for (size_t round = 0; round < 5000; round++) {
        const size_t size = ee_mt19937_below(&random, 400);
        const void *const parts[] = {bytes + ee_mt19937_below(&random, 600), bytes + round % 600};
        for (size_t i = 0; i < 2 && round % 10 == 0; i++) {
            /* Now and then the two are out of step. */
            ee_hash_start_labelled(&paired[i], i && round % 50 == 0 ? "other" : "");
            alone[i] = paired[i];
        }
        ee_hash_add_pair((ee_hasher *[]){&paired[0], &paired[1]}, parts, size);
        for (size_t i = 0; i < 2; i++) {
            ee_hash_add(&alone[i], parts[i], size);
            ee_hasher copies[] = {paired[i], alone[i]};
            const ee_digest digests[] = {ee_hash_finish(&copies[0]), ee_hash_finish(&copies[1])};
            require(ee_digest_equal(&digests[0], &digests[1]));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_pair_hashes_as_openssl_does_one_by_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
