#include "worlds/room/inventory.h"

#include <stdlib.h>

ee_digest ee_sim3_commitment(const ee_digest *protocol, const ee_digest *secret) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "SIM3/v1/commit");
    ee_hash_add(&hasher, protocol->bytes, EE_DIGEST_SIZE);
    ee_hash_add(&hasher, secret->bytes, EE_DIGEST_SIZE);
    return ee_hash_finish(&hasher);
}

ee_status ee_sim3_seed(uint64_t *out, const ee_digest *secret, char split, uint32_t index) {
    static const char label[] = "SIM3/v1/seed";
    const uint8_t place[] = {(uint8_t)split, 0, index >> 24, index >> 16, index >> 8, index};
    uint8_t message[sizeof label + sizeof place];
    memcpy(message, label, sizeof label);
    memcpy(message + sizeof label, place, sizeof place);
    ee_digest digest;
    EE_TRY(ee_hmac_sha256(&digest, secret->bytes, EE_DIGEST_SIZE, message, sizeof message));
    *out = ee_digest_u64(&digest);
    return EE_OK;
}

uint64_t ee_sim3_package_id(const ee_digest *secret, char split, uint32_t index) {
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "SIM3/v1/pkgid");
    ee_hash_add(&hasher, secret->bytes, EE_DIGEST_SIZE);
    ee_hash_add(&hasher, (const char[]){split, 0}, 2);
    ee_hash_add_u32be(&hasher, index);
    const ee_digest digest = ee_hash_finish(&hasher);
    return ee_digest_u64(&digest);
}

ee_status ee_inventory_derive(ee_inventory_row *out, const ee_digest *protocol,
                              const ee_digest *secret, char split, uint32_t index) {
    uint64_t seed;
    ee_package package;
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    EE_TRY(ee_sim3_seed(&seed, secret, split, index));
    EE_TRY(ee_room_generate(&package.room, split, seed));
    EE_TRY(ee_package_make(&files, &package.room, protocol));
    EE_TRY(ee_package_check(&package, &files, "generated"));
    *out = (ee_inventory_row){split, index, package.package, package.fingerprint};
    return EE_OK;
}

static int by_split_and_index(const void *first, const void *second) {
    const ee_inventory_row *a = first;
    const ee_inventory_row *b = second;
    return a->split != b->split ? a->split - b->split
                                : (a->index > b->index) - (a->index < b->index);
}

ee_status ee_inventory_commit(ee_digest *out, const ee_digest *salt, ee_inventory_row *rows,
                              size_t count) {
    qsort(rows, count, sizeof *rows, by_split_and_index);
    json_auto_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        EE_TRY(ee_json_push(list, json_pack("{ss#sIsoso}", "split", &rows[i].split, 1, "index",
                                            (json_int_t)rows[i].index, "package_sha256",
                                            ee_json_hex(&rows[i].package), "fingerprint_sha256",
                                            ee_json_hex(&rows[i].fingerprint))));
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_json_write(&text, list, EE_JSON_SORTED);
    EE_TRY(ee_buffer_status(&text));
    ee_hasher hasher;
    ee_hash_start_labelled(&hasher, "SIM3/v1/inventory");
    ee_hash_add(&hasher, salt->bytes, EE_DIGEST_SIZE);
    ee_hash_add(&hasher, text.data, text.size);
    *out = ee_hash_finish(&hasher);
    return EE_OK;
}

ee_status ee_inventory_verify(const ee_digest *commitment, const ee_digest *salt,
                              ee_inventory_row *rows, size_t count) {
    ee_digest found;
    EE_TRY(ee_inventory_commit(&found, salt, rows, count));
    if (!ee_digest_equal(&found, commitment)) {
        return ee_fail(EE_BAD_EVIDENCE, "inventory_mismatch",
                       "these rooms are not the ones that were committed to as %s",
                       ee_digest_hex(commitment).text);
    }
    return EE_OK;
}
